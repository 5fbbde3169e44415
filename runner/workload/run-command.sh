#!/bin/sh
# Runs a workload's COMMAND in FOLDER for at most SECONDS, and exits as it does. It then ends every
# process that the command left, and removes FOLDER. The output ends with the uptime before and
# after the command, under a heading.
#
# usage: run-command.sh FOLDER SECONDS COMMAND
folder=$1 seconds=$2 command=$3
# Every process of the command inherits this variable, even a daemon that leaves its group.
mark=LABRUN_RUN=${folder##*/}
export LC_ALL=C

# shellcheck disable=SC2317 # the trap calls this function
clean_up() {
	[ -z "$leader" ] || kill -s KILL -- "-$leader"
	tries=0
	while [ $((tries += 1)) -le 100 ] && marked=$(grep -lsxzF "$mark" /proc/[0-9]*/environ || :) &&
		[ -n "$marked" ]; do
		for path in $marked; do
			path=${path%/environ}
			kill -s KILL "${path#/proc/}"
		done
	done
	cd / && rm -rf "$folder"
} 2>/dev/null

# sysbench ignores libpq's variables, and would measure whatever listens on localhost:5432.
point_sysbench_at_server() {
	LABRUN_SYSBENCH=$(command -v sysbench) || return 0
	mkdir .bin && cat >.bin/sysbench <<-'END' && chmod +x .bin/sysbench
		#!/bin/sh
		exec "$LABRUN_SYSBENCH" --pgsql-host="$PGHOST" --pgsql-port="$PGPORT" \
		--pgsql-user="$PGUSER" --pgsql-db="$PGDATABASE" "$@"
	END
	export LABRUN_SYSBENCH PATH="$folder/.bin:$PATH"
}

leader=
trap clean_up EXIT
trap 'exit 130' HUP INT PIPE TERM
mkdir -p "$folder" && chmod -R u+x "$folder" && cd "$folder" && point_sysbench_at_server || exit

read -r began _ </proc/uptime
# timeout leads a process group of its own.
env "$mark" setpriv --pdeathsig TERM timeout --kill-after=10 "$seconds" sh -ec "$command" \
	</dev/null &
leader=$!
# No signal comes through SSH when labrun stops, but the server is then stopped too.
if [ -n "${LABRUN_SERVER_PID-}" ]; then
	# shellcheck disable=SC2016 # the inner shell expands these
	env "$mark" sh -c 'tail --pid="$1" --follow /dev/null && kill "$2"' sh "$LABRUN_SERVER_PID" \
		"$leader" >/dev/null 2>&1 &
fi
wait "$leader"
status=$?
read -r ended _ </proc/uptime
clean_up
trap - EXIT
printf '\n==> ran <==\n%s %s\n' "$began" "$ended"
exit "$status"
