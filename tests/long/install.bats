#!/usr/bin/env bats
# Both ways to install, on a Debian 12 that has nothing else. The package comes first, so that no
# other test's packages can hide a dependency that it lacks.

load ../helpers
load ../bare-tree

setup_file() {
	make_tree bookworm
}

@test "apt installs the package with all that an ordinary user needs, and removes it" {
	mkdir build
	cp "$(command -v labrun)" build
	cp "$(MAKEFLAGS='' make -s -C "$PROJECT" deb BUILD="$PWD/build" OBJECTS=)" "$TREE/tmp/labrun.deb"
	as_root 'apt-get -qq update; apt-get -qq install --no-install-recommends /tmp/labrun.deb' >apt.log
	assert_equal "$(as_root 'dpkg --verify labrun')" ""
	as_user 'labrun doctor'
	assert_smoke_works

	as_root 'dpkg --purge labrun'
	assert_equal "$(find "$TREE/usr" -name '*labrun*')" ""
}

@test "an install from a clone outlives the clone" {
	as_root 'apt-get -qq update; apt-get -qq install --no-install-recommends git make' >apt.log
	clone_project
	# shellcheck disable=SC2016 # the tree's shell expands this
	as_user 'make -C labrun deb; dpkg-deb --contents labrun/build/*.deb >contents
		make -C labrun install PREFIX=$HOME/.local
		sudo ln -s $HOME/.local/bin/labrun /usr/local/bin
		rm -rf labrun; sudo rm -rf /srv/labrun.git' >make.log
	grep -E '^-rwxr-xr-x root/root .* \./usr/bin/labrun$' "$TREE/home/tester/contents"
	assert_smoke_works
}

@test "set-up leaves no service of the long tests' packages enabled" {
	cp "$PROJECT/runner/setup.sh" "$TREE/tmp"
	run as_user '/tmp/setup.sh long'
	assert_status 0
	assert_output_lacks "still enabled"
	[ -e "$TREE/lib/systemd/system/slurmd.service" ]
	run find "$TREE"/etc/systemd/system "$TREE"/etc/rc?.d -regextype posix-extended -type l \
		-regex '.*/(S[0-9]+|.*\.wants/)(slurm|munge|libvirt|virtlo|ipmi|openipmi)[^/]*'
	assert_equal "$output" ""
}
