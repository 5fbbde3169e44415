#!/usr/bin/env bats
# Host files, and what is said before any host answers.
# shellcheck disable=SC2016 # backquotes in messages

load ../helpers
load ../images

declare_host() {
	mkdir -p lab/hosts
	cat >"lab/hosts/$1.yaml"
}

watch_ssh() {
	stand_in ssh <<<"touch '$PWD/contacted'; exit 255"
}

@test "an undeclared host is never contacted, and the message shows how to add it" {
	watch_ssh
	declare_host server01 <<<'ssh: root@127.0.0.1'
	for command in --host 'host check' 'host restore'; do
		# shellcheck disable=SC2086 # one word or two
		run labrun $command server1
		assert_status 2
		assert_output_has 'labrun host add server1 USER@ADDRESS'
		assert_output_has 'did you mean server01?'
	done
	[ ! -e contacted ]
}

@test "a bad host file gets its line, the cause and a hint" {
	watch_ssh
	while IFS='|' read -r line cause; do
		printf 'ssh: root@127.0.0.1\n%s\n' "$line" | declare_host h
		run labrun host check h
		assert_status 2
		assert_output_has 'lab/hosts/h.yaml:2: '
		assert_output_has "$cause"
		assert_output_has 'hint: '
	done <<-'END'
		govenor: performance|did you mean "governor"
		boot: pxe|is not one of the choices
		datadir: data|give an absolute path
		server_cpus: 7-3|is not a list of CPUs
		boot_timeout: 1s|no machine reboots in 1s
	END
	declare_host h <<<'ssh: -oProxyCommand=x'
	run labrun host check h
	assert_status 2
	[ ! -e contacted ]
}

@test "each line of the example is valid once it is uncommented" {
	watch_ssh
	local line count=0
	declare_host loadgen01 <<<'ssh: root@127.0.0.1'
	while read -r line; do
		[[ $line != console:* ]] || line+=$'\npower: {ipmi: 127.0.0.1, user: u, password_env: P}'
		printf 'ssh: root@127.0.0.1\n%s\n' "$line" | declare_host h
		run labrun host check h
		assert_status 3
		assert_output_has 'cannot reach h'
		count=$((count + 1))
	done < <(sed -n 's/^# \([a-z_]*: \)/\1/p' "$PROJECT/lab/hosts/host.yaml.example")
	[ $count -gt 10 ]
}

@test "add writes nothing for a host that does not answer, or a name that is no name" {
	run labrun host add h root@127.0.0.1 --ssh-options='-F /dev/null -o ProxyCommand=false'
	assert_status 3
	assert_output_has 'cannot reach h'
	run labrun host add ../h root@127.0.0.1
	assert_status 2
	[ ! -e lab ]
}

@test "an image or a VM's size is refused as a factor on a host" {
	watch_ssh
	declare_host h <<<'ssh: root@127.0.0.1'
	echo 'factors: {size: {a: {}, b: {vm: {cpus: 4}}}}' >m.yaml
	run labrun --host h --matrix m.yaml
	assert_status 2
	assert_output_has 'm.yaml:1: the factor size varies `vm`'
	[ ! -e contacted ]
}
