# tps under labrun's telemetry, against a plain pgbench just before and just after on one server.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

plain='pgbench --select-only --client=2 --jobs=2 --time=3 --no-vacuum'
cat >m.yaml <<END
rounds: 20
postgres: {shared_buffers: 256MB}
workloads:
  read: {script: select-only, scale: 1, clients: 2, threads: 2, protocol: simple, cache: prewarmed,
         warmup: 1s, duration: 3s, before: $plain, after: $plain}
factors: {run: {a: {}}}
END
labrun --local --matrix m.yaml --out out --format json >report.json

jq --raw-output '.trials[] | "\(.folder) \(.measurements[0].tps)"' report.json |
	while read -r folder tps; do
		echo "[$tps, $(sed -n 's/^tps = \([0-9.]*\).*/\1/p' "out/$folder"/*/{before,after}.log | paste -sd,)]"
	done >trials

# 2.093 is Student's t for 20 pairs.
read -r ours theirs low high < <(jq --slurp --raw-output '
	def mean: add / length;
	map((.[0] | log) - (.[1:] | map(log) | mean)) as $ratios | ($ratios | mean) as $mean
	| (2.093 * (($ratios | map(pow(. - $mean; 2)) | add) / 19 / 20 | sqrt)) as $half
	| [(map(.[0]) | mean), (map(.[1:] | mean) | mean), ($mean - $half | exp), ($mean + $half | exp)]
	| @tsv' trials)
row 'tps with telemetry, against plain pgbench' "$(printf %.0f "$ours")" "$(printf %.0f "$theirs")" \
	"$(printf '%.3f to %.3f' "$low" "$high")" 'the 95% interval reaches 1' "$high >= 1"
