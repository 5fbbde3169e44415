#!/bin/sh
# Sums up what run-query.sh left in FOLDER, in parts under headings "==> NAME <==".
#
# usage: query-answer.sh FOLDER
set -eu
cd "$1"
export LC_ALL=C

heading() {
	printf '\n==> %s <==\n' "$1"
}

# The times of the EXPLAINs that labrun has added do not count.
heading times
awk '
	/^labrun-plan-(begins|ends)$/ { explaining = /begins/ }
	/^Time: [0-9]+\.[0-9]+ ms( \(.*\))?$/ && !explaining { sum += $2; count++ }
	END { printf "milliseconds %.3f\nstatements %.0f\n", sum, count }' query.out

# Of the command tags, only the number of rows that they count belongs to the answer, so that two
# ways to do one thing agree. A fraction is rounded, because a sum of floats depends on their order.
# The factor moves a sum such as 0.5, which would round either way, off the boundary. A large
# number keeps two decimals, since it may be an exact sum of money.
heading answer
awk -F '\t' -v OFS='\t' '
	/^(INSERT 0|UPDATE|DELETE|MERGE|COPY|SELECT) [0-9]+$/ { sub(/.* /, ""); affected += $0; next }
	/^(CREATE|ALTER|DROP|TRUNCATE|DISCARD|LOCK|REFRESH|START|DEALLOCATE) [A-Z ]+$/ { next }
	/^(SET|RESET|LOAD|BEGIN|COMMIT|ROLLBACK|DO|CALL|PREPARE|DEALLOCATE)$/ { next }
	/^(VACUUM|ANALYZE|CHECKPOINT|REINDEX|CLUSTER)$/ { next }
	{
		for (i = 1; i <= NF; i++)
			if ($i ~ /^-?[0-9]+\.[0-9]+(e[-+][0-9]+)?$/)
				$i = sprintf($i * $i < 1e14 || $i ~ /e/ ? "%.9g" : "%.2f", $i * (1 + 3e-11))
		print
		rows++
	}
	END {
		printf "%.0f\n", affected
		printf "%.0f\n", rows + affected >"row-count"
	}' query.rows | sort --temporary-directory=. >sorted
sha256sum <sorted | cut -d ' ' -f 1
heading rows
cat row-count
rm query.rows sorted

heading plans
for plan in plans/*; do
	[ ! -e "$plan" ] || { cat "$plan" && echo; }
done
