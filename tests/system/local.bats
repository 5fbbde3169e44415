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
	server_is_gone
}

@test "the socket is private, and shell reaches it" {
	one_workload 'scale: 1'
	run --separate-stderr labrun shell a --local --matrix m.yaml <<-'END'
		stat -c %a "$PGHOST"
		psql -XAtc "SELECT count(*) FROM pgbench_accounts"
	END
	assert_status 0
	assert_equal "$output" $'700\n100000'
}

# as_user USER GROUP COMMAND...
as_user() {
	setpriv --reuid="$1" --regid="$2" --clear-groups env --chdir=/ LC_ALL=C "${@:3}"
}

# The one that follows this option in the server's command line.
server_argument() {
	grep --null-data --after-context=1 --line-regexp -e "$1" "/proc/$server/cmdline" |
		tail --zero-terminated --lines=1 | tr -d '\0'
}

@test "no other user gets in, and the server's user cannot plant a link where root writes" {
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	start_long_measurement
	local user group sockets data
	user=$(stat -c %U "/proc/$server") group=$(stat -c %g "/proc/$server")
	sockets=$(server_argument -k) data=$(server_argument -D)
	local psql=("$(dirname "$(readlink "/proc/$server/exe")")/psql" -XAt -h "$sockets" -U postgres)
	local stranger=nobody
	[ "$user" != nobody ] || stranger=daemon

	assert_equal "$(as_user "$user" "$group" "${psql[@]}" -c 'SELECT 42')" 42
	for strangers_group in "$(id -g $stranger)" "$group"; do
		run as_user $stranger "$strangers_group" "${psql[@]}" -c 'SELECT 42'
		assert_output_has 'Permission denied'
		run ! as_user $stranger "$strangers_group" cat "$data/PG_VERSION"
	done
	for folder in "${sockets%/*}" "${data%/*}"; do
		run as_user "$user" "$group" ln -s /dev/null "$folder/planted"
		assert_output_has 'Permission denied'
	done
}

@test "the server listens on its socket, and on no TCP port" {
	start_long_measurement
	local user
	user=$(stat -c %U "/proc/$server")
	# In a container, even root may not see another user's descriptors.
	setpriv --reuid="$user" --regid="$(id -g "$user")" --keep-groups env --chdir=/ \
		find "/proc/$server/fd" -lname 'socket:*' -printf '%l\n' | tr -dc '0-9\n' >inodes
	grep --word-regexp --file=inodes /proc/net/unix | grep -q "$(server_argument -k)/"
	run ! grep --word-regexp --file=inodes <(awk '{ print $10 }' /proc/net/tcp*)
}

@test "paths may hold spaces, commas and accents, and be too long for a socket" {
	local top odd
	top=$(mktemp -d)
	odd="$top/données, l'été $(printf 'é%.0s' {1..60})"
	mkdir -p "$odd"/{cache,state,tmp,work}
	# So that the running cluster lies there too.
	chmod -R 755 "$top"
	echo 'SELECT 1' >"$odd/work/my, é.sql"
	one_workload 'scale: 1, script: "my, é.sql", after: "echo $PGDATA >where"'
	mv m.yaml "$odd/work"
	run --separate-stderr env XDG_CACHE_HOME="$odd/cache" XDG_STATE_HOME="$odd/state" \
		TMPDIR="$odd/tmp" labrun --local --matrix "$odd/work/m.yaml" --out "$odd/ré, sults"
	cp -r "$odd/ré, sults" out || true
	rm -r "$top"
	assert_status 0
	grep -qF "$odd/cache/" out/trials/*/commands-1/where
}

@test "shell opens where a proof fails" {
	one_workload 'scale: 1' 'postgres: {auto_explain.log_analyze: on}'
	run --separate-stderr labrun shell a --local --matrix m.yaml <<<'psql -XAtc "SELECT 6 * 7"'
	assert_status 1
	assert_stderr_has 'auto_explain is not loaded'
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
	grep -q "^\$ env .* $installed/pgbench " out/trials/*-other/pgbench-1.log
	assert_equal "$(ask "SELECT sum(passed) FROM checks WHERE subject = 'server sha256'")" 2

	run_local --only other
	rm -r "$other"
	assert_status 3
	assert_stderr_has 'holds no pgbench'
	run_local
	assert_status 2
	assert_stderr_has 'holds no PostgreSQL server'
}

@test "a setting of another version is refused, with its namesake in this one" {
	# No version has both.
	one_workload 'scale: 1' 'postgres: {wal_keep_size: 16MB, wal_keep_segments: 1}'
	run_local
	assert_status 2
	assert_stderr_has 'm.yaml:5: the server of a lacks this setting'
	assert_stderr_has 'the nearest that this server has: wal_keep_s'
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
