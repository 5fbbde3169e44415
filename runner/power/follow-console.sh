#!/bin/sh
# Runs a console's command for as long as labrun holds a pipe open. That pipe is the command's
# input, because ipmitool and its like log out when their input ends.
#
# usage: follow-console.sh PIPE COMMAND...    (as the leader of a process group)
exec <"$1" 3<&0
shift

# The pipe closes even if labrun is killed. The pause is for the command to log out in.
{
	read -r _ <&3
	sleep 1
	kill -s KILL -- "-$$"
} &

"$@" 3<&-
kill -s KILL -- "-$$"
