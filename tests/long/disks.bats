#!/usr/bin/env bats
# Whole disks: the bootable one built twice, booted by both firmwares, and then adopted.

load ../helpers

RECIPE=$PROJECT/images/debian12-pg15.yaml
OVMF=/usr/share/OVMF

teardown() {
	[ -z "${qemu-}" ] || { kill "$qemu" && wait "$qemu"; } || true
	end_campaign
}

export_with_key() {
	ssh-keygen -q -t ed25519 -N '' -f key
	labrun image build "$RECIPE" --bootable --ssh-key key.pub --out 'my disks?' --format json >built
	disk=$(jq --raw-output .image built)
}

on_server() {
	ssh -F /dev/null -i key -p "$port" -o BatchMode=yes -o ConnectTimeout=20 -o LogLevel=error \
		-o IdentityAgent=none -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking=accept-new \
		-o KexAlgorithms=curve25519-sha256 root@127.0.0.1 "$@"
}

# boot_server QEMU_OPTION...: on a larger disk, with devices that are not virtio.
boot_server() {
	export_with_key
	truncate --size=8G "$disk"
	qemu-system-x86_64 -nodefaults -display none -machine q35 -accel tcg -m 1G -smp 2 -no-reboot \
		-serial file:console -drive "if=none,id=disk,format=raw,cache=unsafe,file=$disk" \
		-nic user,model=e1000e,restrict=on,hostfwd=tcp:127.0.0.1:0-:22 "$@" 3>&- &
	qemu=$!
	await 600 grep -qs 'labrun login:' console || { tail -n 40 console && false; }
	port=$(ss -Hltnp | sed -n "s/.* 127.0.0.1:\([0-9]*\) .*pid=$qemu,.*/\1/p")
	await 120 on_server true
}

assert_sound_server() {
	run on_server sh -e <<-'END'
		echo "state $(systemctl is-system-running --wait)"
		systemctl --failed --no-legend
		echo "root $(($(findmnt -bno SIZE /) / 1000000000)) GB"
		echo "timers [$(systemctl list-timers --no-legend)]"
		echo "firmware $([ -d /sys/firmware/efi ] && echo uefi || echo bios)"
		ls /etc/ssh/ssh_host_ed25519_key /usr/lib/postgresql/15/bin/postgres
		test -s /etc/machine-id
		test -e /etc/resolv.conf
		mount /boot/efi
		sfdisk --verify "/dev/$(lsblk -ndo PKNAME "$(findmnt -no SOURCE /)")"
	END
	assert_status 0
	assert_output_has 'state running'
	assert_output_has 'root 8 GB'
	assert_output_has 'timers []'
	assert_output_has "firmware $1"
	assert_output_has 'No errors detected'
	grep -q 'GNU GRUB' console
}

# in_root DISK REQUEST: asks debugfs about the third partition.
in_root() {
	PATH=$PATH:/usr/sbin debugfs -R "$2" "$1?offset=$((66 * 1024 * 1024))" 2>/dev/null
}

@test "a bootable disk holds no key, and a user's key goes only into the copy" {
	export_with_key
	assert_json ".sha256 == \"$(sha256sum <"$disk" | cut -d ' ' -f 1)\"" built
	mv "$disk" mine.raw
	assert_equal "$(in_root mine.raw 'cat /root/.ssh/authorized_keys')" "$(cat key.pub)"

	run --separate-stderr labrun image build "$RECIPE" --bootable --format json
	assert_stderr_has 'nobody can log in'
	assert_json ".sha256 == $(jq .image_sha256 "$(jq --raw-output .lock built)")"
	local base
	base=$(jq --raw-output .image <<<"$output")
	assert_equal "$(in_root "$base" 'cat /root/.ssh/authorized_keys')" ''
	assert_equal "$(in_root "$base" 'cat /etc/machine-id')" ''
	run in_root "$base" 'ls /etc/ssh'
	assert_output_has sshd_config
	assert_output_lacks ssh_host
}

@test "it boots under BIOS from SATA, grows its root and makes its host keys" {
	boot_server -device ide-hd,drive=disk
	assert_sound_server bios
}

@test "it boots under UEFI from NVMe, grows its root and makes its host keys" {
	[ -d "$OVMF" ] || skip "the package ovmf is not installed"
	cp "$OVMF/OVMF_VARS_4M.fd" variables
	boot_server -device nvme,drive=disk,serial=1 \
		-drive "if=pflash,format=raw,readonly=on,file=$OVMF/OVMF_CODE_4M.fd" \
		-drive if=pflash,format=raw,file=variables
	assert_sound_server uefi
}

@test "a second build, under other conditions, has the same bytes" {
	labrun image build "$RECIPE" --bootable --out first
	umask 077
	TZ=Asia/Tokyo LANG=C.UTF-8 labrun image build "$RECIPE" --bootable --out second --rebuild \
		--locked first/debian12-pg15.bootable.lock.json
	cmp {first,second}/debian12-pg15.bootable.raw
}

@test "an adopted disk gains what it lacks and runs a campaign, and the original is unchanged" {
	labrun image build "$RECIPE" --bootable --out vendor
	local original=vendor/debian12-pg15.bootable.raw
	echo 'grep hello /etc/greeting && command -v numactl' >script.sh
	echo hello >greeting
	cat >adopted.yaml <<-END
		base: $original
		suite: bookworm
		postgres: 15
		packages: [numactl]
		files: {/etc/greeting: greeting}
		script: script.sh
	END
	tiny_matrix m.yaml <<-END
		image: adopted.yaml
		factors:
		  pages:
		    2m: {cmdline: hugetlb-2m, sysv_hugetlb: true,
		         postgres: {huge_pages: on, shared_memory_type: sysv}}
	END

	labrun image build adopted.yaml --format json >built
	assert_json '[.packages[].name] | index("numactl") and (index("libc6") | not)' \
		"$(jq --raw-output .lock built)"
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials | length == 1 and .[0].status == "ok" and .[0].measurements[0].tps > 0'
	assert_json '.trials[0].observed | .page_size_kb == 2048 and (.kernel | contains("cloud") | not)'
	cmp "$original" "$(labrun image build "$RECIPE" --bootable --format json | jq --raw-output .image)"
}

@test "an adopted disk keeps no secret, even in its free blocks, and its copies are private" {
	labrun image build "$RECIPE" --bootable --out vendor
	local original=vendor/debian12-pg15.bootable.raw name
	for name in key pgpass deleted kept; do echo "planted-$name" >$name; done
	{ in_root $original 'cat /etc/shadow' && echo 'alice:planted-hash:1::::::'; } >shadow
	PATH=$PATH:/usr/sbin debugfs -w -f - "$original?offset=$((66 * 1024 * 1024))" <<-'END'
		cd /etc
		rm shadow
		write shadow shadow
		write kept kept
		cd /etc/ssh
		write key ssh_host_ed25519_key
		cd /root
		write pgpass .pgpass
		write deleted deleted
		rm deleted
	END
	assert_equal "$(grep -aoE 'planted-[a-z]+' $original | sort -u | wc -l)" 5

	printf '%s\n' "base: $original" 'suite: bookworm' 'postgres: 15' >adopted.yaml
	labrun image build adopted.yaml --out copy
	# In the file itself, which could hold more than the disk shows.
	assert_equal "$(grep -aoE 'planted-[a-z]+' copy/adopted.qcow2 | sort -u)" planted-kept
	assert_equal "$(find copy -type f -perm /077)" ''
	local cached
	cached=$(labrun image build adopted.yaml --format json | jq --raw-output .image)
	assert_equal "$(stat -c %a "${cached%/*}")" 700
}
