#!/usr/bin/env bats
# The tools that judge everything else must be able to say no.

load ../helpers

# Runs tests/run on a unit suite that prints the given lines and exits with the given code.
run_unit_suite() {
	local exit_code=$1
	shift
	printf '%s\n' "$@" >tap
	printf '#!/bin/sh\ncat "%s"\nexit %d\n' "$PWD/tap" "$exit_code" >unit-tests
	chmod +x unit-tests
	run "$PROJECT/tests/run" . unit
}

@test "tests/run counts passes and skips" {
	run_unit_suite 0 1..2 "ok 1 a" "ok 2 b # SKIP a reason"
	assert_status 0
	assert_equal "${lines[-1]}" "1 passed, 0 failed, 1 skipped"
}

@test "tests/run counts a test that never ran as failed" {
	run_unit_suite 0 1..4 "ok 1 a" "not ok 2 b"
	assert_status 1
	assert_equal "${lines[-1]}" "1 passed, 3 failed, 0 skipped"
}

@test "tests/run fails a suite that crashes after its last test, or has none" {
	run_unit_suite 134 1..1 "ok 1 a"
	assert_status 1
	run_unit_suite 0 1..0
	assert_status 1
}

@test "tests/run fails a test that hides what a sanitizer found" {
	mkdir sanitized
	cat >faulty.c <<-'END'
		#include <stdlib.h>
		int main(int count, char **words)
		{
			char *volatile block = malloc(1);
			volatile int large = 0x7fffffff;
			switch (*words[1]) {
			case 'o': block[count] = 0; break;
			case 'u': large += count; break;
			case 'l': for (int i = 0; i < 9; i++) block = malloc(1); break;
			}
			free(block);
			return 1;
		}
	END
	# shellcheck disable=SC2016 # make expands these
	make -s -C "$PROJECT" faulty HERE="$PWD" --eval='faulty:
		$(CC) $(SANITIZED_CFLAGS) $(SANITIZED_LDFLAGS) -o "$(HERE)/faulty" "$(HERE)/faulty.c"'

	for fault in none= overrun=heap-buffer-overflow 'undefined=integer overflow' 'leak=Direct leak'; do
		printf '#!/bin/sh\n"%s" %s 2>/dev/null\necho 1..1\necho ok 1 a\n' "$PWD/faulty" "${fault%=*}" \
			>sanitized/unit-tests
		chmod +x sanitized/unit-tests
		run "$PROJECT/tests/run" . sanitized/unit
		assert_output_has "${fault#*=}"
		if [ "$fault" = none= ]; then assert_status 0; else assert_status 1; fi
	done
}

@test "check-layers allows only includes from earlier layers" {
	mkdir -p runner/config
	printf '#include "%s"\n' base/lab.h yaml/node.h plan/plan.h cli/cli.h >runner/config/a.c
	run "$PROJECT/tests/check-layers" runner
	assert_status 1
	assert_equal "$output" "runner/config/a.c:3: config/ may not include plan/plan.h
runner/config/a.c:4: config/ may not include cli/cli.h"
}
