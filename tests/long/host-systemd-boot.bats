#!/usr/bin/env bats
# A server that its owner has hardened and tuned: systemd-boot, dracut and a root on LVM, with a
# static address on a VLAN, behind a jump host.
# shellcheck disable=SC2016,SC2154 # $ for the host's shell; the helpers set stderr

load ../helpers
load ../hosts

setup_file() {
	REHEARSAL_KIND=lvm start_rig uefi
}

teardown_file() {
	stop_rig
}

teardown() {
	end_campaign
	labrun host restore rig
	[ -z "${cleanup-}" ] || on_rig "$cleanup"
}

# assert_lacks NAMES: host check finds exactly those lacks, and leaves nothing on the host.
assert_lacks() {
	run --separate-stderr labrun host check rig --format json
	assert_status 3
	assert_json "[.checks[] | select(.status == \"lacking\").name] | sort == $1"
	assert_restored
}

configure_sshd() {
	on_rig 'cat >/etc/ssh/sshd_config.d/hardened.conf && systemctl reload ssh' <<<"$1"
	await 60 on_rig true
}

@test "host check finds each way in which sshd can forbid forwarding" {
	cleanup='sed -i "s/^restrict //" .ssh/authorized_keys
		rm -f /etc/ssh/sshd_config.d/hardened.conf; systemctl reload ssh'
	run labrun host check rig
	assert_status 0
	assert_output_has 'systemd-boot under UEFI'
	assert_output_has 'sshd forwards Unix sockets'

	configure_sshd 'AllowTcpForwarding no'
	assert_lacks '["forwarding"]'
	configure_sshd 'DisableForwarding yes'
	assert_refused 3 'sshd does not forward'

	# The settings that the hint names are enough.
	configure_sshd $'AllowTcpForwarding local\nAllowStreamLocalForwarding local'
	labrun host check rig
	on_rig 'sed -i "s/^ssh/restrict &/" .ssh/authorized_keys'
	assert_lacks '["forwarding"]'
}

@test "an unknown jump host is refused at once, though a terminal could be asked about it" {
	sed 's/known_hosts/no_hosts/' "$RIG/ssh_config" >ssh_config
	sed "s|$RIG/ssh_config|$PWD/ssh_config|" lab/hosts/rig.yaml >lab/hosts/stranger.yaml
	run script --quiet --return --command 'labrun host check stranger' /dev/null </dev/null
	assert_status 3
	assert_output_has "check the host's key"
}

@test "host check finds what the first reboot would break" {
	cleanup='umount /mnt; rm -f /etc/crypttab /system-update /root/data.ext4 /boot/efi/filler
		rm -rf /etc/postgresql/15/theirs /etc/ssh/sshd_config.d/hardened.conf
		systemctl enable ssh; systemctl reload ssh'
	on_rig sh -e <<-'END'
		mkfs.ext4 -q /root/data.ext4 16M
		mount /root/data.ext4 /mnt
		echo 'vault /dev/vdz none luks' >/etc/crypttab
		ln -s /var/cache /system-update
		mkdir -p /etc/postgresql/15/theirs
		echo auto >/etc/postgresql/15/theirs/start.conf
		systemctl disable ssh
		fallocate -l "$(($(df --output=avail /boot/efi | tail -n 1) - 4096))K" /boot/efi/filler
	END
	configure_sshd 'MaxSessions 2'
	set_host_key datadir /mnt/labrun
	run --separate-stderr labrun host check rig --format json
	assert_status 3
	assert_json '[.checks[] | select(.status == "lacking").name] | sort == ["boot'\''s room",
		"data'\''s disk", "encryption", "next boot", "other PostgreSQL", "sessions", "sshd"]'
}

@test "1 GB pages and THP are proven in spite of the host's own tuning and its limit on logins" {
	cleanup='rm /etc/sysctl.d/pool.conf /etc/systemd/system/multi-user.target.wants/owner.service
		sysctl vm.nr_hugepages=0'
	# The rules are those of `ufw limit ssh`. They spare the normal boot, where this test logs in.
	on_rig sh -e <<-'END'
		echo 'vm.nr_hugepages = 64' >/etc/sysctl.d/pool.conf
		sysctl vm.nr_hugepages=64
		cat >/usr/local/sbin/owner <<'SCRIPT'
		new='INPUT -p tcp --dport 22 -m conntrack --ctstate NEW -m recent'
		iptables -A $new --set
		iptables -A $new --update --seconds 30 --hitcount 6 -j REJECT
		cat /proc/sys/vm/nr_hugepages >/run/pool-after-sysctl
		echo never >/sys/kernel/mm/transparent_hugepage/enabled
		echo 10 >/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages
		sleep 20
		SCRIPT
		cat >/etc/systemd/system/owner.service <<'UNIT'
		[Unit]
		ConditionKernelCommandLine=labrun.trial
		Before=ssh.service
		[Service]
		Type=oneshot
		ExecStart=/bin/sh -e /usr/local/sbin/owner
		UNIT
		ln -s ../owner.service /etc/systemd/system/multi-user.target.wants
	END
	fingerprint >before
	cat >m.yaml <<-'END'
		rounds: 1
		workloads:
		  read:
		    {scale: 1, clients: 2, warmup: 0s, duration: 1s,
		     before: 'grep -x 1 /run/pool-after-sysctl && grep src= /proc/net/xt_recent/DEFAULT'}
		factors:
		  pages:
		    1g:
		      append: default_hugepagesz=1G hugepages=1 transparent_hugepage=always
		      postgres: {huge_pages: on}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json --retries 0
	assert_status 0
	assert_json '.trials[0].observed | .page_size_kb == 1048576 and .thp == "always"'
	assert_stderr_has 'transparent_hugepage/enabled to never, and labrun has set it back'
	[[ $stderr != *power-cycling* ]]
	assert_restored
}

@test "after a panic, systemd-boot starts the normal entry, though labrun's sorts first" {
	tiny_matrix m.yaml <<<'factors: {boot: {panics: {append: initcall_blacklist=populate_rootfs}}}'
	run --separate-stderr labrun --host rig --matrix m.yaml --retries 0 --out out --format json
	assert_status 1
	assert_json '.trials[0].reason | test("its normal boot")'
	[[ $stderr != *power-cycling* ]]
	assert_restored
}
