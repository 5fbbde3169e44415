# What the benchmarks share. A file of figures has one on each line.

export REPEATS=${BENCH_REPEATS:-5}

calculate() {
	jq --null-input "$1"
}

median() {
	jq --slurp 'sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2' "$1"
}

# timed FILE COMMAND...: adds its seconds to the file.
timed() {
	local began=$EPOCHREALTIME ended
	"${@:2}" >&2
	ended=$EPOCHREALTIME
	calculate "$ended - $began" >>"$1"
}

# row WHAT OURS THEIRS RATIO TARGET CONDITION
row() {
	local verdict
	verdict=$(calculate "if $6 then \"met\" else \"missed\" end")
	echo "| $1 | $2 | $3 | $4 | $5 | ${verdict//\"/} |" >>"$TABLE"
}

# ratio_row WHAT OUR_FILE THEIR_FILE UNIT MOST: of their medians.
ratio_row() {
	local ours theirs ratio
	ours=$(median "$2") theirs=$(median "$3")
	ratio=$(calculate "$ours / $theirs")
	row "$1" "$(printf '%.1f %s' "$ours" "$4")" "$(printf '%.1f %s' "$theirs" "$4")" \
		"$(printf %.2f "$ratio")" "at most $5" "$ratio <= $5"
}

# bound_row WHAT FIGURE UNIT BOUND
bound_row() {
	row "$1" "$(printf '%.2f %s' "$2" "$3")" '' '' "under $4 $3" "$2 < $4"
}

# one_trial NAME VARIANT [OPTION...]: of the default matrix. Its report is left in NAME.json, and
# its time less pgbench's own is added to the file NAME.
one_trial() {
	rm -rf "$1.out"
	labrun --matrix default --only "$2" --rounds 1 --out "$1.out" --format json "${@:3}" >"$1.json"
	jq '.trials[-1] | .seconds - .pgbench_seconds' "$1.json" >>"$1"
}

mirror() {
	# shellcheck disable=SC2016 # apt expands these
	echo "${LABRUN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
}
