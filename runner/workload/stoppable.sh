#!/bin/sh
# Ends a timed run of pgbench early, and as if its time were up.
#
# usage: stoppable.sh run FILE PGBENCH [ARGUMENT...]
#        stoppable.sh stop FILE
#
# pgbench keeps its --time by an alarm. On that signal it lets every transaction finish, and prints
# its usual summary over the time that really passed. FILE names the process between the two calls.
action=$1 file=$2
shift 2

# The moment at which a process began tells it from a later one with the same id.
birth_of() {
	sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d ' ' -f 20
}

# SIGALRM is bit 13 of the mask. Until pgbench catches that signal, it would die of it.
catches_alarm() {
	grep -qs '^SigCgt:.*[2367abef]...$' "/proc/$1/status"
}

if [ "$action" = run ]; then
	echo "$$ $(birth_of $$)" >"$file" && exec "$@"
	exit
fi

until [ -s "$file" ]; do
	sleep 0.05
done
read -r pid birth <"$file"
rm "$file"
while [ "$(birth_of "$pid")" = "$birth" ]; do
	if catches_alarm "$pid"; then
		kill -ALRM "$pid"
		break
	fi
	sleep 0.05
done
exit 0
