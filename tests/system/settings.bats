#!/usr/bin/env bats
# A setting is proven only where it takes effect in the workload's sessions. The tests use --local.
# shellcheck disable=SC2016,SC2154 # $$ quotes SQL; bats's `run` sets stderr

load ../local

# The subjects of the checks that failed, each with what was observed.
failed_checks() {
	sqlite3 out/results.sqlite 'SELECT DISTINCT subject, observed FROM checks WHERE NOT passed ORDER BY 1'
}

@test "a capped setting is refused before the first trial" {
	one_workload 'scale: 1' 'postgres: {max_worker_processes: 4, max_parallel_workers: 6}'
	run_local
	assert_status 2
	assert_stderr_has 'm.yaml:5: max_parallel_workers = 6 cannot take effect in a'
	assert_stderr_has 'capped by max_worker_processes = 4'
	[ ! -e out ]
}

@test "so is a factor on the size of huge pages that are off" {
	tiny_matrix m.yaml <<<'factors: {size: {usual: {}, large: {postgres: {huge_page_size: 1GB}}}}'
	run_local --only large
	assert_status 2
	assert_stderr_has 'disabled by huge_pages = off'
}

@test "jit is refused where the server cannot compile" {
	one_workload 'scale: 1' 'postgres: {jit: on, jit_provider: absent}'
	run_local
	assert_status 2
	assert_stderr_has 'has no JIT'
}

@test "automatic values, custom settings and those of libraries that load on use are proven" {
	echo 'CREATE EXTENSION pg_trgm;' >setup.sql
	echo "SELECT 1 / (current_setting('shop.region') = 'north' AND show_limit() = 0.5)::int" >read.sql
	one_workload 'scale: 1, setup: setup.sql, script: read.sql' \
		'postgres: {wal_buffers: -1, shop.region: north, pg_trgm.similarity_threshold: 0.5,' \
		'  plpgsql.check_asserts: off}'
	run_local
	assert_status 0
	assert_json '.trials[0].observed.machine | .filesystem != null and .memory != null'
}

@test "a library's setting fails if it is misspelt, or the library is not loaded" {
	one_workload 'scale: 1' 'postgres: {auto_explain.log_analyze: on, plpgsql.check_assert: off}'
	run_local
	assert_status 1
	assert_equal "$(failed_checks)" "\
setting auto_explain.log_analyze|auto_explain is not loaded; add it to shared_preload_libraries
setting plpgsql.check_assert|no such setting; did you mean plpgsql.check_asserts?"
}

@test "a factor fails where the setup overrides its setting, also in the level that leaves it alone" {
	cat >setup.sql <<-'SQL'
		ALTER ROLE postgres SET work_mem = '8MB';
		ALTER DATABASE postgres SET shop.region = 'south';
		ALTER TABLESPACE pg_default SET (random_page_cost = 2);
		ALTER SYSTEM SET temp_buffers = '2MB';
		CREATE TABLE t (enable_sort bool);
		CREATE FUNCTION inner_one() RETURNS int SET enable_seqscan = off LANGUAGE sql AS 'SELECT 1';
		CREATE FUNCTION outer_one() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
			SET LOCAL enable_nestloop TO off; -- ; SET enable_sort = off;
			UPDATE t SET enable_sort = true;
			RETURN inner_one();
		END $$;
		CREATE FUNCTION fired() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			PERFORM set_config('enable_hashagg', 'off', true); RETURN NULL; END $$;
		CREATE TRIGGER fired AFTER UPDATE ON t EXECUTE FUNCTION fired();
		CREATE FUNCTION unused() RETURNS int SET enable_sort = off LANGUAGE sql AS 'SELECT 1';
	SQL
	echo 'SELECT outer_one();' >call.sql
	cat >m.yaml <<-'END'
		rounds: 1
		workloads: {w: {scale: 1, clients: 1, transactions: 2, setup: setup.sql, script: call.sql}}
		factors:
		  tuning:
		    none: {}
		    all:
		      postgres: {work_mem: 8MB, shop.region: north, random_page_cost: 1, temp_buffers: 4MB,
		        enable_seqscan: on, enable_nestloop: on, enable_hashagg: on, enable_sort: on}
	END
	run_local
	assert_status 1
	assert_json 'all(.trials[]; .status == "failed")'
	assert_equal "$(failed_checks)" "\
enable_hashagg|overridden by the function fired
enable_nestloop|overridden by the function outer_one
enable_seqscan|overridden by the function inner_one
random_page_cost|overridden by ALTER TABLESPACE
setting shop.region|overridden by ALTER DATABASE
temp_buffers|overridden by ALTER SYSTEM
work_mem|overridden by ALTER ROLE"
}

@test "a checkpoint that began before the measurement counts" {
	cat >begin.sh <<-'END'
		psql -Xqc 'CREATE TABLE dirty AS SELECT * FROM pgbench_accounts LIMIT 20000'
		psql -Xqc "SELECT pg_backup_start('spread')" &
		until psql -XAtc "SELECT wait_event FROM pg_stat_activity" | grep -q CheckpointWriteDelay; do
			sleep 0.1
		done
	END
	one_workload "scale: 1, script: simple-update, before: 'sh $PWD/begin.sh'"
	run_local
	assert_status 0
	assert_json '.trials[0].measurements[0].metrics.checkpoints == 1'
}
