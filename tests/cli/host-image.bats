#!/usr/bin/env bats
# The image on a host: what is said before any host answers, and the script that keeps images there.
# shellcheck disable=SC2016 # backquotes in messages

load ../helpers
load ../images

# declare_host NAME [LINE...]: a host that only notes that it was contacted.
declare_host() {
	stand_in ssh <<<"touch '$PWD/contacted'; exit 255"
	mkdir -p lab/hosts
	printf '%s\n' 'ssh: root@127.0.0.1' "${@:2}" >"lab/hosts/$1.yaml"
}

store() {
	sh "$PROJECT/runner/host/image-store.sh" "$@"
}

@test "an image is a factor unless the host runs its own system, which two keys imply" {
	echo 'factors: {os: {old: {}, new: {image: debian13-pg17}}}' >m.yaml
	for line in 'system: own' 'bindir: /opt/pg/bin' 'allow_other_postgres: true'; do
		declare_host h "$line"
		run labrun --host h --matrix m.yaml
		assert_status 2
		assert_output_has 'm.yaml:1: the factor os varies `image`'
	done
	[ ! -e contacted ]

	declare_host h
	run labrun --host h --matrix m.yaml --slice 50ms
	assert_status 2
	assert_output_has 'old and new differ in the image'
	run labrun --host h --matrix m.yaml
	assert_status 3
	assert_output_has 'cannot reach h'
}

@test "what cannot go with an image is refused before any host is contacted" {
	declare_host h 'system: image' 'bindir: /opt/pg/bin'
	run labrun host check h
	assert_status 2
	assert_output_has 'h.yaml:2: `system: image` runs the image'

	declare_host h
	declare_host other 'system: own'
	run labrun --host h --host other
	assert_status 2
	assert_output_has 'only one of h and other runs its own system'

	run labrun --host h --set postgres.wal_compression=brotli
	assert_status 2
	assert_output_has wal_compression

	qemu-img create -q -f qcow2 disk.qcow2 1M
	echo '{base: ./disk.qcow2, suite: bookworm, postgres: 15}' >adopted.yaml
	run labrun --host h --set image=./adopted.yaml
	assert_status 2
	assert_output_has 'h cannot boot an adopted disk'
	[ ! -e contacted ]
}

@test "clean contacts only a host that is named, or that a campaign has used" {
	declare_host h
	labrun clean --all
	[ ! -e contacted ]
	run labrun clean --host h
	assert_status 3
	assert_output_has 'cannot reach h'
}

@test "a stored image is found only while it is whole, and only root can enter the store" {
	local folder=$PWD/data/images/disks/a sums
	sums="$(echo whole | sha256sum | cut -d ' ' -f 1)  disk"
	assert_equal "$(store claim "$folder" "$PWD/data/images/data" 1 "$sums")" ''
	assert_equal "$(stat -c %a data data/images data/images/data | xargs)" '755 700 711'
	echo whole >"$folder/disk"
	assert_equal "$(store claim "$folder" "$PWD/data/images/data" 1 "$sums")" found

	echo more >>"$folder/disk"
	run store claim "$folder" "$PWD/data/images/data" $((1 << 50)) "$sums"
	assert_status 4
	assert_output_has 'MB are needed'
	[ ! -e "$folder/disk" ]
}

@test "a store that others can enter is neither filled nor booted from" {
	mkdir -p open/images/disks/a linked private
	chmod 700 private
	ln -s ../private linked/images
	touch open/images/disks/a/{vmlinuz,initramfs}
	for datadir in open linked; do
		run store claim "$PWD/$datadir/images/disks/a" "$PWD/$datadir/images/data" 1 sums
		assert_status 6
		assert_output_has "$datadir/images is a link, or others than root can enter it"
	done
	run store stage "$PWD/open/images/disks/a" "$PWD"/boot/{kernel,initramfs,reason} </dev/null
	assert_status 6
	assert_equal "$(find boot private -mindepth 1)" ''
}

@test "a store is private also below a folder whose default ACL opens new folders" {
	mkdir data
	# The entries give the owner, the group and all others every right.
	python3 -c 'import os, struct
entries = [struct.pack("<HHi", tag, 7, -1) for tag in (0x01, 0x04, 0x20)]
os.setxattr("data", "system.posix_acl_default", struct.pack("<I", 2) + b"".join(entries))'
	store claim "$PWD/data/images/disks/a" "$PWD/data/images/data" 1 sums
	assert_equal "$(stat -c %a data/images data/images/disks/a | xargs)" '700 700'
}

@test "pruning takes what is old, follows no link, and spares a host that is held" {
	mkdir -p sets/old sets/new elsewhere lease
	touch elsewhere/theirs
	ln -s ../elsewhere sets/link
	touch -d '2 hours ago' sets/old
	echo 'a campaign' >lease/owner
	run store prune lease 60 sets
	assert_status 5
	assert_output_has 'a campaign'

	rm -r lease
	store prune lease 60 sets missing
	assert_equal "$(echo sets/*)" 'sets/link sets/new'
	store prune lease -1 sets
	assert_equal "$(echo sets/* elsewhere/*)" 'sets/link elsewhere/theirs'
}

@test "a released campaign resumes on the host's own system, though its host file names none" {
	declare_host h
	cp -r "$PROJECT/tests/fixtures/results-2" results
	sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' results/results.sqlite <results/results.sql
	sqlite3 results/results.sqlite "UPDATE campaign SET target = 'host', rounds = rounds + 1,
		host_file = '$PWD/lab/hosts/h.yaml'; DELETE FROM machines"
	echo 'image: debian12-pg15' >>results/matrix.yaml
	run labrun resume results
	assert_status 3
	assert_output_has "a host's own system is measured as it is"
	assert_output_has 'cannot reach h'
}
