#!/usr/bin/env bats
# A command may not change, in its own sessions, a setting that a factor varies.

load ../helpers

# dry_run COMMAND [KEY...]
dry_run() {
	{
		echo 'postgres: {geqo: off}'
		echo 'factors: {f: {a: {}, b: {postgres: {work_mem: 8MB}}}}'
		printf '%s\n' 'workloads:' '  w:' '    command: |' "      $1"
		printf '    %s\n' "metrics: {n: {pattern: '(1)', better: higher}}" "${@:2}"
	} >m.yaml
	run labrun --matrix m.yaml --dry-run --accel emulated
}

@test "a command that overrides a varied setting is refused" {
	while read -r command; do
		dry_run "$command"
		assert_status 2
		assert_output_has 'this command overrides work_mem'
	done <<-'END'
		psql -c "SET work_mem = '1MB'" -c 'SELECT 1'
		psql -c 'set session WORK_MEM to 64; SELECT 1'
		psql -c "SELECT set_config('work_mem', '1MB', false)"
		PGOPTIONS='-c jit=off -cwork_mem=1MB' psql
		export PGOPTIONS="--jit=off --work-mem=1MB"; psql
		psql 'postgresql:///?options=-c%20work_mem%3D1MB'
	END
}

@test "so is one whose variables or files do" {
	dry_run psql 'variables: {PGOPTIONS: -c work_mem=1MB}'
	assert_status 2
	assert_output_has 'this command overrides work_mem'

	printf 'SET\n work_mem = 64;\n' >load.sql
	dry_run 'psql -f ./load.sql'
	assert_status 2
	assert_output_has "this command's file load.sql overrides work_mem"

	echo 'con:query("SET work_mem = 64")' >load.lua
	dry_run 'sysbench load.lua run' 'files: [load.lua]'
	assert_status 2
	assert_output_has "this command's file load.lua overrides work_mem"
}

@test "a comment, a driver's own option, the loading and a shared setting are no such override" {
	printf '%s\n' '#!/bin/sh' '# SET work_mem = 64' 'driver --work_mem=1 -c "SHOW work_mem"' >drive.sh
	echo 'SET work_mem = 64;' >fill.sql
	dry_run "PGOPTIONS='-c geqo=on' ./drive.sh" 'setup_command: psql -f ./fill.sql'
	assert_status 0
	assert_output_has "overridden by the workload's command"
}
