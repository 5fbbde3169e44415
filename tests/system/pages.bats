#!/usr/bin/env bats
# segment_pages and pinning under --local, with real servers.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; the backquotes are labrun's

load ../local

teardown() {
	[ -z "${top-}" ] || rm -r "$top"
}

# Runs labrun as someone who is not root, in a folder that becomes the current one.
become_ordinary_user() {
	[ "$(id -u)" -eq 0 ] || return 0
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chown nobody "$top"
	install "$(command -v labrun)" "$top"
	cd "$top" || return
	# shellcheck disable=SC2317 # run_local calls it
	labrun() {
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
			env -i HOME="$top" PATH=/usr/bin:/bin "$top/labrun" "$@"
	}
}

@test "an ordinary user gets either kind of segment on 2 MB pages, and so do the backends" {
	printf '%s\n' 6.1 "$(uname -r)" | sort --check=quiet --version-sort ||
		skip "this kernel cannot collapse pages"
	grep -qsv '\[deny\]' /sys/kernel/mm/transparent_hugepage/shmem_enabled ||
		skip "this kernel allows no shared memory on THP"
	become_ordinary_user
	cat >m.yaml <<-'END'
		rounds: 1
		postgres: {shared_buffers: 32MB}
		workloads:
		  w:
		    scale: 1
		    clients: 1
		    warmup: 0s
		    transactions: 20
		    after: psql -Atc "SELECT pg_read_file('/proc/' || pg_backend_pid() || '/smaps_rollup')"
		factors:
		  pages:
		    small: {segment_pages: 4kB}
		    mmap: {segment_pages: thp}
		    sysv: {segment_pages: thp, postgres: {shared_memory_type: sysv}}
	END
	chmod 644 m.yaml
	run_local
	assert_status 0
	assert_json '[.trials[] | [.variant, .status, .observed.shm_type, .observed.thp_pct]] | sort
		== [["mmap", "ok", "mmap", 100], ["small", "ok", "mmap", 0], ["sysv", "ok", "sysv", 100]]'
	assert_json 'all(.trials[]; .measurements[0].metrics.huge_pages_used
		== .observed.segment_bytes / 2097152 * .observed.thp_pct / 100)'
	# Each variant is proven at the server's start, and again after the measurement.
	assert_equal "$(ask "SELECT count(*) FROM checks WHERE subject LIKE '%by 2 MB pages'")" 4
	grep -E '^ShmemPmdMapped: +0 kB' out/trials/*-small/*/after.log
	grep -E '^ShmemPmdMapped: +[1-9]' out/trials/*-mmap/*/after.log
	grep -E '^ShmemPmdMapped: +[1-9]' out/trials/*-sysv/*/after.log
}

@test "the server and the client can share one CPU, and a rerun keeps them there" {
	cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
	printf '%s\n' '\shell grep Cpus_allowed_list /proc/self/status >&2' 'SELECT 1;' >where.sql
	one_workload 'scale: 1, script: ./where.sql'
	run_local --set "pin=$cpu"
	assert_status 0
	assert_equal "$(ask 'SELECT server_cpus, client_cpus FROM measurements')" "$cpu|$cpu"
	assert_equal "$(ask "SELECT observed FROM checks WHERE subject LIKE 'server_s CPUs'")" "$cpu $cpu"
	grep -E "^Cpus_allowed_list:\s$cpu\$" out/trials/*/pgbench-1.log

	run labrun report out
	assert_output_has "pin=$cpu"
	run --separate-stderr labrun --local --matrix out --dry-run --format json
	assert_json ".details[0] | .server_cpus == \"$cpu\" and .client_cpus == \"$cpu\""
}

@test "a dry run refuses a CPU that labrun may not use" {
	cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
	one_workload 'scale: 1' "server_cpus: $((cpu + 1))"
	run --separate-stderr taskset --cpu-list "$cpu" labrun --local --matrix m.yaml --dry-run
	assert_status 2
	assert_stderr_has "m.yaml:5: \`server_cpus\` names CPUs $((cpu + 1)), but labrun may use only CPUs $cpu "
}
