#!/bin/sh
# Runs on the server, at each boot until it has once succeeded.
set -eu

# First, so that a disk that cannot be grown still lets its owner in.
ssh-keygen -A

partition=$(findmnt --noheadings --output SOURCE /)
disk=/dev/$(lsblk --noheadings --nodeps --output PKNAME "$partition")
number=$(cat "/sys/class/block/${partition##*/}/partition")

sfdisk --relocate gpt-bak-std "$disk"
echo ', +' | sfdisk --quiet --no-reread --no-tell-kernel --partno "$number" "$disk"
partx --update --nr "$number" "$disk"
resize2fs "$partition"

mkdir -p /var/lib/labrun
touch /var/lib/labrun/first-boot-done
sync
