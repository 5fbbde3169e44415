#!/bin/sh
# Runs LINE, and sends it SIGNAL when this script is killed, as it is when labrun stops it or dies.
#
# usage: local-shell.sh SIGNAL PID_FILE LINE
#
# The kernel's own signal for the death of a parent does not survive a change of user, so timeout,
# with no time limit, stays in between to pass it on. Unlike KILL, QUIT lets a server remove its
# shared memory.
cd /
# The server's user must be able to read what root writes for it. Its folders keep others out.
umask 022
# shellcheck disable=SC2016 # the inner shell expands these
setpriv --pdeathsig "$1" timeout --kill-after=10 0 sh -c 'echo $$ >"$1" && eval "$2"' sh "$2" "$3"
exit $?
