#!/usr/bin/env bats
# What labrun writes to a terminal.

load ../helpers

# on_terminal VARIABLE=VALUE...: a command that shows progress, and then fails on a closed port.
on_terminal() {
	run env TERM=xterm SHELL=/bin/sh "$@" script --quiet --return --command \
		"labrun host add closed root@127.0.0.1 --ssh-options='-F /dev/null -p 1'" /dev/null </dev/null
	assert_status 3
}

@test "progress rewrites its line, also where NO_COLOR is empty" {
	on_terminal NO_COLOR=
	assert_output_has $'\r\e[Kchecking closed'
}

@test "under NO_COLOR, or on a dumb terminal, progress has no escape sequence" {
	for settings in NO_COLOR=1 TERM=dumb; do
		on_terminal NO_COLOR= "$settings"
		assert_output_has $'checking closed\r\n'
		assert_output_lacks $'\e'
	done
}
