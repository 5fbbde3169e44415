#!/usr/bin/env bats
# A user without root on a controller that is locked down as Ubuntu is.
# shellcheck disable=SC2016 # inner shells expand

load ../helpers

setup() {
	isolate
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	unshare --mount true || skip "this container may not mount"
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chown nobody "$top"
	install "$(command -v labrun)" "$top"
	mkdir -m 755 "$top/boot" "$top/modules" "$top/bin"
	kernel=$(printf '%s\n' /boot/vmlinuz-* | sort -V | tail -n 1)
	release=${kernel#/boot/vmlinuz-}
	export top release
}

teardown() {
	[ -z "${top-}" ] || rm -r "$top"
}

# as_user PREPARATION ARGUMENT...: runs labrun as nobody, with mounts that only it sees.
as_user() {
	run --separate-stderr unshare --mount sh -ec "$1"'
		exec setpriv --reuid=nobody --regid=nogroup --clear-groups env -i -C "$top" HOME="$top" \
			PATH="$top/bin:/usr/bin:/bin" "$top/labrun" "$@"' sh "${@:2}"
}

# Prints a filter for one of doctor's checks.
check() {
	echo ".checks[] | select(.name == \"$1\")"
}

@test "doctor names the switch that forbids user namespaces here" {
	printf '%s\n' '#!/bin/sh' 'echo "unshare: Permission denied" >&2; exit 1' >"$top/bin/unshare"
	chmod 755 "$top/bin/unshare"
	as_user 'mount -t tmpfs tmpfs /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		echo 1 >/proc/sys/kernel/unprivileged_userns_clone' doctor --format json
	assert_json "$(check namespaces)"' | .status == "lacking"
		and (.fix | test("sysctl kernel.apparmor_restrict_unprivileged_userns=0;"))'
}

@test "with no readable kernel, a copy comes out of its package" {
	install -m 600 "$kernel" "$top/boot"
	as_user 'mount --bind "$top/boot" /boot' doctor --format json
	assert_json "$(check kernel)"' | .status == "ok"'
	cmp "$kernel" "$(jq --raw-output "$(check kernel).detail" <<<"$output")"
}

@test "libguestfs gets the readable one of two kernels, and not the newer" {
	install -m 644 "$kernel" "$top/boot"
	install -m 600 "$kernel" "$top/boot/vmlinuz-99.0.0-amd64"
	mkdir "$top/modules/"{"$release",99.0.0-amd64}
	local two_kernels='mount --bind "$top/boot" /boot
		mount --bind "/lib/modules/$release" "$top/modules/$release"
		mount --bind "/lib/modules/$release" "$top/modules/99.0.0-amd64"
		mount --rbind "$top/modules" /lib/modules'
	as_user "$two_kernels" doctor --format json
	assert_json "$(check kernel).detail == \"$kernel\""

	# Only an appliance that has booted can tell that this disk is empty.
	truncate --size=64M "$top/empty.raw"
	printf '%s\n' 'suite: bookworm' 'postgres: 15' 'base: ./empty.raw' >"$top/adopted.yaml"
	as_user "$two_kernels" image build ./adopted.yaml --accel emulated
	assert_status 2
	assert_stderr_has 'holds 0 operating systems'
}
