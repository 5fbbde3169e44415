#!/bin/sh
# Runs and controls a workload's commands, which run in FOLDER and log to FOLDER/NAME.log.
#
# usage: hook.sh run FOLDER NAME SECONDS COMMAND
#        hook.sh await|interrupt|tail FOLDER NAME
set -eu
action=$1 folder=$2 name=$3
pid_file=$folder.$name.pid
pipe=$folder.$name.pipe
status_file=$pid_file.status
rest_file=$folder.$name.rest
kept_bytes=$((8 * 1024 * 1024))

# Copies the start of its input as it comes, and the end once the input closes.
abridge() {
	stdbuf -o0 head -c "$kept_bytes"
	tail -c "$kept_bytes" >"$rest_file"
	[ "$(wc -c <"$rest_file")" -lt "$kept_bytes" ] || printf '\n[labrun left out the middle]\n'
	cat "$rest_file"
}

# run_command SECONDS COMMAND
run_command() {
	# Ending this relay closes the log, even if a daemon that the command started holds the pipe.
	cat "$pipe" &
	relay=$!
	status=0
	# When labrun dies, this shell must end at once, which interrupts the command.
	trap - INT
	# timeout gives the command a process group, and passes signals on to all of it. With the first
	# trap, the shell lets a program such as perf finish its file. The second leaves nothing behind.
	# shellcheck disable=SC2016 # the inner shell expands these
	setpriv --pdeathsig INT timeout --kill-after=120 "$1" sh -ec '
		trap "exit 130" INT
		trap "echo \$? >\"\$0.status\"; trap \"\" TERM; rm -f \"\$0\"; kill 0" EXIT
		echo $PPID >"$0"
		eval "shift; $1"' "$pid_file" "$2" >"$pipe" 2>&1 </dev/null || status=$?
	# After a very short command, that TERM may end timeout before it is ready to pass it on.
	{ [ "$status" = 143 ] && [ -s "$status_file" ]; } || echo "$status" >"$status_file"
	timeout 5 tail --pid="$relay" --sleep-interval=0.02 --follow /dev/null || kill "$relay"
}

case $action in
run)
	mkdir -p "$folder"
	cd "$folder"
	rm -f "$pipe" "$status_file"
	mkfifo "$pipe"
	run_command "$4" "$5" | abridge >"$name.log"
	read -r status <"$status_file"
	rm "$pipe" "$status_file" "$rest_file"
	exit "$status"
	;;
await)
	until [ -e "$folder/$name.log" ]; do sleep 0.05; done
	;;
interrupt)
	# Without the pid file, the command has ended by itself.
	if read -r pid <"$pid_file" && kill -s INT "$pid"; then echo interrupted; fi 2>/dev/null
	;;
tail)
	tail -n 6 "$folder/$name.log"
	;;
esac
