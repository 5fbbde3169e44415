#!/usr/bin/env bats
# What is known of a separate load generator before any machine is reached.

load ../helpers

setup() {
	isolate
	printf '%s\n' 'rounds: auto' 'factors: {run: {a: {}, b: {postgres: {jit: off}}}}' >m.yaml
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
