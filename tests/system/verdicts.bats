#!/usr/bin/env bats
# What real servers do to a verdict when they fall behind or fail. The tests use --local.
# shellcheck disable=SC2016 # the dollars quote SQL

load ../local

# two_variants KEYS: a and b differ in geqo_effort, which the scripts read as 1 or 2.
two_variants() {
	printf '%s\n' 'rounds: 2' "workloads: {w: {scale: 1, clients: 1, warmup: 0s, $1}}" \
		'factors: {v: {a: {postgres: {geqo_effort: 1}}, b: {postgres: {geqo_effort: 2}}}}' >m.yaml
}

@test "under a rate, latency is judged, and includes the wait of a variant that falls behind" {
	echo "SELECT pg_sleep(0.1 * (current_setting('geqo_effort')::int - 1));" >s.sql
	two_variants 'script: ./s.sql, rate: 100, duration: 2s'
	run_local --if-busy share
	assert_status 0
	assert_json '.factor_effects[0] | .metric == "latency_ms" and .geometric_mean > 400'
	assert_json '.variants[1].cells[0].held_rate == false and (.answer | test("b could not hold"))'
}

@test "a variant whose transactions fail gets no verdict, and does not pass the gate" {
	cat >setup.sql <<-'SQL'
		CREATE FUNCTION try(draw int) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
			IF draw > 1 AND current_setting('geqo_effort') = '2' THEN
				RAISE deadlock_detected;
			END IF;
			PERFORM pg_sleep(0.01 * (draw - 1));
		END $$;
	SQL
	printf '%s\n' '\set draw random(1, 3)' 'SELECT try(:draw);' >s.sql
	two_variants 'script: ./s.sql, setup: ./setup.sql, transactions: 60'
	run_local --if-busy share
	assert_status 0
	assert_json '.factor_effects[0] | .verdict == "inconclusive" and (.reason | test("^b failed"))'
	run labrun report out --fail-if-slower
	assert_status 5
}
