# A real Slurm cluster of two nodes on 127.0.0.1, for the tests of one file.

PATH=$PATH:/usr/sbin

write_slurm_conf() {
	local port=$((20000 + RANDOM % 10000)) user
	user=$(id -un)
	cat >"$SLURM_CONF" <<-END
		ClusterName=test
		SlurmctldHost=$(hostname --short)(127.0.0.1)
		SlurmctldPort=$port
		CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
		SlurmUser=$user
		SlurmdUser=$user
		AuthInfo=socket=$CLUSTER/munge.socket,cred_expire=10
		StateSaveLocation=$CLUSTER/state
		SlurmdSpoolDir=$CLUSTER/spool-%n
		SlurmctldPidFile=$CLUSTER/slurmctld.pid
		SlurmdPidFile=$CLUSTER/slurmd-%n.pid
		MailProg=/bin/true
		MpiDefault=none
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		SelectType=select/cons_tres
		SelectTypeParameters=CR_Core_Memory
		DefMemPerCPU=100
		SchedulerParameters=sched_interval=2,batch_sched_delay=0
		SlurmdParameters=config_overrides
		NodeName=east NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2 RealMemory=4000
		NodeName=west NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2 RealMemory=4000
		PartitionName=all Nodes=east,west Default=YES
	END
}

start_daemon() {
	"$@" >>"$CLUSTER/log" 2>&1 3>&- &
	echo $! >>"$CLUSTER/daemons"
}

both_nodes_are_idle() {
	[ "$(sinfo --noheader --format='%D %t')" = '2 idle' ]
}

start_cluster() {
	# Short, for its sockets.
	CLUSTER=$(mktemp -d /tmp/labrun-test-slurm.XXXXXX)
	export CLUSTER SLURM_CONF=$CLUSTER/slurm.conf
	chmod 755 "$CLUSTER"
	mkdir "$CLUSTER"/{state,spool-east,spool-west}
	(umask 077 && head --bytes=128 /dev/urandom >"$CLUSTER/munge.key")
	write_slurm_conf
	start_daemon munged --foreground --socket="$CLUSTER/munge.socket" --key-file="$CLUSTER/munge.key" \
		--pid-file="$CLUSTER/munge.pid" --seed-file="$CLUSTER/munge.seed"
	await 30 test -S "$CLUSTER/munge.socket" || { cat "$CLUSTER/log" && return 1; }
	start_daemon slurmctld -D
	start_daemon slurmd -D -N east
	start_daemon slurmd -D -N west
	await 60 both_nodes_are_idle || { cat "$CLUSTER/log" && return 1; }
}

queue_is_empty() {
	[ -z "$(squeue --noheader)" ]
}

cancel_jobs() {
	squeue --noheader --format=%F | sort -u | xargs --no-run-if-empty scancel
	await 120 queue_is_empty
}

is_gone() {
	! is_running "$1"
}

stop_cluster() {
	local pid
	while read -r pid; do
		kill "$pid" && await 60 is_gone "$pid"
	done < <(tac "$CLUSTER/daemons")
	rm -rf "$CLUSTER"
}
