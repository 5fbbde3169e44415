#!/usr/bin/env bats
# What labrun brings to a host: packages, kernels and builds. With UEFI, kexec, sudo and Redfish.
# shellcheck disable=SC2154 # the helpers set campaign

load ../helpers
load ../hosts
load ../images

setup_file() {
	start_rig uefi
}

teardown_file() {
	stop_rig
}

teardown() {
	end_campaign
	labrun host restore rig
	[ -z "${redfish-}" ] || kill "$redfish"
}

@test "a user with sudo gets PostgreSQL installed with no route out, and boots through kexec" {
	install_on_rig sudo
	on_rig sh -e <<-'END'
		dpkg --purge postgresql-15 postgresql-client-15 postgresql-common postgresql-client-common
		userdel postgres
		useradd --create-home --password '*' dba
		install -D -o dba /root/.ssh/authorized_keys /home/dba/.ssh/authorized_keys
	END
	fingerprint >before
	set_host_key ssh dba@127.0.0.1
	set_host_key boot kexec
	assert_refused 3 'passwordless sudo'

	on_rig 'echo "dba ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/dba'
	tiny_matrix m.yaml <<-'END'
		factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}, 4k: {}}}
	END
	local firmware_starts
	firmware_starts=$(grep -ac 'BdsDxe: starting' "$RIG/console.log")
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_stderr_has 'packages from here'
	assert_json '[.trials[].observed.page_size_kb] | sort == [4, 2048]'
	# Only the boot that gave it back went through the firmware.
	assert_equal "$(grep -ac 'BdsDxe: starting' "$RIG/console.log")" $((firmware_starts + 1))
	assert_equal "$(on_rig pg_lsclusters --no-header)" ''
	assert_restored
}

@test "a test kernel is booted once through GRUB under UEFI, and never installed" {
	tiny_matrix m.yaml <<-'END'
		factors: {kernel: {own: {}, backport: {kernel: linux-image-cloud-amd64/bookworm-backports}}}
	END
	run --separate-stderr labrun --host rig --matrix m.yaml --out out --format json
	assert_status 0
	assert_json '.trials | map({(.variant): .observed.kernel}) | add
		| (.own | startswith("6.1.")) and (.backport | startswith("6.12."))'
	[[ $(on_rig uname -r) == 6.1.* ]]
	assert_restored
}

@test "a build is compiled before the first trial, and proven in it" {
	fetch_postgres_source
	tiny_matrix m.yaml <<-END
		factors: {code: {built: {build: {source: $TARBALL, cflags: -O0}}, packaged: {}}}
	END
	set_host_key boot kexec
	run --separate-stderr labrun --host rig --matrix m.yaml --out out
	assert_status 0
	assert_equal "$(sqlite3 out/*.sqlite "SELECT observed FROM checks WHERE subject = 'server sha256'")" \
		"$(jq --raw-output .builds.built.server_sha256 out/builds.json)"
	assert_equal "$(grep -l '^\$ env .* /opt/labrun/client/pgbench ' out/trials/*/pgbench-1.log | wc -l)" 2
	assert_restored
}

@test "after kill -9, restore switches a dead host on over Redfish" {
	"$PROJECT/tests/redfish-server" --password-file "$RIG/bmc-password" --power "$RIG/power" \
		--uuid "$(sed -n 's/^uuid=//p' "$RIG/settings")" >requests 3>&- &
	redfish=$!
	await 30 test -s requests
	local secret="password_file: '$RIG/bmc-password'"
	set_host_key power "{redfish: '$(head -n 1 requests)', user: labrun, verify_tls: false, $secret}"
	set_host_key console "{command: tail -f $RIG/console.log}"
	set_host_key boot kexec
	set_host_key boot_timeout 90s
	start_endless_campaign
	kill -KILL "$campaign"
	await_campaign
	"$RIG/power" off

	run labrun host restore rig
	assert_status 0
	assert_output_has 'power-cycling it through Redfish'
	assert_restored
}
