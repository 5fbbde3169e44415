#!/bin/sh
# Opens a socket that greets whoever connects, and prints the id of its process; or closes it again.
# It belongs to the user who logged in, as whom sshd forwards. Without systemd, nothing is printed.
#
# usage: listen.sh open FOLDER
#        listen.sh close FOLDER PROCESS
set -eu
folder=$2

if [ "$1" = close ]; then
	! grep -qsaF "$folder" "/proc/$3/cmdline" || kill "$3"
	exec rm -r "$folder"
fi

command -v systemd-socket-activate >/dev/null || exit 0
mkdir -m 700 "$folder"
chown "${SUDO_UID-0}" "$folder"
timeout 300 setpriv --reuid="${SUDO_UID-0}" systemd-socket-activate --listen "$folder/socket" \
	--accept --inetd echo forwarded </dev/null >/dev/null 2>&1 &
while [ ! -S "$folder/socket" ]; do
	kill -0 $! || { rm -r "$folder" && exit 1; }
	sleep 0.1
done
printf '\nprocess=%s\n' $!
