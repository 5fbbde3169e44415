# For tests that run real servers through --local.
# shellcheck disable=SC2154 # bats's `run` sets status

load ../helpers

setup() {
	isolate
	compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || skip "no PostgreSQL is installed"
}

teardown() {
	end_campaign
}

# one_workload KEYS [LINE...]: writes m.yaml, with a workload of those keys over short defaults.
one_workload() {
	printf '%s\n' 'rounds: 1' 'factors: {run: {a: {}}}' \
		'x-short: &short {clients: 1, warmup: 0s, transactions: 20}' \
		"workloads: {w: {<<: *short, $1}}" "${@:2}" >m.yaml
}

# run_local ARGUMENT...: m.yaml into a new folder out, with the report as JSON.
run_local() {
	rm -rf out
	run --separate-stderr labrun --local --matrix m.yaml --out out --format json "$@"
}

# ask SQL: of the results, with the rows on one line.
ask() {
	sqlite3 out/results.sqlite "$1" | xargs
}
