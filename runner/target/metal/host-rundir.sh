#!/bin/sh
# Makes the folder for labrun's scripts, and in it one for the server's socket. The server trusts
# whoever reaches that, so only its own user may, and the one who logged in, as whom sshd forwards
# the socket.
#
# usage: host-rundir.sh FOLDER USER
set -eu
folder=$1 user=$2

# A filesystem of its own, since /run forbids executing the preload library.
mountpoint -q "$folder" || mount -t tmpfs -o mode=700,nosuid,nodev,X-mount.mkdir labrun "$folder"
# Each of the two owns one folder, and passes the other by its group. So sharing a group with one of
# them is not enough to get in.
install -d -m 710 -o "${SUDO_UID-0}" -g "$(id -g "$user")" "$folder"
install -d -m 710 -o "$user" -g "${SUDO_GID-0}" "$folder/socket"
