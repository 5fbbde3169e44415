# What the tests on a rehearsal host share. A file has one host, named "rig", for all its tests.
# shellcheck disable=SC2016,SC2154 # $ for make; bats's `run` sets stderr

# start_rig FIRMWARE: starts the host, from a file's setup_file. Its host file gets the `system` in
# RIG_SYSTEM, or else `own`.
start_rig() {
	cd "$BATS_FILE_TMPDIR" || return
	export RIG=$BATS_FILE_TMPDIR/state/labrun/rehearsal/rig
	XDG_STATE_HOME=$PWD/state REHEARSAL_FIRMWARE=$1 "$PROJECT/lab/rehearsal-host" start rig
	set_host_key system "${RIG_SYSTEM:-own}"
	on_rig systemctl is-system-running --wait
}

stop_rig() {
	XDG_STATE_HOME=$BATS_FILE_TMPDIR/state "$PROJECT/lab/rehearsal-host" stop rig
}

setup() {
	isolate
	cp -R "$BATS_FILE_TMPDIR/lab" .
	fingerprint >before
}

teardown() {
	end_campaign
	labrun host restore rig
}

# An image admits only the key of its campaign.
on_rig() {
	local key keys=()
	for key in "${XDG_STATE_HOME-}"/labrun/hosts/*/*.key; do
		[ ! -e "$key" ] || keys+=(-i "$key")
	done
	"$RIG/ssh" -o LogLevel=ERROR "${keys[@]}" "$@"
}

boot_id() {
	on_rig cat /proc/sys/kernel/random/boot_id
}

# set_host_key KEY VALUE: replaces that key of the host file, with all that is indented below it.
set_host_key() {
	sed -i "/^$1:/,/^[^ ]/{/^$1:/d; /^ /d}" lab/hosts/rig.yaml
	echo "$1: $2" >>lab/hosts/rig.yaml
}

# Prints everything on the host that a campaign must leave as it was.
fingerprint() {
	on_rig sh <<-'END'
		cat /proc/cmdline /proc/sys/vm/swappiness /sys/kernel/mm/hugepages/*/nr_hugepages
		cat /sys/kernel/kexec_loaded
		find /boot /etc/default/grub /etc/grub.d -type f | sort | xargs sha256sum
		cksum /sys/firmware/efi/efivars/LoaderEntry[DO]* 2>/dev/null
		find /boot /lib/modules /opt -maxdepth 1 | sort
		find /run /tmp /var/lib /var/cache/labrun /etc -maxdepth 3 -name 'labrun*' \
			! -name labrun-sets ! -name labrun-images ! -path /var/cache/labrun 2>/dev/null | sort
		pgrep postgres || true
	END
}

assert_restored() {
	fingerprint | diff before -
}

# assert_refused EXIT_CODE TEXT [ARGUMENT...]: a campaign is refused, before any change.
assert_refused() {
	local boot
	boot=$(boot_id)
	run --separate-stderr labrun --host rig --out out "${@:3}"
	assert_status "$1"
	assert_stderr_has "$2"
	assert_equal "$(boot_id)" "$boot"
	[ ! -e out ]
	assert_restored
}

# Starts a campaign whose trials last until the test ends them.
start_endless_campaign() {
	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
	start_campaign --host rig --matrix m.yaml --out out --duration 1h "$@"
	await_measurement 1
}

await_measurement() {
	await 900 grep -q "trial $1 of .*: measuring" log || { cat log && false; }
}

# install_on_rig PACKAGE...: the controller's own Debian is the host's. Other packages that these
# depend on are not installed.
install_on_rig() {
	mkdir debs
	env --chdir=debs apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
	tar --create debs | on_rig 'tar --extract && dpkg --install --force-depends debs/* && rm -r debs'
	rm -r debs
}
