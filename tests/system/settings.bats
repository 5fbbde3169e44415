#!/usr/bin/env bats
# A setting is proven only where it takes effect in the workload's sessions. The tests use --local.
# shellcheck disable=SC2016,SC2154 # $$ quotes SQL; bats's `run` sets stderr

load ../local

# The subjects of the checks that failed, each with what was observed.
failed_checks() {
	sqlite3 out/results.sqlite 'SELECT DISTINCT subject, observed FROM checks WHERE NOT passed ORDER BY 1'
}

# levels LEVELS [LINE...]: writes m.yaml, with one factor of those levels on line 2.
levels() {
	printf '%s\n' 'rounds: 1' "factors: {f: {$1}}" \
		"workloads: {w: {scale: 1, clients: 1, warmup: 0s, transactions: 2, ${workload:-}}}" "${@:2}" >m.yaml
}

@test "a level's number that is capped is refused before the first trial" {
	levels 'a: {postgres: {max_parallel_workers: 6}}, b: {}' 'postgres: {max_worker_processes: 4}'
	run_local --if-busy share
	assert_status 2
	assert_stderr_has 'm.yaml:2: max_parallel_workers = 6 cannot take effect in a'
	assert_stderr_has 'capped by max_worker_processes = 4'
	[ ! -e out ]
}

@test "so is a factor on the size of huge pages that are off" {
	levels 'usual: {}, large: {postgres: {huge_page_size: 1GB}}'
	run_local --if-busy share
	assert_status 2
	assert_stderr_has 'disabled by huge_pages = off'
}

@test "a factor on jit is refused where the server cannot compile, also against the default" {
	levels 'a: {postgres: {jit: on, work_mem: 8MB}}, b: {}' 'postgres: {jit_provider: absent}'
	run_local --if-busy share
	assert_status 2
	assert_stderr_has 'jit = on cannot take effect in a'

	levels 'a: {}, b: {postgres: {jit: off}}' 'postgres: {jit_provider: absent}'
	for _ in uncached cached; do
		run_local --if-busy share
		assert_status 2
		assert_stderr_has 'tells b from a: jit is unavailable, since the server has no JIT'
	done
}

@test "limits and overrides that leave a real comparison are stated" {
	echo "SET lock_timeout = '1s';" >set.sql
	workload='script: set.sql' levels 'a: {}, b: {postgres: {work_mem: 8MB, jit: off}}' \
		'postgres: {jit_provider: absent, min_wal_size: 3GB, lock_timeout: 9s}'
	run_local --if-busy share
	assert_status 0
	assert_json '.conditions.min_wal_size == "capped by max_wal_size = 1GB"'
	assert_json '.conditions.jit == "unavailable, since the server has no JIT (in a)"'
	assert_json '.conditions["setting lock_timeout in w"] | startswith("overridden")'
	assert_equal "$(ask "SELECT DISTINCT observed FROM checks WHERE subject = 'min_wal_size'")" \
		'capped by max_wal_size = 1GB'
}

@test "a level may be idle where another factor turns its feature off" {
	tiny_matrix m.yaml <<-'END'
		factors:
		  sync: {safe: {}, unsafe: {postgres: {fsync: off}}}
		  delay: {none: {}, some: {postgres: {commit_delay: 10}}}
	END
	run_local --if-busy share --rounds 1
	assert_status 0
	assert_json '.conditions.commit_delay == "disabled by fsync = off (in unsafe/none, unsafe/some)"'
}

@test "the data is loaded with the variant's access method, unless the setup overrides that" {
	echo 'CREATE ACCESS METHOD twin TYPE TABLE HANDLER heap_tableam_handler; CREATE TABLE t ();' >setup.sql
	echo "SELECT 1 / count(*) FROM pg_class JOIN pg_am ON pg_am.oid = relam
		WHERE relname = 't' AND amname = current_setting('default_table_access_method')" >read.sql
	workload='setup: setup.sql, script: read.sql' levels 'a: {postgres: {default_table_access_method: twin}}'
	run_local --if-busy share
	assert_status 0

	sed -i 's/t ()/t () USING heap/' setup.sql
	run_local --if-busy share
	assert_status 1
	assert_equal "$(failed_checks)" \
		'default_table_access_method|overridden by the setup, whose tables all have another access method'
}

@test "automatic values, custom settings and those of libraries that load on use are proven" {
	echo 'CREATE EXTENSION pg_trgm;' >setup.sql
	echo "SELECT 1 / (current_setting('shop.region') = 'north' AND show_limit() = 0.5)::int" >read.sql
	one_workload 'scale: 1, setup: setup.sql, script: read.sql' \
		'postgres: {wal_buffers: -1, shop.region: north, pg_trgm.similarity_threshold: 0.5,' \
		'  plpgsql.check_asserts: off}'
	run_local --if-busy share
	assert_status 0
	assert_json '.trials[0].observed.machine | .filesystem != null and .memory != null'
}

@test "a library's setting fails if it is misspelt, or the library is not loaded" {
	one_workload 'scale: 1' 'postgres: {auto_explain.log_analyze: on, plpgsql.check_assert: off}'
	run_local --if-busy share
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
		ALTER ROLE ALL SET lock_timeout = '1s';
		CREATE TABLE t (enable_sort bool, note text) WITH (autovacuum_enabled = off,
			autovacuum_freeze_min_age = 5, toast.autovacuum_vacuum_threshold = 5);
		CREATE FUNCTION computed() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
			EXECUTE format('SET %I = %L', 'enable_material', 'off'); END $$;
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
	echo 'SELECT outer_one(), computed();' >call.sql
	cat >m.yaml <<-'END'
		rounds: 1
		workloads: {w: {scale: 1, clients: 1, transactions: 2, setup: setup.sql, script: call.sql}}
		postgres: {lock_timeout: 9s}
		factors:
		  tuning:
		    none: {}
		    all:
		      postgres: {work_mem: 8MB, shop.region: north, random_page_cost: 1, temp_buffers: 4MB,
		        enable_seqscan: on, enable_nestloop: on, enable_hashagg: on, enable_sort: on,
		        enable_material: on, autovacuum: on, vacuum_freeze_min_age: 9, autovacuum_vacuum_threshold: 9}
	END
	run_local --if-busy share
	assert_status 1
	assert_json 'all(.trials[]; .status == "failed")'
	assert_equal "$(failed_checks)" "\
autovacuum|overridden by a storage parameter of t
autovacuum_vacuum_threshold|overridden by a storage parameter of t
enable_hashagg|overridden by the function fired
enable_material|overridden by the function computed
enable_nestloop|overridden by the function outer_one
enable_seqscan|overridden by the function inner_one
lock_timeout|overridden by ALTER ROLE ALL
random_page_cost|overridden by ALTER TABLESPACE
setting shop.region|overridden by ALTER DATABASE
temp_buffers|overridden by ALTER SYSTEM
vacuum_freeze_min_age|overridden by a storage parameter of t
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
	run_local --if-busy share
	assert_status 0
	assert_json '.trials[0].measurements[0].metrics.checkpoints == 1'
}
