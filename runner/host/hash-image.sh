#!/bin/sh
# Prints the SHA-256 of the disk under the overlay that is this system's root, or nothing if the
# root is no such overlay.
set -eu

lower=$(findmnt --noheadings --types overlay --output OPTIONS / | tr , '\n' | sed -n 's/^lowerdir=//p')
[ -n "$lower" ] || exit 0
disk=$(findmnt --noheadings --output SOURCE --mountpoint "$lower")
sha256sum <"$disk" | cut -d ' ' -f 1
