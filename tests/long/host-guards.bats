#!/usr/bin/env bats
# What labrun says of a host, and what it refuses there. Nothing here may reboot it.
# shellcheck disable=SC2016 # backquotes in messages

load ../helpers
load ../hosts

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

# disguise FILE TEXT: until the test ends, that file of the host's holds the text.
disguise() {
	disguised=$1
	on_rig "cat >/root/disguise && mount --bind /root/disguise $1" <<<"$2"
}

teardown() {
	[ -z "${disguised-}" ] || on_rig umount "$disguised"
}

@test "add logs in, and writes a file that works; it overwrites none" {
	local options
	options=$(sed -n 's/^  - //p' lab/hosts/rig.yaml | xargs -d '\n')
	run labrun host add second root@127.0.0.1 --ssh-options="$options"
	assert_status 0
	assert_output_has 'a hang stops the campaign'
	grep -q '^# power: ' lab/hosts/second.yaml
	labrun host check second

	run labrun host add second root@127.0.0.1
	assert_status 2
	assert_output_has 'exists already'
}

@test "a host key that is not known is not accepted" {
	sed -i 's/known_hosts/no_hosts/' lab/hosts/rig.yaml
	assert_refused 3 "check the host's key"
}

@test "the controller itself is refused" {
	disguise /proc/sys/kernel/random/boot_id "$(cat /proc/sys/kernel/random/boot_id)"
	assert_refused 2 'rig is the controller itself'
	run labrun host restore rig --force
	assert_status 2
}

@test "a host that runs someone else's PostgreSQL is refused, unless its file allows it" {
	on_rig 'pg_createcluster --start 15 theirs'
	fingerprint >before
	assert_refused 3 "someone's server runs"
	set_host_key allow_other_postgres true
	labrun --host rig --dry-run
	on_rig 'pg_dropcluster --stop 15 theirs'
}

@test "a host that is too small is refused, with need and have" {
	assert_refused 3 'of memory, and rig has 5.' --set postgres.shared_buffers=8GB
	assert_refused 3 'the data needs about' --set workloads.read.scale=5000
	disguise /proc/cpuinfo "$(on_rig cat /proc/cpuinfo | sed 's/ pdpe1gb//')"
	assert_refused 3 '1g/mmap needs 1 GB pages'
}

@test "the host's own postgres and pgbench judge settings and scripts" {
	assert_refused 2 'lacks this setting: wrok_mem' --set postgres.wrok_mem=8MB
	printf '%s\n' '\set n (' >s.sql
	assert_refused 2 's.sql:1: pgbench cannot read' --set workloads.read.script=s.sql
}

@test "a BMC with another UUID is not used without confirmation" {
	disguise /sys/class/dmi/id/product_uuid 12345678-1234-4234-8234-123456789012
	assert_refused 3 "may be another machine's" </dev/null

	# On a terminal it asks.
	run script --quiet --return --command 'labrun --host rig' /dev/null <<<n
	assert_status 3
	assert_output_has 'May labrun cut the power there'
}

@test "GRUB is refused where it could not clear the entry, and kexec is offered" {
	disguise /usr/sbin/grub-probe $'#!/bin/sh\necho lvm'
	on_rig chmod +x /root/disguise
	assert_refused 3 'GRUB could not clear a one-shot entry on lvm'
	assert_stderr_has 'set `boot: kexec`'
}
