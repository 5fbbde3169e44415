#!/usr/bin/env bats
# --local, and `labrun shell` through it: real servers on this machine.
# shellcheck disable=SC2154,SC2016 # bats and the helpers set stderr and campaign; inner shells expand

load ../local

# Sets $server, $segment (its System V id) and $folders.
start_long_measurement() {
	tiny_matrix m.yaml <<<'factors: {run: {a: {postgres: {shared_memory_type: sysv}}}}'
	start_campaign --local --matrix m.yaml --duration 10min --out out
	await 300 grep -q measuring log
	server=$(campaign_vm)
	segment=$(awk '/SYSV/ { print $5 }' "/proc/$server/maps")
	mapfile -t folders < <(campaign_folders)
	segment_exists
}

segment_exists() {
	awk -v id="$segment" '$2 == id { found = 1 } END { exit !found }' /proc/sysvipc/shm
}

server_is_gone() {
	! is_running "$server" && ! segment_exists
}

assert_no_folder_left() {
	for folder in "${folders[@]}"; do
		[ ! -e "$folder" ] || fail "$folder is still there"
	done
}

@test "each variant's settings and segment are proven, and the folder can be rerun" {
	tiny_matrix m.yaml <<-END
		vm: {memory: 900GB}
		factors:
		  shm:
		    mmap: {postgres: {shared_buffers: 32MB}}
		    sysv: {postgres: {shared_memory_type: sysv}}
	END
	run_local
	assert_status 0
	assert_json '.target == "local" and .accelerator == null'
	assert_json 'all(.trials[]; .observed.shm_type == .variant and .measurements[0].tps > 0)'
	assert_json 'any(.warnings[]; contains("`vm` is ignored"))'
	# At the server's start, and again after the measurement.
	assert_equal "$(ask "SELECT observed FROM checks WHERE subject = 'shared_buffers'")" '32MB 32MB'

	rm m.yaml
	labrun --local --matrix out --out again >/dev/null
	local identity='SELECT matrix, experiment_sha256 FROM campaign'
	assert_equal "$(sqlite3 again/results.sqlite "$identity")" "$(ask "$identity")"
}

@test "Ctrl-C leaves no server, shared memory or folder" {
	start_long_measurement
	kill -INT -- "-$campaign"
	await_campaign
	assert_status 130
	server_is_gone
	assert_no_folder_left
}

@test "the server does not outlive kill -9, and clean removes its folders" {
	start_long_measurement
	kill -KILL "$campaign"
	await_campaign
	await 60 server_is_gone
	labrun clean
	assert_no_folder_left
}

@test "a server that misses its signal is ended from the journal" {
	start_long_measurement
	supervisor=$(awk '/^PPid:/ { print $2 }' "/proc/$server/status")
	kill -STOP "$supervisor" "$server"
	kill -KILL "$supervisor" "$campaign"
	await_campaign
	labrun clean
	# KILL leaves a server no time to remove it.
	ipcrm --shmem-id "$segment" || true
	! is_running "$server" || fail "the server still runs"
}

@test "the socket is private, and nothing listens on the network" {
	one_workload 'scale: 1'
	run --separate-stderr labrun shell a --local --matrix m.yaml <<-'END'
		stat -c %a "$PGHOST"
		psql -XAtc "SELECT count(*), current_setting('listen_addresses') FROM pgbench_accounts"
	END
	assert_status 0
	assert_equal "$output" $'700\n100000|'
}

@test "shell opens where a proof fails" {
	one_workload 'scale: 1' 'postgres: {absent.setting: 1}'
	run --separate-stderr labrun shell a --local --matrix m.yaml <<<'psql -XAtc "SELECT 6 * 7"'
	assert_status 1
	assert_stderr_has 'not in pg_settings'
	assert_equal "$output" 42
}

@test "an ordinary user can run it" {
	[ "$(id -u)" -eq 0 ] || skip "every other test here shows that"
	local home
	home=$(mktemp -d)
	tiny_matrix "$home/m.yaml" <<<'factors: {run: {a: {}}}'
	cp "$(command -v labrun)" "$home"
	chown -R nobody "$home"
	run --separate-stderr setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
		env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin ./labrun --local --matrix m.yaml
	rm -rf "$home"
	assert_status 0
}

@test "a bindir level runs its own server, and the baseline's pgbench" {
	local installed
	installed=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	other=$(mktemp -d)
	chmod 755 "$other"
	ln -s "$installed"/{postgres,initdb} "$other"
	tiny_matrix m.yaml <<<"factors: {server: {usual: {}, other: {bindir: $other}}}"
	run_local
	assert_status 0
	grep -q "^\$ $installed/pgbench " out/trials/*-other/pgbench-1.log
	assert_equal "$(ask "SELECT sum(passed) FROM checks WHERE subject = 'server sha256'")" 2

	run_local --only other
	rm -r "$other"
	assert_status 3
	assert_stderr_has 'holds no pgbench'
	run_local
	assert_status 2
	assert_stderr_has 'holds no PostgreSQL server'
}

@test "a setting of another version is refused, with the versions that have it" {
	# No version has both.
	one_workload 'scale: 1' 'postgres: {wal_keep_size: 16MB, wal_keep_segments: 1}'
	run_local
	assert_status 2
	assert_stderr_has 'm.yaml:5: the server of a lacks this setting'
	[[ $stderr =~ 'up to PostgreSQL 12'|'from PostgreSQL 13 on' ]] || fail "no version is named"
	[ ! -e out ]
}

@test "huge pages that this machine lacks are refused" {
	grep -qx 0 /sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages ||
		skip "this machine has free 1 GB pages, or no such pool"
	one_workload 'scale: 1' 'postgres: {huge_pages: on, huge_page_size: 1GB}'
	run_local
	assert_status 3
	assert_stderr_has 'needs about 1 page of 1 GB, and this machine has 0 free'
}

@test "the starter matrix runs" {
	labrun init m.yaml
	run_local --quick --rounds 1
	assert_status 0
	assert_json '[.trials[].variant] | sort == ["large", "small"]'
}

@test "dsm sees each kind of memory in a worker, and fails a query that is not parallel" {
	run labrun --local --matrix dsm --quick --rounds 1 --duration 2s --out out
	assert_status 0
	grep -q /dev/shm/PostgreSQL out/trials/*-posix/commands-1/worker.txt
	grep -q /SYSV out/trials/*-sysv/commands-1/worker.txt
	grep -q /pg_dynshmem/ out/trials/*-mmap/commands-1/worker.txt

	run labrun --local --matrix dsm --quick --rounds 1 --duration 1s --only posix \
		--set postgres.max_parallel_workers_per_gather=0
	assert_status 1
	assert_output_has 'no parallel worker had dynamic shared memory'
}
