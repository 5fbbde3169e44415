#!/usr/bin/env bats
# The newest PostgreSQL, from Debian unstable and experimental, in real boots.

load ../helpers
load ../index-counts

@test "the shipped matrix compares 19 with 18, on the same system" {
	run --separate-stderr labrun --matrix postgres-19 --quick --out out --format json
	assert_status 0
	assert_json '[.trials[] | select(.status == "ok") | .variant + " " + .observed.postgres_version[:2]]
		| sort == ["pg18 18", "pg18 18", "pg19 19", "pg19 19"]'
	run jq --slurp --raw-output 'map(.packages | map(.name + " " + .version)) | (.[1] - .[0])[] |
		split(" ")[0]' out/images/sid-pg1{8,9}.lock
	assert_equal "$(xargs <<<"$output")" 'libpq5 postgresql-19 postgresql-client-19'
}

@test "19 counts the blocks of indexes" {
	index_matrix m.yaml
	run --separate-stderr labrun --matrix m.yaml --set image=sid-pg19 --out out --format json
	assert_indexes_counted
}

@test "a server that was once asked has its settings checked by a dry run" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {image: sid-pg19}}}'
	run labrun --matrix m.yaml --dry-run --set postgres.io_workers=4 --set postgres.io_max_workers=99
	assert_status 2
	assert_output_has 'the nearest that this server has: io_max_workers, io_min_workers;'
	assert_output_has 'write a number from 1 to 32'
	run labrun --matrix m.yaml --dry-run --set postgres.io_min_workers=4
	assert_status 0
	assert_output_lacks 'never been asked'
}

@test "what a dry run cannot know is refused before the first trial" {
	tiny_matrix m.yaml <<<'factors: {run: {a: {image: sid-pg19}}}'
	run labrun --matrix m.yaml --out out --set workloads.read.options=--turbo
	assert_status 2
	assert_output_has 'pgbench refuses --turbo'
	run labrun --matrix m.yaml --out out --set postgres.wal_level=none --set postgres.sql_inheritance=on
	assert_status 2
	assert_output_has 'lacks this setting: sql_inheritance'
	assert_output_has 'minimal, replica, logical'
	[ ! -e out ]
}
