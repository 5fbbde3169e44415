#!/bin/sh
# Makes the folder for the server's socket. The server trusts whoever reaches that, so only its
# own user may, and the one who logged in, as whom sshd forwards the socket.
#
# usage: host-rundir.sh FOLDER USER
set -eu
folder=$1 user=$2

# A filesystem of its own, since /run forbids executing the preload library.
mountpoint -q "$folder" || mount -t tmpfs -o mode=700,nosuid,nodev,X-mount.mkdir labrun "$folder"
if [ "${SUDO_UID-0}" = 0 ]; then
	install -d -m 700 -o "$user" "$folder"
else
	install -d -m 770 -o "$SUDO_UID" -g "$(id -g "$user")" "$folder"
fi
