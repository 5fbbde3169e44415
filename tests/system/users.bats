#!/usr/bin/env bats
# The campaigns of different users on one machine.
# shellcheck disable=SC2016 # inner shells expand

load ../local

teardown() {
	[ -z "${top-}" ] || rm -r "$top"
}

# campaign_of USER ARGUMENT...: becomes labrun, in that user's folder.
campaign_of() {
	exec setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups env -i -C "$top/$1" \
		HOME="$top/$1" PATH=/usr/bin:/bin "$top/labrun" --local --matrix ../m.yaml "${@:2}"
}

# assert_excludes FIRST SECOND
assert_excludes() {
	campaign_of "$1" 2>"$1.log" &
	local first=$!
	await 60 grep -q ' variant, ' "$1.log"
	status=0
	(campaign_of "$2" --if-busy refuse) 2>refusal || status=$?
	kill $first
	wait $first || true
	assert_status 3
	grep -qF "another campaign is measuring on this machine (process $first)" refusal
}

@test "root and a user see each other, though only root may write to /run/lock" {
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	unshare --mount true || skip "this container may not mount"
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	one_workload 'scale: 1, before: sleep 600'
	install -m 644 m.yaml "$top"
	install "$(command -v labrun)" "$top"
	install -d -o nobody "$top/nobody"
	install -d -m 755 "$top" "$top/root"

	export top
	export -f campaign_of assert_excludes await assert_status fail
	unshare --mount bash -ec '
		mount -t tmpfs -o mode=755 tmpfs /run
		mkdir -m 755 /run/lock
		assert_excludes root nobody
		assert_excludes nobody root' 3>&-
}
