#!/usr/bin/env bats
# labrun itself, cross-compiled for arm64 and run under QEMU's emulator of programs.
# ARM64_SYSROOT may name a folder in which Debian's libraries for arm64 stay for the next run.

load ../helpers
load ../images

# This unit test has the kernel start a program for arm64, so it needs a VM.
SLICER_TEST=/slices/let_no_server_work_while_its_clock_stands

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
	run env -C "$PROJECT" "$PWD/unit-tests" -s "$SLICER_TEST"
	assert_status 0
}

@test "in an arm64 VM, the slicer works, and the CPU has its name" {
	mkdir -p tests/{bin,lib}
	aarch64-linux-gnu-strip -o tests/bin/unit-tests "$ARM64_BUILD/unit-tests"
	mkdir libraries
	find "$SYSROOT"/{,usr/}lib/aarch64-linux-gnu/ -maxdepth 1 -name '*.so*' -exec ln -sft libraries {} +
	sh "$PROJECT/runner/host/carry-libraries.sh" "$PWD/tests" "$PWD/libraries" ld-linux-aarch64.so.1 /root/tests
	cp "$PROJECT/runner/probe/read-facts.sh" tests
	tiny_matrix m.yaml <<<$'image: debian13-arm64\nvm: {memory: 1GB}\nfactors: {code: {a: {}}}'

	# The archive must not come until the shell has read its last line.
	send() {
		echo 'cd /root && echo ready && tar -x && sh tests/read-facts.sh "" && tests/bin/unit-tests' \
			"-p $SLICER_TEST && echo passed; exit"
		await 200 grep -qx ready log && tar -c tests
	}
	touch log
	send | labrun shell a --matrix m.yaml >>log || true
	run cat log
	assert_output_has $'\npassed'
	assert_output_has 'core name: Neoverse-N1'
	assert_output_has "ok 1 $SLICER_TEST"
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
