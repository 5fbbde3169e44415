# Whether slices change a real effect, that of the matrix `pages`. Each slice refills the CPU's
# caches, so a bias would be largest in the shortest slices.
# shellcheck shell=bash source=tests/bench/answers.bash disable=SC2016 # jq expands these
. "$HERE/answers.bash"

SLICES=${BENCH_SLICES:-20ms 50ms 250ms}
pages=(--matrix pages --set "pin=$CPU" --set workloads.read.clients=1
	--set "postgres.shared_buffers=${BENCH_BUFFERS:-512MB}")

# The campaigns are independent, so the half-widths of their intervals add in quadrature.
AGREE='
	map(.comparisons[0] | {effect: .effect_pct, half: ((.high_pct - .low_pct) / 2)})
	| [.[0].effect - .[1].effect, (map(pow(.half; 2)) | add | sqrt)] | @tsv'

measure() {
	local slice difference half
	for slice in off $SLICES; do
		campaign "$1-$slice" "${pages[@]}" --rounds "${BENCH_ROUNDS:-8}" --slice "$slice" \
			--duration "${BENCH_SECONDS:-3}s"
		require_interval "$1-$slice"
	done
	for slice in $SLICES; do
		read -r difference half < <(jq --slurp --raw-output "$AGREE" "$1-$slice.json" "$1-off.json")
		row "huge pages in slices of $slice, against no slices, $1" "$(effect_of "$1-$slice")" \
			"$(effect_of "$1-off")" "$(printf '%+.1f ± %.1f points' "$difference" "$half")" \
			'the difference may be 0' "($difference | fabs) <= $half"
	done
}

prepare "${pages[@]}"
in_each_condition measure
