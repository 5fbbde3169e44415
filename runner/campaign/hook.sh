#!/bin/sh
# A workload's commands, which run in FOLDER and log to FOLDER/NAME.log.
#
# usage: hook.sh run FOLDER NAME SECONDS COMMAND
#        hook.sh await|interrupt|tail FOLDER NAME
set -eu
action=$1 folder=$2 name=$3
pid_file=$folder.$name.pid

case $action in
run)
	mkdir -p "$folder"
	cd "$folder"
	# timeout gives the command a process group, and passes signals on to all of it. With the first
	# trap, the shell lets a program such as perf finish its file. The second leaves nothing behind.
	# shellcheck disable=SC2016 # the inner shell expands these
	exec timeout --kill-after=120 "$4" sh -ec '
		trap "exit 130" INT
		trap "trap \"\" TERM; rm -f \"\$0\"; kill 0" EXIT
		echo $PPID >"$0"
		eval "shift; $1"' "$pid_file" "$5" >"$name.log" 2>&1 </dev/null
	;;
await)
	until [ -e "$folder/$name.log" ]; do sleep 0.05; done
	;;
interrupt)
	# Without the file, it has ended by itself.
	if read -r pid <"$pid_file" && kill -s INT "$pid"; then echo interrupted; fi 2>/dev/null
	;;
tail)
	tail -n 6 "$folder/$name.log"
	;;
esac
