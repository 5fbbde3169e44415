# How often real campaigns of two identical variants name a winner. The margin is so narrow that no
# campaign ends early as "equivalent", so each takes every look that its budget allows.
# shellcheck shell=bash source=tests/bench/answers.bash disable=SC2016 # jq expands these
. "$HERE/answers.bash"

CAMPAIGNS=${BENCH_CAMPAIGNS:-40}
ROUNDS=${BENCH_ROUNDS:-4}
SCALE=1

# A campaign counts only if it ran enough rounds to have an interval. `p` is the chance of at least
# this many winners, if each campaign had a chance of 5%.
JUDGEMENT='
	def choose($n; $k): reduce range($k) as $i (1; . * ($n - $i) / ($i + 1));
	map(select(.comparisons[0].low_pct)) | length as $n
	| (map(select(.comparisons[0].verdict | IN("faster", "slower"))) | length) as $winners
	| ([range($winners; $n + 1) | choose($n; .) * pow(0.05; .) * pow(0.95; $n - .)] | add) as $p
	| [$n, $winners, $p, (map(.rounds) | min // 0, max // 0)] | @tsv'

# A pilot tells what a round takes here, and so which budget allows ROUNDS of them. A campaign that
# is too short all the same is replaced, up to a limit.
measure() {
	local budget number judged=0 count winners p fewest most
	campaign "pilot-$1" --matrix m.yaml --rounds 2 --slice auto
	budget=$(of "pilot-$1" ".wall / .rounds * ($ROUNDS + 1) | ceil")
	for ((number = 1; judged < CAMPAIGNS && number <= 2 * CAMPAIGNS; number++)); do
		campaign "$1-$number" --matrix m.yaml --budget "${budget}s"
		! require_interval "$1-$number" || judged=$((judged + 1))
	done
	read -r count winners p fewest most < <(jq --slurp --raw-output "$JUDGEMENT" "$1"-*.json)
	row "false winners between identical variants, $1" \
		"$winners in $count campaigns of $fewest to $most rounds" '5% of them' \
		"$(printf 'p = %.2f' "$p")" 'at least 40 campaigns, and a binomial p of 0.05 or more' \
		"$count >= 40 and $p >= 0.05"
}

write_matrix "${BENCH_SECONDS:-1}" <<<$'margin: 0.01%\nfactors: {run: {a: {}, b: {}}}'
prepare --matrix m.yaml
in_each_condition measure
