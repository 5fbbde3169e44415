# How often simulated bisections and histories are wrong, and how many trials a bisection takes.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

COUNT=${BENCH_SEARCHES:-2000}
RUNNER=$HERE/../../runner

read -ra flags < <(pkg-config --cflags --libs glib-2.0 gsl)
cc -O2 -std=gnu11 -I"$RUNNER" -o searches "$HERE/searches.c" "$HERE/../unit/simulated_commits.c" \
	"$RUNNER"/bisect/{search,step}.c "$RUNNER"/history/change_points.c \
	"$RUNNER"/stats/{sequence,stats,verdict}.c "${flags[@]}"

# simulate KIND ARGUMENT...: sets right, wrong and trials.
simulate() {
	read -r right wrong trials < <(./searches "$1" "$COUNT" "${@:2}" |
		jq --raw-output '[.right_pct, .wrong_pct, (.trials | round)] | @tsv')
}

# A loss of 5% is twice a deviation of 2.56%. A round's ratio has that when its trials have 1.81%.
while IFS='|' read -r what deviation layout; do
	simulate bisect -5 "$deviation" "$layout"
	row "256 commits, a loss of 5%; $what" "$wrong% wrong, $right% found, $trials trials" '' '' \
		'at most 5% wrong, and about 200 trials' "$wrong <= 5 and $trials <= 220"
done <<-'END'
	twice the noise of a round's ratio|1.81|0
	twice the noise of a trial|2.56|0
	twice the noise of a ratio, and builds offset by 0.7%|1.81|0.7
END

while IFS='|' read -r what layout; do
	simulate bisect 0 2.56 "$layout"
	row "256 commits, $what" "$wrong% name a culprit" '' '' 'at most 5%' "$wrong <= 5"
done <<-'END'
	pure noise|0
	noise, and builds offset by 0.7%|0.7
END

for noise in normal heavy lingering; do
	for nights in 10 30 100; do
		simulate history -10 "$nights" "$noise"
		found=$right
		simulate history 0 "$nights" "$noise"
		row "$nights nights, $noise noise" "$wrong% have a change; a loss of 10% is found in $found%" \
			'' '' 'at most 5% have one' "$wrong <= 5"
	done
done
