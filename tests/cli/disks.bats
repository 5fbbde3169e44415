#!/usr/bin/env bats
# What --bootable, --ssh-key and `base` refuse before anything is built.

load ../helpers

RECIPE=$PROJECT/images/debian12-pg15.yaml

assert_refused() {
	assert_status 2
	assert_output_has "$1"
	[ ! -e "$XDG_CACHE_HOME/labrun/images" ] && [ ! -e out ]
}

adopt() {
	printf '%s\n' 'suite: bookworm' 'postgres: 15' "$@" >mine.yaml
}

@test "--ssh-key takes only a public key, and only for a copy of a bootable disk" {
	ssh-keygen -q -t ed25519 -N '' -f key
	run labrun image build "$RECIPE" --bootable --out out --ssh-key key
	assert_refused 'is a private key'
	run labrun image build "$RECIPE" --bootable --out out --ssh-key "$RECIPE"
	assert_refused 'holds no SSH public key'
	echo "server $(cat key.pub)" >known_hosts
	run labrun image build "$RECIPE" --bootable --out out --ssh-key known_hosts
	assert_refused 'holds no SSH public key'
	run labrun image build "$RECIPE" --bootable --ssh-key key.pub
	assert_refused '--out DIR'
	run labrun image build "$RECIPE" --out out --ssh-key key.pub
	assert_refused '--bootable'
}

@test "a base must be there, and be one file" {
	adopt 'base: top.qcow2'
	run labrun image build mine.yaml
	assert_refused 'mine.yaml:3: base: there is no file'

	qemu-img create -q -f qcow2 bottom.qcow2 1M
	qemu-img create -q -f qcow2 -F qcow2 -b bottom.qcow2 top.qcow2
	run labrun image build mine.yaml
	assert_refused 'depends on another file'
}

@test "what cannot apply to an adopted disk is refused, not ignored" {
	truncate --size=1M disk.raw
	adopt 'base: disk.raw'
	run labrun image build mine.yaml --bootable
	assert_refused '--bootable is for images built from packages'
	run labrun image build mine.yaml --locked lock.json
	assert_refused '--locked is for images built from packages'
	run labrun image build mine.yaml --kernel linux-image-amd64
	assert_refused 'boots its own newest kernel'
	adopt 'base: disk.raw' 'kernel: linux-image-amd64'
	run labrun image build mine.yaml
	assert_refused 'boots its own newest kernel'
}

@test "--out never replaces the disk that is adopted" {
	mkdir disks
	qemu-img create -q -f qcow2 disks/mine.qcow2 1M
	adopt 'base: disks/mine.qcow2'
	run labrun image build mine.yaml --out ./disks/
	assert_refused 'the disk that it adopts'
}

@test "a build for an adopted disk, and a file that would be cleared, are refused" {
	truncate --size=1M disk.raw
	adopt 'base: disk.raw'
	echo '{image: mine.yaml, build: {source: .}, factors: {f: {a: {}}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_refused 'for an adopted disk'
	adopt 'files: {/etc/resolv.conf: m.yaml}'
	run labrun image build mine.yaml
	assert_refused 'is cleared from every image'
}
