#!/usr/bin/env bats
# The shipped matrix `sysbench` in a VM, whose image gets the driver from a recipe.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

@test "sysbench runs in a VM whose recipe names its package" {
	printf '%s\n' 'suite: bookworm' 'postgres: 15' 'packages: [sysbench]' >with-sysbench.yaml
	run --separate-stderr labrun --matrix sysbench --quick --rounds 1 --only pg15 --out out \
		--set image=./with-sysbench.yaml --format json
	assert_status 0
	assert_json '.metric == "qps" and (.trials[0].measurements[0].metrics | .qps > .tps and .tps > 0)'
}
