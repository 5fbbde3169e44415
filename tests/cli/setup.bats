#!/usr/bin/env bats
# Set-up on other distributions. With neither root nor sudo, nothing can be installed.

load ../helpers

# Runs setup.sh as an ordinary user whose PATH has only the basic programs, and those in bin/.
run_setup() {
	mkdir -p bin
	for program in awk fold grep sed sort tr xargs echo; do
		ln -sf "$(type -P "$program")" bin
	done
	printf '#!/bin/sh\necho 1000\n' >bin/id
	printf '#!/bin/sh\necho %s\n' "${MACHINE-x86_64}" >bin/uname
	chmod +x bin/{id,uname}
	run env PATH="$PWD/bin" "$PROJECT/runner/setup.sh" "$@"
}

# A real apt, with nothing installed, whose archive has only the given packages.
distribution_with() {
	mkdir -p bin archive etc/{apt.conf.d,preferences.d} lists/partial dpkg
	ln -s "$(command -v apt-get)" "$(command -v apt-cache)" "$(command -v dpkg-query)" bin
	printf 'Package: %s\nVersion: 1\nArchitecture: all\nFilename: none\nSize: 1\n\n' "$@" \
		>archive/Packages
	echo "deb [trusted=yes] copy:$PWD/archive ./" >etc/sources.list
	touch dpkg/status
	cat >apt.conf <<-END
		Dir::Etc "$PWD/etc";
		Dir::Cache "$PWD";
		Dir::State::Lists "$PWD/lists";
		Dir::State::status "$PWD/dpkg/status";
		APT::Sandbox::User "$(id -un)";
	END
	export APT_CONFIG=$PWD/apt.conf DPKG_ADMINDIR=$PWD/dpkg
	apt-get -qq update
}

@test "without apt, set-up lists what to install, and lets the build go on" {
	run_setup run
	assert_status 0
	assert_output_has "This distribution has no apt"
	assert_output_has libguestfs-dev
	assert_output_has mmdebstrap
}

@test "an apt that lacks the names gets the same list, and no call for root" {
	distribution_with libc6
	run_setup rehearsal
	assert_status 0
	assert_output_has "does not offer every package"
	assert_output_has "  cpio ipmitool openipmi ovmf"
}

@test "an apt that has some of the names is asked only for those" {
	distribution_with libc6 ovmf
	run_setup rehearsal
	assert_status 3
	assert_output_has $'\n  cpio ipmitool openipmi socat zstd\n'
	assert_equal "${lines[-1]}" "  apt-get install --no-install-recommends ovmf"
}

@test "an apt with no lists yet is not taken for another distribution's" {
	distribution_with unrelated
	run_setup rehearsal
	assert_status 3
	assert_output_lacks equivalents
	assert_output_has "install --no-install-recommends cpio ipmitool openipmi ovmf"
}

@test "each architecture gets its own emulator and firmware, and the other's only for \`cross\`" {
	for_machine() {
		MACHINE=$1 run_setup --list "${@:2}"
		grep -E 'qemu-(system|efi)|ovmf|-linux-gnu$' <<<"$output" | xargs
	}
	assert_equal "$(for_machine x86_64 run rehearsal)" 'ovmf qemu-system-x86'
	assert_equal "$(for_machine aarch64 run rehearsal)" 'qemu-efi-aarch64 qemu-system-arm'
	assert_equal "$(for_machine x86_64 cross)" 'gcc-aarch64-linux-gnu qemu-efi-aarch64 qemu-system-arm'
	assert_equal "$(for_machine aarch64 cross)" 'gcc-x86-64-linux-gnu ovmf qemu-system-x86'
}

@test "a build names every library that is missing, before it compiles" {
	run env MAKEFLAGS= PKG_CONFIG_LIBDIR="$PWD" make -s -C "$PROJECT" BUILD="$PWD/build"
	assert_status 2
	assert_output_has "cannot be built without: glib-2.0 >= 2.72, gio-2.0, libvirt, libguestfs"
	assert_output_lacks "No such file"
}
