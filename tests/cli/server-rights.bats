#!/usr/bin/env bats
# The scripts that keep others from the server on a host or in a VM, and its user from root's rights.

load ../helpers

setup() {
	isolate
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	# Other users cannot reach the test's own folder.
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chmod 755 "$top"
	server=$(id -u nobody) group=$(id -g nobody)
}

teardown() {
	[ -z "${bystander-}" ] || kill "$bystander"
	[ -z "${top-}" ] || rm -r "$top"
}

# may UID GID TEST...
may() {
	setpriv --reuid="$1" --regid="$2" --clear-groups test "${@:3}"
}

@test "in a new rundir, the server's user owns only the socket's folder, whatever the umask" {
	umask 077
	sh "$PROJECT/runner/postgres/serve.sh" nobody "$top/run" '' 0 0 interleave default 0 true <<<library
	may "$server" "$group" -w "$top/run/socket"
	may "$server" "$group" -r "$top/run/shm.so"
	run ! may "$server" "$group" -w "$top/run"
	run ! may 60001 "$group" -x "$top/run/socket"
}

@test "on a host, the socket is for the server's user and the one who logged in, not their groups" {
	unshare --mount true || skip "this container may not mount"
	export -f may
	# shellcheck disable=SC2016 # the inner shell expands these
	run unshare --mount bash -ec '
		SUDO_UID=60001 SUDO_GID=60001 sh "$PROJECT/runner/target/metal/host-rundir.sh" "$1" nobody
		for who in "$2 $3" "60001 60001" "60002 $3" "60002 60001"; do
			if may $who -x "$1/socket"; then echo in; else echo out; fi
		done
		may "$2" "$3" -w "$1/socket" && ! may "$2" "$3" -w "$1"' bash "$top/run" "$server" "$group"
	assert_status 0
	assert_equal "${lines[*]}" 'in in out out'
}

@test "the server's user cannot aim root's signal at another process" {
	sleep 600 3>&- &
	bystander=$!
	install -d -o nobody "$top/data"
	echo $bystander >"$top/data/postmaster.pid"
	run sh "$PROJECT/runner/postgres/signal.sh" "$top/data" KILL
	assert_output_has 'not permitted'
	is_running $bystander
}
