#!/usr/bin/env bats
# labrun itself, cross-compiled for arm64 and run under QEMU's emulator of programs.
# ARM64_SYSROOT may name a folder in which Debian's libraries for arm64 stay for the next run.

load ../helpers
load ../images

# The packages are only unpacked, so this machine's dpkg and binfmt settings stay as they are.
make_sysroot() {
	local suite
	suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	mmdebstrap --quiet --mode=chrootless --skip=check/chrootless --variant=extract \
		--architectures=arm64 \
		--include="$("$PROJECT/runner/setup.sh" --list build | grep '^lib\|-dev$' | xargs)" \
		"$suite" "$SYSROOT" "$(debian_mirror)"
}

setup_file() {
	[ "$(uname -m)" = x86_64 ] || skip "\`make test\` covers this machine's own architecture"
	export SYSROOT=${ARM64_SYSROOT:-$BATS_FILE_TMPDIR/sysroot} ARM64_BUILD=$PROJECT/build/arm64
	[ -d "$SYSROOT" ] || make_sysroot
	find "$SYSROOT" -lname '/*' ! -lname "$SYSROOT/*" -printf '%l %p\n' | while read -r target link; do
		ln -sfn "$SYSROOT$target" "$link"
	done
	MAKEFLAGS='' PKG_CONFIG_SYSROOT_DIR=$SYSROOT \
		PKG_CONFIG_LIBDIR=$SYSROOT/usr/lib/aarch64-linux-gnu/pkgconfig:$SYSROOT/usr/share/pkgconfig \
		make -s -j"$(nproc)" -C "$PROJECT" BUILD="$ARM64_BUILD" CC=aarch64-linux-gnu-gcc \
		CFLAGS="-O2 -Werror --sysroot=$SYSROOT" all "$ARM64_BUILD/unit-tests"
}

# Some tests start their own program again by its argv[0], which thus has to lead through QEMU.
setup() {
	isolate
	for program in labrun unit-tests; do
		cat >"$program" <<-END
			#!/bin/sh
			exec qemu-aarch64 -cpu neoverse-n1 -L "$SYSROOT" -0 "\$0" "$ARM64_BUILD/$program" "\$@"
		END
		chmod +x "$program"
	done
}

@test "the unit tests pass on arm64" {
	# That one test has the kernel start a program for arm64.
	run env -C "$PROJECT" "$PWD/unit-tests" -s /slices/let_no_server_work_while_its_clock_stands
	assert_status 0
}

@test "arm64 and x86-64 make the same report of the same trials" {
	mkdir results
	sqlite3 results/results.sqlite <"$PROJECT/tests/fixtures/results-3/results.sql"
	for format in text csv; do
		assert_equal "$(./labrun report results --format $format)" "$(labrun report results --format $format)"
	done
	run ./labrun report results --format json
	assert_json '.factor_effects | length > 0'
}
