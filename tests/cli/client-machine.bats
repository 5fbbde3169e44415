#!/usr/bin/env bats
# What is known of a separate load generator before any machine is reached.

load ../helpers

# declare_host NAME [LINE...]
declare_host() {
	mkdir -p lab/hosts
	printf '%s\n' 'ssh: root@127.0.0.1' "${@:2}" >"lab/hosts/$1.yaml"
}

setup() {
	isolate
	printf '%s\n' 'rounds: auto' 'factors: {run: {a: {}, b: {postgres: {jit: off}}}}' >m.yaml
	mkdir bin
	printf '#!/bin/sh\nexit 255\n' >bin/ssh
	chmod +x bin/ssh
	PATH=$PWD/bin:$PATH
	declare_host loadgen
	declare_host db 'client_host: loadgen'
}

@test "a client on its own machine leaves slices off, and refuses slices that are asked for" {
	run --separate-stderr labrun --matrix m.yaml --dry-run --set vm.client.cpus=1 --format json
	assert_status 0
	assert_json '.slice_ms == null'
	run labrun --matrix m.yaml --dry-run --set vm.client=true --slice 100ms
	assert_status 2
	assert_output_has 'the client runs on a machine of its own'
	run --separate-stderr labrun --matrix m.yaml --dry-run --set vm.client=false --format json
	assert_json '.slice_ms == 100'
}

@test "a bad vm.client is refused" {
	while IFS='|' read -r value cause; do
		run labrun --matrix m.yaml --dry-run --set "vm.client=$value"
		assert_status 2
		assert_output_has "$cause"
	done <<-'END'
		big|write true, false, or a size
		{memory: 100MB}|too little for a guest
		{cpu: 2}|did you mean "cpus"
	END
}

@test "a client_host that cannot serve is refused" {
	while IFS='|' read -r first second cause; do
		declare_host bad "$first" "$second"
		run labrun --matrix m.yaml --dry-run --host bad
		assert_status 2
		assert_output_has 'lab/hosts/bad.yaml:2: '
		assert_output_has "$cause"
	done <<-'END'
		client_host: nobody||no host "nobody" is declared
		client_host: bad||cannot be its own client
		client_host: loadgen|client_cpus: 0-1|move `client_cpus`
		address: a b||write an IP address
	END
}

@test "hosts that share a campaign each have a client of their own, or none has" {
	declare_host alone
	declare_host second 'client_host: loadgen'
	run labrun --matrix m.yaml --dry-run --host db --host alone
	assert_status 2
	assert_output_has 'only one of db and alone'
	run labrun --matrix m.yaml --dry-run --host db --host second
	assert_status 2
	assert_output_has 'would use one machine at the same time'
}
