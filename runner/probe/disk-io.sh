#!/bin/sh
# Prints the bytes that the server in DATADIR has read from disk and given to it, as metrics.
#
# usage: disk-io.sh DATADIR
read -r postmaster <"$1/postmaster.pid" || exit

counts_of() {
	grep -hsE '^(read|write)_bytes:' "$@"
}

# A child's counts move to the postmaster's when it is reaped, so this reads again if one was.
tries=0
while [ $((tries += 1)) -le 100 ] && first=$(counts_of "/proc/$postmaster/io"); do
	files=$(grep -ls "^PPid:[[:space:]]*$postmaster\$" /proc/[0-9]*/status | sed 's/status$/io/')
	# shellcheck disable=SC2086 # the paths have no spaces
	others=$(counts_of /dev/null $files)
	if [ "$first" = "$(counts_of "/proc/$postmaster/io")" ]; then
		printf '%s\n' "$first" "$others" | awk -F ': ' '
			NF == 2 { sum[$1] += $2 }
			END { for (name in sum) printf "disk_%s %.0f\n", name, sum[name] }'
		break
	fi
done
exit 0
