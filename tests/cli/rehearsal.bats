#!/usr/bin/env bats
# lab/rehearsal-host, as far as it goes without a boot.

load ../helpers

teardown() {
	[ ! -x host/power ] || host/power bmc-off
	[ -z "${console-}" ] || kill "$console"
}

rehearsal() {
	XDG_STATE_HOME=$PWD/state "$PROJECT/lab/rehearsal-host" "$@"
}

declare_own_host() {
	mkdir -p lab/hosts
	echo 'ssh: root@127.0.0.1' >"lab/hosts/$1.yaml"
}

@test "a name that could leave the state folder, or an unknown firmware or kind, is refused" {
	run rehearsal stop ../..
	assert_status 2
	REHEARSAL_FIRMWARE=coreboot run rehearsal start
	assert_status 2
	assert_output_has 'bios or uefi'
	REHEARSAL_KIND=mainframe run rehearsal start
	assert_status 2
	assert_output_has 'plain, secure or lvm'
	REHEARSAL_KIND=secure REHEARSAL_FIRMWARE=bios run rehearsal start
	assert_status 2
	assert_output_has 'needs UEFI'
}

@test "a user's own host file is neither replaced nor removed" {
	declare_own_host mine
	run rehearsal start mine
	assert_status 2
	assert_output_has 'a host of yours is named mine'

	mkdir -p state/labrun/rehearsal/mine
	echo "$PWD/lab/hosts/mine.yaml" >state/labrun/rehearsal/mine/host-files
	rehearsal stop mine
	assert_equal "$(cat lab/hosts/mine.yaml)" 'ssh: root@127.0.0.1'
}

@test "it steps aside from a user's baremetal01, and a failed start leaves nothing" {
	declare_own_host baremetal01
	LABRUN=false run rehearsal start
	assert_status 1
	assert_output_has 'the rehearsal host is rehearsal01'
	assert_equal "$(ls lab/hosts)" baremetal01.yaml
	assert_equal "$(ls state/labrun/rehearsal)" ''
}

@test "stopping does not signal a process that has inherited a stale id" {
	local host=state/labrun/rehearsal/stale
	mkdir -p $host
	printf '%s\n' architecture=amd64 firmware=bios uuid=0 ssh_port=1 serial_port=2 >$host/settings
	cp "$PROJECT/lab/rehearsal-host-power" $host/power
	sleep 600 3>&- &
	local bystander=$! ended=0
	echo $bystander | tee $host/qemu.pid >$host/bmc.pid

	rehearsal stop stale
	kill -TERM $bystander
	wait $bystander || ended=$?
	assert_equal $ended 143
	[ ! -e $host ]
}

# read_console PORT [COMMAND...]: what the serial port gives, through a command such as setpriv.
read_console() {
	"${@:2}" socat -u "TCP4:127.0.0.1:$1" STDOUT
}

@test "the serial port relays the console to its own user alone" {
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	local port
	port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	mkdir host
	printf '%s\n' architecture=amd64 firmware=bios uuid=0 ssh_port=1 "serial_port=$port" >host/settings
	cp "$PROJECT/lab/rehearsal-host-power" host/power
	# In QEMU's place.
	env -C host socat UNIX-LISTEN:serial.socket,fork 'SYSTEM:echo prompt' 3>&- &
	console=$!
	await 30 test -S host/serial.socket
	host/power bmc-on
	await 30 read_console "$port"

	assert_equal "$(read_console "$port")" prompt
	run read_console "$port" setpriv --reuid=nobody
	assert_status 0
	assert_equal "$output" ''
	host/power bmc-off
	run ! read_console "$port"
}
