#!/usr/bin/env bats
# Campaigns in the image, on a rehearsal host that has no PostgreSQL.
# shellcheck disable=SC2016,SC2154 # $ and ` as text; the helpers set stderr

load ../helpers
load ../hosts
load ../images

setup_file() {
	REHEARSAL_POSTGRES=no RIG_SYSTEM=image start_rig bios
}

teardown_file() {
	stop_rig
}

firmware_starts() {
	grep -ac 'GNU GRUB' "$RIG/console.log"
}

@test "the default matrix runs from the image, at one boot for each trial" {
	set_host_key boot_timeout 10min
	local starts
	starts=$(firmware_starts)
	run --separate-stderr labrun --host rig --quick --rounds 1 --out out --format json
	assert_status 0
	local lock=out/images/debian12-pg15.lock
	assert_json ".target == \"host\" and (.trials | length == 6 and all(.status == \"ok\"
		and .observed.image_sha256 == $(jq .image_sha256 $lock)
		and any(.checks[]; .subject == \"image sha256\" and .passed)))"
	assert_json '[.trials[].observed.page_size_kb] | sort == [4, 4, 2048, 2048, 1048576, 1048576]'
	assert_json 'all(.trials[].observed.cmdline; contains("console=ttyS0") and (contains("root=") | not))'
	# Besides the trials, one boot tries the entry, one loads the data, and one restores the host.
	assert_equal $(($(firmware_starts) - starts)) 9
	assert_restored
	run ! on_rig 'ls -d /usr/lib/postgresql/*/bin/postgres'

	assert_json '[.vm_lock.packages[] | select(.name | test("-cloud-") | not)] - .packages == []' $lock
	assert_json '[.packages[].name] | contains(["linux-image-amd64", "firmware-bnx2x"])' $lock
}

@test "clean prunes the images and data sets that no campaign has used for 30 days" {
	on_rig 'cd /var/cache/labrun && mkdir -p labrun-images/disks/old labrun-images/disks/new \
		labrun-sets/old && touch -d "31 days ago" labrun-images/disks/old labrun-sets/old'
	labrun clean --host rig
	assert_equal "$(on_rig 'find /var/cache/labrun -name old -o -name new')" \
		/var/cache/labrun/labrun-images/disks/new
}

@test "two images are the levels of a factor, one runs a build, and they share the baseline's pgbench" {
	set_host_key boot_timeout 10min
	set_host_key boot kexec
	echo '{suite: bookworm, postgres: 15, packages: [pgbouncer]}' >pooling.yaml
	make_stand_in_source
	tiny_matrix m.yaml <<-'END'
		factors: {system: {plain: {}, other: {image: ./pooling.yaml, build: {source: ./source}}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json ".trials | map({(.variant): .observed.image_sha256}) | add | .plain != .other and
		. == {plain: $(jq .image_sha256 out/images/debian12-pg15.lock),
		      other: $(jq .image_sha256 out/images/pooling.lock)}"
	assert_json '.tested.cmdline[-1] | startswith("kept from the host\u0027s own: norandmaps ")'
	assert_json 'any(.trials[].checks[]; .subject == "server sha256" and .passed)'
	assert_equal "$(grep -l '^\$ env .* /opt/labrun/client/pgbench ' out/trials/*/pgbench-1.log | wc -l)" 2
	assert_restored

	# The controller remembers the host, and so cleans it without being told to.
	run --separate-stderr env XDG_CACHE_HOME="$PWD/cache" labrun clean --all --format json
	assert_json '.hosts | length == 1 and .[0].host == "rig" and .[0].freed_bytes > 200e6'
	assert_equal "$(on_rig 'find /var/cache/labrun -type f')" ''
}

@test "variants with and without a pooler take turns in one boot, for a user with sudo" {
	install_on_rig sudo
	on_rig sh -e <<-'END'
		useradd --create-home --password '*' dba
		sed 's/^/restrict /' /root/.ssh/authorized_keys >/home/dba/keys
		echo 'dba ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/dba
		# As with a directory service, no file of sshd's holds this user's key.
		printf '%s\n' 'AuthorizedKeysCommand /usr/bin/cat /home/%u/keys' \
			'AuthorizedKeysCommandUser root' 'Match User dba' 'DisableForwarding yes' \
			>>/etc/ssh/sshd_config
		systemctl reload ssh
	END
	set_host_key ssh dba@127.0.0.1
	set_host_key boot_timeout 10min
	set_host_key boot kexec
	tiny_matrix m.yaml <<<'factors: {route: {direct: {}, pooled: {pooler: pgbouncer}}}'
	run --separate-stderr labrun --host rig --matrix m.yaml --slice 300ms --out out --format json
	assert_status 0
	assert_json '.slice_ms == 300 and ([.trials[].boot_id] | length == 2 and .[0] == .[1])'
	assert_restored
}

@test "a PostgreSQL that the image lacks is refused before any reboot" {
	tiny_matrix m.yaml <<<'factors: {version: {own: {bindir: /usr/pgsql-17/bin}}}'
	assert_refused 2 'set `system: own` in the host file' --matrix m.yaml
}
