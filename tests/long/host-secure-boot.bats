#!/usr/bin/env bats
# A server that is like one with RHEL: Secure Boot through shim and GRUB, dracut, SELinux, and none
# of Debian's libraries.
# shellcheck disable=SC2016,SC2154 # $ for other shells; the helpers set stderr

load ../helpers
load ../hosts
load ../images

setup_file() {
	REHEARSAL_KIND=secure start_rig uefi
}

teardown_file() {
	stop_rig
}

teardown() {
	end_campaign
	labrun host restore rig --force
	[ -z "${cleanup-}" ] || on_rig "$cleanup"
}

# host_script NAME ARGUMENT...: runs one of labrun's scripts on the host.
host_script() {
	local arguments=("${@:2}")
	on_rig sh -s -- "${arguments[@]@Q}" <"$PROJECT/runner/host/$1.sh"
}

has_rebooted_since() {
	local now
	now=$(boot_id) && [ "$now" != "$1" ]
}

@test "Debian's kernel is refused, before any reboot, where shim lacks Debian's key" {
	run labrun host check rig
	assert_status 0
	assert_output_has "only signed kernels, such as Debian's"

	local lists='/sys/firmware/efi/mok-variables/MokListRT /sys/firmware/efi/efivars/MokListRT-*'
	cleanup="umount $lists"
	on_rig "for list in $lists; do mount --bind /dev/null \$list; done"
	run labrun host check rig
	assert_output_has "only signed kernels, but not Debian's"
	tiny_matrix m.yaml <<<'factors: {kernel: {cloud: {kernel: linux-image-cloud-amd64}}}'
	assert_refused 3 'no key that the host trusts has signed it' --matrix m.yaml
}

@test "an entry whose kernel shim refuses ends in the normal boot, and not at GRUB's menu" {
	local lease=/var/lib/labrun-lease boot
	boot=$(boot_id)
	host_script lease $lease take token 'a test'
	host_script lease $lease record token path /boot/labrun
	host_script lease $lease record token grub /boot/grub
	on_rig 'mkdir /boot/labrun && cp /boot/vmlinuz-* /boot/labrun/changed &&
		printf x | dd of=/boot/labrun/changed bs=1 seek=100000 conv=notrunc'
	host_script grub arm /boot/grub /boot/labrun/changed "$(on_rig 'echo /boot/initrd.img-*')" ro
	on_rig systemctl reboot || true
	await 400 has_rebooted_since "$boot"
	grep -aq 'GRUB could not load the test kernel' "$RIG/console.log"
	labrun host restore rig --force
	assert_restored
}

@test "on a host like RHEL, a kernel starts no relabelling, and a build runs with no ICU" {
	cleanup='mv /root/libicu* /usr/lib/x86_64-linux-gnu; sed -i s/^ID=.*/ID=debian/ /usr/lib/os-release
		rm -f /.autorelabel /usr/local/sbin/selinuxenabled /etc/systemd/system/*.wants/mark.service'
	# The unit does as RHEL's does, but for the normal boot, in which SELinux is only feigned.
	on_rig sh -e <<-'END'
		mv /usr/lib/x86_64-linux-gnu/libicu* /root
		sed -i 's/^ID=.*/ID=rhel/' /usr/lib/os-release
		ln -s /bin/true /usr/local/sbin/selinuxenabled
		cat >/etc/systemd/system/mark.service <<'UNIT'
		[Unit]
		ConditionKernelCommandLine=labrun.trial
		Before=ssh.service
		[Service]
		Type=oneshot
		ExecStart=/bin/sh -c 'grep -q selinux /sys/kernel/security/lsm || touch /.autorelabel'
		UNIT
		ln -s ../mark.service /etc/systemd/system/multi-user.target.wants
	END
	make_stand_in_source
	tiny_matrix m.yaml <<-'END'
		factors: {code: {both: {kernel: linux-image-cloud-amd64, build: {source: ./source}}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json --retries 0
	assert_status 0
	assert_json '.trials[0] | (.observed.kernel | endswith("cloud-amd64"))
		and (.observed.cmdline | contains("security=selinux"))
		and any(.checks[]; .subject == "server sha256" and .passed)'
	on_rig '[ ! -e /.autorelabel ]'
	assert_restored
}
