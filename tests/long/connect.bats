#!/usr/bin/env bats
# --connect against a real libvirtd: for root a system daemon, and for others a session daemon.
# Either has folders of its own, and so meets none of this machine's domains.
# shellcheck disable=SC2154 # the helpers set campaign and stderr

load ../helpers

PATH=$PATH:/usr/sbin

run_system_daemon() {
	# shellcheck disable=SC2016 # for the inner shell
	exec unshare --mount sh -ec '
		mkdir -p /run/libvirt
		for folder in /etc /run /var/lib /var/log /var/cache; do
			mount -t tmpfs none $folder/libvirt
		done
		echo "cgroup_controllers = []" >/etc/libvirt/qemu.conf
		setpriv --pdeathsig TERM virtlogd --pid-file "$1/virtlogd.pid" &
		exec libvirtd --config "$1/libvirtd.conf" --pid-file "$1/libvirtd.pid"' sh "$DAEMON"
}

run_session_daemon() {
	export XDG_RUNTIME_DIR=$DAEMON XDG_CONFIG_HOME=$DAEMON XDG_CACHE_HOME=$DAEMON
	mkdir "$DAEMON/libvirt"
	echo 'stdio_handler = "file"' >"$DAEMON/libvirt/qemu.conf"
	exec libvirtd --config "$DAEMON/libvirtd.conf"
}

on_daemon() {
	virsh --quiet --connect "$URI" "$@"
}

setup_file() {
	DAEMON=$(mktemp -d /tmp/labrun-test-libvirt.XXXXXX)
	local kind=session
	[ "$(id -u)" -ne 0 ] || kind=system
	export DAEMON URI="qemu+unix:///$kind?socket=$DAEMON/libvirt-sock"
	printf '%s\n' "unix_sock_dir = \"$DAEMON\"" 'auth_unix_rw = "none"' >"$DAEMON/libvirtd.conf"
	"run_${kind}_daemon" >"$DAEMON/log" 2>&1 3>&- &
	echo $! >"$DAEMON/pid"
	await 60 test -S "$DAEMON/libvirt-sock" || { cat "$DAEMON/log" && return 1; }

	# Someone else's, under names like ours: one only defined, and one that is up.
	local name
	for name in labrun-00000000 labrun-11111111; do
		on_daemon define /dev/stdin <<-END
			<domain type="qemu"><name>$name</name><memory unit="MiB">32</memory>
			<os><type arch="x86_64">hvm</type></os></domain>
		END
	done
	on_daemon start --paused labrun-11111111
}

teardown_file() {
	if is_running "$(<"$DAEMON/pid")"; then
		on_daemon destroy labrun-11111111
		kill "$(<"$DAEMON/pid")"
	fi
	rm -rf "$DAEMON"
}

domains() {
	on_daemon list --all
	on_daemon dumpxml labrun-00000000
	on_daemon dumpxml labrun-11111111
}

setup() {
	isolate
	domains >before
	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
}

teardown() {
	end_campaign
}

only_theirs_are_left() {
	domains | cmp --silent before -
}

@test "a trial runs under the daemon, which keeps its own domains, and our files their owner" {
	run --separate-stderr labrun --matrix m.yaml --connect "$URI" --out out --format json \
		--set workloads.read.script=tpcb-like --set workloads.read.repeats=2
	assert_status 0
	assert_json '.trials[0] | .observed.page_size_kb == 2048 and (.measurements | length) == 2'
	only_theirs_are_left
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}/labrun
	assert_equal "$(find out "$cache"/images "$cache"/data/*/*.qcow2 ! -uid "$(id -u)")" ''
}

@test "the VM ends with a killed labrun, and resume goes back to the daemon" {
	start_campaign --matrix m.yaml --connect "$URI" --out out --duration 8s
	await 300 grep -q measuring log || { cat log && false; }
	local vm
	vm=$(campaign_vm)
	assert_equal "$(on_daemon list --transient --name | grep -c labrun-)" 1
	kill -KILL "$campaign"
	await_campaign
	await 60 only_theirs_are_left
	run ! is_running "$vm"

	start_campaign resume out
	await 300 grep -q measuring log || { cat log && false; }
	assert_equal "$(on_daemon list --transient --name | grep -c labrun-)" 1
	await_campaign
	assert_status 0
	only_theirs_are_left
}

@test "a guest that panics is a failed trial, with its console's words" {
	tiny_matrix m.yaml <<<'factors: {boot: {panics: {append: initcall_blacklist=populate_rootfs}}}'
	run --separate-stderr labrun --matrix m.yaml --connect "$URI" --retries 0 --out out --format json
	assert_status 1
	assert_json '.trials[0].reason | test("the VM ended") and test("Kernel panic")'
	only_theirs_are_left
}

@test "a daemon that is not there is named, with the fix" {
	run --separate-stderr labrun --matrix m.yaml --connect "qemu+unix:///system?socket=$PWD/none" --out out
	assert_status 3
	assert_stderr_has 'check that the daemon runs'
	[ ! -e out ]
}

# Last, since it ends the daemon.
@test "a lost daemon stops the campaign, and fails none of the trials to come" {
	start_campaign --matrix m.yaml --connect "$URI" --rounds 3 --out out --duration 8s
	await 300 grep -q measuring log || { cat log && false; }
	local vm
	vm=$(campaign_vm)
	on_daemon destroy labrun-11111111
	kill -KILL "$(<"$DAEMON/pid")"
	await_campaign
	assert_status 3
	assert_output_has "the connection to libvirt's daemon is lost"
	assert_output_has 'labrun resume out'
	assert_equal "$(sqlite3 out/results.sqlite "SELECT count(*) FROM trials WHERE round = 3")" 0
	run ! is_running "$vm"
}
