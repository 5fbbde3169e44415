# The wall time to an interval of ±1% between two like servers: labrun, against a hand-written loop
# of alternating pgbench runs with restarts. A side that does not get there in its time is projected
# from the spread that it measured.
# shellcheck shell=bash source=tests/bench/answers.bash disable=SC2016 # jq expands these
. "$HERE/answers.bash"

RUN_SECONDS=${BENCH_LOOP_RUN_SECONDS:-10}
LOOP_PAIRS=${BENCH_LOOP_PAIRS:-8}
BUDGET=${BENCH_BUDGET:-2min}

# The loop gets Student's interval, as if it had known its number of pairs beforehand. labrun pays
# for looking after every round, with the wider interval of the confidence sequence.
FORMULAS='
	def student: (. - 1) as $df | 1.96 + 2.37 / $df + 2.82 / pow($df; 2) + 2.56 / pow($df; 3);
	def sequence: (. - 1) * (((2788.32 * . | log) / . | exp) - 1) | sqrt;
	def rounds_for($sd; width): 4 | until(width * $sd / sqrt <= 0.01; . + 2);'

cluster=$(mktemp -d)
export PGHOST=$cluster PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
as_owner=(env --chdir=/)
if [ "$(id -u)" -eq 0 ]; then
	chown nobody "$cluster"
	as_owner+=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

start_server() {
	"${as_owner[@]}" taskset --cpu-list "$CPU" "$BINDIR/pg_ctl" start --silent -D "$cluster/data" \
		-l "$cluster/log" -o "-k $cluster --listen_addresses= --shared_buffers=256MB --huge_pages=off"
}

stop_server() {
	[ ! -e "$cluster/data/postmaster.pid" ] ||
		"${as_owner[@]}" "$BINDIR/pg_ctl" stop --silent -D "$cluster/data"
}
trap 'stop_neighbour; stop_server; rm -r "$cluster"' EXIT

# Prints the tps of one run on a fresh server.
one_run() {
	start_server
	"$BINDIR/psql" -Xqc "SELECT pg_prewarm('pgbench_accounts'), pg_prewarm('pgbench_accounts_pkey')" \
		>/dev/null
	taskset --cpu-list "$CPU" "$BINDIR/pgbench" --select-only --protocol=prepared --no-vacuum \
		--time="$RUN_SECONDS" | sed -n 's/^tps = \([0-9.]*\).*/\1/p'
	stop_server
}

# run_loop NAME: leaves NAME.json, with the time that the loop needs and how that is known.
run_loop() {
	local began=$EPOCHREALTIME
	for _ in $(seq $((2 * LOOP_PAIRS))); do
		one_run >>"$1.tps"
	done
	jq --slurp --argjson wall "$(calculate "$EPOCHREALTIME - $began")" "$FORMULAS"'
		[range(0; length; 2) as $i | .[$i + 1] / .[$i] | log] | length as $n | (add / $n) as $mean
		| (map(pow(. - $mean; 2)) | add / ($n - 1) | sqrt) as $sd | rounds_for($sd; student) as $need
		| {$sd, $n, $need, seconds: ($wall * $need / $n), projected: ($need > $n)}' \
		"$1.tps" >"$1.json"
}

# run_labrun NAME: leaves the same in NAME-needs.json.
run_labrun() {
	campaign "$1" --matrix m.yaml --budget "$BUDGET"
	require_interval "$1"
	of "$1" "$FORMULAS"'
		$c.n as $n | (((100 + $c.high_pct) / (100 + $c.low_pct) | log) / 2) as $half
		| ($half * ($n | sqrt) / ($n | sequence)) as $sd
		| (if $half <= 0.01 then $n else rounds_for($sd; sequence) end) as $need
		| {$sd, $n, $need, seconds: (.wall * $need / $n), projected: ($need > $n)}' >"$1-needs.json"
}

# describe NAME UNIT
describe() {
	of "$1" '"\(.seconds | round) s for \(.need) '"$2"'"
		+ (if .projected then ", projected from \(.n)" else "" end)
		+ " (sd \(.sd * 10000 | round / 100)%)"'
}

print_profile() {
	local phases
	phases=$(of "$1" '(.trials | length) as $n | [.trials[].phase_seconds | to_entries[]]
		| group_by(.key) | map({key: .[0].key, value: (map(.value) | add / $n)}) | sort_by(-.value)
		| map("\(.key) \(.value * 100 | round / 100)") | join(", ")')
	echo "| the seconds of a round, and of a trial's phases, $1 |" \
		"$(of "$1" '.wall / .rounds * 100 | round / 100'): $phases | | | | |" >>"$TABLE"
}

measure() {
	local ratio
	run_labrun "$1"
	run_loop "loop-$1"
	ratio=$(calculate "$(of "$1-needs" .seconds) / $(of "loop-$1" .seconds)")
	row "the time to ±1%, against a loop of $RUN_SECONDS s runs, $1" "$(describe "$1-needs" rounds)" \
		"$(describe "loop-$1" pairs)" "$(printf %.3f "$ratio")" 'at most 0.1' "$ratio <= 0.1"
	print_profile "$1"
}

write_matrix "${BENCH_SECONDS:-3}" <<<$'margin: 1%\nfactors: {run: {a: {}, b: {}}}'
prepare --matrix m.yaml
"${as_owner[@]}" "$BINDIR/initdb" -D "$cluster/data" -U postgres --locale=C -E UTF8 >&2
start_server
"$BINDIR/pgbench" --initialize --quiet --scale="$SCALE"
"$BINDIR/psql" -Xqc 'CREATE EXTENSION pg_prewarm'
stop_server
in_each_condition measure
