#!/usr/bin/env bats
# Two rehearsal hosts, of which one makes the load for the other.
# shellcheck disable=SC2154,SC2016 # helpers set variables; inner shells expand

load ../helpers
load ../hosts

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export LOADGEN=$BATS_FILE_TMPDIR/state/labrun/rehearsal/loadgen
	XDG_STATE_HOME=$PWD/state REHEARSAL_PEER=rig "$PROJECT/lab/rehearsal-host" start loadgen &
	local starting=$!
	REHEARSAL_PEER=loadgen start_rig bios
	wait "$starting"
}

teardown_file() {
	stop_rig
	XDG_STATE_HOME=$BATS_FILE_TMPDIR/state "$PROJECT/lab/rehearsal-host" stop loadgen
}

client_state() {
	RIG=$LOADGEN boot_id
	RIG=$LOADGEN fingerprint
	"$LOADGEN/ssh" sha256sum /var/lib/dpkg/status
}

@test "a client host makes the load, alone reaches the port, and is left as it was" {
	set_host_key client_host loadgen
	set_host_key address 127.0.0.1
	run labrun host check rig
	assert_status 3
	assert_output_has 'leads to no other machine'

	set_host_key address 10.0.3.2
	set_host_key boot kexec
	client_state >client-before
	tiny_matrix m.yaml <<-'END'
		pgbouncer: {pool_mode: transaction}
		factors: {route: {direct: {}, pooled: {pooler: pgbouncer}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '[.trials[].observed.machine.client | startswith("on the host loadgen, over TCP")] == [true, true]'
	assert_equal "$(sqlite3 out/results.sqlite "SELECT observed FROM checks WHERE passed AND subject IN
		('addresses of the client''s port', 'connection from another address') ORDER BY 1" | xargs)" \
		'10.0.3.2 10.0.3.2 refused refused'
	client_state | diff client-before -
	assert_restored
	assert_equal "$(on_rig 'systemctl is-enabled pgbouncer; pgrep pgbouncer; nft list ruleset')" disabled
}
