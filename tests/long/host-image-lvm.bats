#!/usr/bin/env bats
# The image on a host that is unlike it: systemd-boot, dracut, a root on LVM, and a static address on
# a VLAN on a bond, behind a jump host. Its data is on XFS, on a thin volume, on a RAID 1 of NVMe disks.
# shellcheck disable=SC2154 # the helpers set stderr

load ../helpers
load ../hosts

setup_file() {
	REHEARSAL_KIND=lvm REHEARSAL_DISKS=2 RIG_SYSTEM=image start_rig uefi
	install_on_rig mdadm xfsprogs libinih1 liburcu8
	on_rig sh -e <<-'END'
		mdadm --create /dev/md0 --run --level=1 --raid-devices=2 --assume-clean /dev/nvme[01]n1
		vgcreate fast /dev/md0
		sed -i 's/# thin_check_executable = .*/thin_check_executable = ""/' /etc/lvm/lvm.conf
		lvcreate --thinpool pool --size 3G --monitor n --virtualsize 20G --name data fast
		mkfs.xfs -q -K /dev/fast/data
		mkdir -m 700 /fast
		echo '/dev/fast/data /fast xfs noatime,nofail 0 0' >>/etc/fstab
		mount /fast
	END
	set_host_key datadir /fast/labrun
}

teardown_file() {
	stop_rig
}

@test "the image takes over the host's volume and network, and arms the next boot itself" {
	set_host_key boot_timeout 12min
	run --separate-stderr labrun host check rig --format json
	assert_json '.checks | map({(.name): .detail}) | add
		| (.["image\u0027s disks"] | contains("/dev/mapper/rehearsal-root") and contains("/fast (xfs"))
		and (.data | test("has [23][.0-9]* GB free"))
		and .["image\u0027s network"] == "10.0.3.1/30 on lab"'

	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials[0].observed | .page_size_kb == 2048 and .image_sha256 != null'
	assert_restored
}

@test "an array that lacks a disk is refused" {
	on_rig mdadm /dev/md0 --fail /dev/nvme1n1
	assert_refused 3 '/fast is on a RAID array that lacks a disk'
}
