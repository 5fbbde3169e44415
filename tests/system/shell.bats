#!/usr/bin/env bats
# `labrun shell` in a VM, on a terminal. local.bats has the rest.

load ../helpers

@test "a person at a terminal reaches the variant's kernel and server" {
	# script provides the terminal. The commands wait in it until the shell reads them.
	run timeout 1200 script --quiet --return --command 'labrun shell 2m --matrix smoke' /dev/null \
		<<<'tty; psql -XAtP pager=off -c "SHOW huge_pages" | sed s/^/pages=/; cat /proc/cmdline; exit'
	assert_status 0
	assert_output_has /dev/pts/
	assert_output_has pages=on
	assert_output_has hugepagesz=2M
}
