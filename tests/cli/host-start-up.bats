#!/usr/bin/env bats
# The scripts that deal with a host's loader, firmware and start-up, on folders of the test's own.

load ../helpers
load ../images

host_script() {
	sh "$PROJECT/runner/host/$1.sh" "${@:2}"
}

# put FILE TEXT
put() {
	mkdir -p "$(dirname "$1")"
	echo "$2" >"$1"
}

utf16() {
	printf '\7\0\0\0'
	printf '%s\0' "$1" | iconv -t UTF-16LE
}

# arm KERNEL: records the changes as a campaign does, and arms an entry.
arm() {
	local change
	for change in 'efi-variable default' 'path esp/labrun-once' \
		'path esp/loader/entries/labrun.conf' 'efi-variable one-shot'; do
		host_script lease "$PWD/lease" record t "${change% *}" "$PWD/${change#* }"
	done
	host_script systemd-boot arm "$PWD/esp" "$PWD/$1" "$PWD/initramfs" 'ro a="b c"' \
		"$PWD/one-shot" "$PWD/default" debian.conf
}

@test "systemd-boot gets an entry that cannot become the default, and loses it again" {
	put esp/loader/entries/debian.conf theirs
	put esp/vmlinuz own
	put kernel first
	put initramfs files
	utf16 '@saved' | tee before >default
	host_script lease "$PWD/lease" take t owner

	arm kernel
	cmp one-shot <(utf16 labrun.conf)
	cmp default <(utf16 debian.conf)
	grep -qxF 'options ro a="b c"' esp/loader/entries/labrun.conf
	put kernel second
	arm kernel
	cmp kernel "esp$(sed -n 's/^linux //p' esp/loader/entries/labrun.conf)"
	arm esp/vmlinuz
	grep -qx 'linux /vmlinuz' esp/loader/entries/labrun.conf

	host_script undo "$PWD/lease" ''
	host_script undo "$PWD/lease" ''
	cmp before default
	[ ! -e one-shot ]
	assert_equal "$(find esp -type f | sort | xargs)" 'esp/loader/entries/debian.conf esp/vmlinuz'
}

@test "a kernel that does not fit beside systemd-boot arms nothing" {
	mkdir -p esp/loader/entries
	touch initramfs
	truncate --size=8T kernel
	host_script lease "$PWD/lease" take t owner
	run arm kernel
	assert_status 73
	assert_output_has "MB in $PWD/esp, which has"
	[ ! -e one-shot ]
}

@test "pools and modes that the host's start-up changed are set back, node by node" {
	local pool=hugepages/hugepages-2048kB/nr_hugepages
	put "mm/$pool" 64
	put "nodes/node0/$pool" 32
	put "nodes/node1/$pool" 32
	put "nodes/node10/$pool" 0
	put mm/enabled 'always madvise [never]'
	put mm/shmem_enabled 'always [advise] never'
	run host_script reassert nodes "mm/$pool" 7 mm/enabled always mm/shmem_enabled advise mm/absent 1
	assert_status 0
	assert_equal "$output" "changed=mm/$pool to 64"$'\nchanged=mm/enabled to never'
	assert_equal "$(cat "mm/$pool" mm/enabled mm/shmem_enabled | xargs)" '7 always always [advise] never'
	[ ! -e mm/absent ]

	host_script reassert nodes "mm/$pool" 1:3,10:5
	assert_equal "$(cat nodes/node{0,1,10}/"$pool" "mm/$pool" | xargs)" '0 3 5 7'
}

@test "turbo that the firmware has turned off is not written again" {
	stand_in sleep </dev/null
	stand_in systemctl </dev/null
	# The switch holds 1, and refuses every write, even root's.
	mkdir -p cpu/intel_pstate
	ln -s /sys/class/net/lo/ifindex cpu/intel_pstate/no_turbo
	host_script settle cpu '' 0
	run host_script settle cpu '' 1
	assert_status 1
	assert_output_has 'did not take the value 0'
}
