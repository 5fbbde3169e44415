#!/usr/bin/env bats
# What a killed server or initdb leaves in memory is removed, and nothing else is.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031 # helpers set variables; inner shells expand

load ../local

setup_file() {
	BIN=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	[ -x "$BIN/postgres" ] || skip "no PostgreSQL is installed"
	# The server's user cannot reach the test's own folder.
	TOP=$(mktemp -d /tmp/labrun-test.XXXXXX)
	[ "$(id -u)" -ne 0 ] || chown nobody "$TOP"
	export BIN TOP
	(become_server "$BIN/initdb" --no-sync --auth=trust --username=postgres "$TOP/new") >/dev/null
}

teardown_file() {
	[ -z "${TOP-}" ] || rm -r "$TOP"
}

teardown() {
	end_campaign
	for name in ours theirs; do
		undo_cluster $name
		rm -rf "${TOP:?}/$name"
	done
}

become_server() {
	cd /
	[ "$(id -u)" -ne 0 ] || set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
	exec "$@" 3>&-
}

undo_cluster() {
	sh "$PROJECT/runner/base/undo-cluster.sh" "$TOP/$1"
}

# start_server NAME DYNAMIC_TYPE [WRAPPER...]: sets $server.
start_server() {
	cp -a "$TOP/new" "$TOP/$1"
	become_server "${@:3}" "$BIN/postgres" -D "$TOP/$1" -k "$TOP/$1" --listen_addresses= \
		--shared_buffers=8MB "--dynamic_shared_memory_type=$2" 2>"$1.log" &
	server=$!
	await 60 grep -q 'ready to accept' "$1.log"
}

# memory_in MAPS...: the System V ids and POSIX files of those processes.
memory_in() {
	awk '$6 ~ "^/SYSV" { print $5 } $6 ~ "^/dev/shm/" { print $6 }' "$@" | sort -u
}

# existing FILE: those in that list which still exist.
existing() {
	{ awk '{ print $2 }' /proc/sysvipc/shm && printf '%s\n' /dev/shm/*; } | grep -xFf "$1" | sort
}

# Stops the server's processes, lists them in $family, and their memory in FILE.
freeze_server() {
	kill -STOP "$server"
	mapfile -t family < <(echo "$server" && pgrep --parent "$server")
	kill -STOP "${family[@]}"
	for process in "${family[@]}"; do cat "/proc/$process/maps"; done | memory_in >"$1"
	# At least the main segment and the control segment.
	[ "$(existing "$1" | wc -l)" -ge 2 ]
}

kill_server() {
	freeze_server "$1"
	kill -KILL "${family[@]}"
	wait "$server" || true
}

@test "a postmaster that is killed in a trial leaves nothing" {
	one_workload 'scale: 1, after: "cp /proc/$LABRUN_SERVER_PID/maps . && kill -9 $LABRUN_SERVER_PID"' \
		'postgres: {shared_memory_type: sysv}'
	run_local --if-busy share
	memory_in out/trials/*/commands-*/maps >memory
	[ "$(wc -l <memory)" -ge 2 ]
	assert_equal "$(existing memory)" ''
}

@test "after labrun and its server are killed at once, resume removes the server's memory" {
	one_workload "scale: 1, after: 'until [ -e $PWD/go ]; do touch $PWD/here; sleep 0.1; done'" \
		'postgres: {shared_memory_type: sysv}'
	start_campaign --local --if-busy share --matrix m.yaml --out out
	await 120 test -e here
	server=$(head -n 1 "$(jq --raw-output 'select(.undo == "cluster").path' \
		"$XDG_STATE_HOME"/labrun/undo/*/*.jsonl)/postmaster.pid")
	freeze_server memory
	kill -KILL "${family[@]}" "$campaign"
	await_campaign
	touch go
	labrun resume out --if-busy share
	assert_equal "$(existing memory)" ''
}

@test "orphaned backends end, with their System V segments, and a running neighbour stays" {
	start_server theirs sysv
	local neighbour=$server
	start_server ours sysv
	freeze_server memory
	kill -KILL "$server"
	env -C "$TOP/ours" sleep 600 3>&- &
	local visitor=$!

	undo_cluster ours
	kill $visitor
	for process in "${family[@]}"; do run ! is_running "$process"; done
	assert_equal "$(existing memory)" ''
	is_running "$neighbour"
	"$BIN/psql" -X -h "$TOP/theirs" -U postgres -c 'SELECT 1'
}

@test "the memory of the same user's other dead server stays, even if postmaster.pid names it" {
	start_server theirs posix
	kill_server theirs
	start_server ours posix
	kill_server ours
	cp "$TOP"/{theirs,ours}/postmaster.pid

	undo_cluster ours
	assert_equal "$(existing ours)" ''
	assert_equal "$(existing theirs)" "$(<theirs)"
}

@test "an interrupted initdb leaves nothing, though it has emptied its folder" {
	cp -a "$TOP/new" "$TOP/ours"
	# Its first step, which dies of SIGINT with no clean-up, waits here for its input.
	rm "$TOP"/ours/{global/pg_control,pg_wal/0*}
	mkfifo input
	become_server "$BIN/postgres" --boot -D "$TOP/ours" <>input >/dev/null &
	server=$!
	await 60 grep -qs /dev/shm/ "/proc/$server/maps"
	kill_server memory
	rm -r "$TOP"/ours/*

	undo_cluster ours
	assert_equal "$(existing memory)" ''
}

@test "System V semaphores go if the dead server marked them" {
	# Makes a set as PostgreSQL 9.6 does, prints its id, and becomes the rest of its arguments.
	local mark='$id = semget 0, 17, 0600; semctl $id, 16, 16, 537; warn "set $id\n"; exec @ARGV'
	start_server theirs posix perl -e "$mark"
	kill_server theirs
	start_server ours posix perl -e "$mark"
	kill_server ours

	undo_cluster ours
	awk '{ print "set " $2 }' /proc/sysvipc/sem >sets
	run ! grep -xFf sets ours.log
	grep -xFf sets theirs.log
}

@test "a host's undo record removes a dead server's memory before its folder" {
	start_server ours posix
	kill_server memory
	mkdir lease
	printf '%s\n' "path $TOP/ours" "server $TOP/ours" >lease/changes

	sh "$PROJECT/runner/host/undo.sh" lease "$(<"$PROJECT/runner/base/undo-cluster.sh")"
	assert_equal "$(existing memory)" ''
	[ ! -e "$TOP/ours" ]
}
