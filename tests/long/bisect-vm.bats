#!/usr/bin/env bats
# A bisection in VMs, whose steps each open libvirt anew.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

# The number of a kernel's symbols stands in for its speed, since emulation adds no noise to it.
@test "of three kernel packages, the one that changes the metric is named and confirmed" {
	cat >m.yaml <<-'END'
		vm: {memory: 1GB, cpus: 1}
		postgres: {shared_buffers: 16MB}
		workloads:
		  kernel:
		    command: grep -c '' /proc/kallsyms
		    scale: 1
		    metrics:
		      symbols: {pattern: '(\d+)', better: lower}
	END
	oldest=$(apt-cache pkgnames linux-image-6.1.0- | grep -E '[0-9]-cloud-amd64$' | sort -V | head -n 1)
	run --separate-stderr labrun bisect --matrix m.yaml --rounds 2 --out out --format json \
		--list "kernel=$oldest,linux-image-cloud-amd64,linux-image-cloud-amd64/bookworm-backports"
	assert_status 0
	assert_json '(.steps | length) == 3 and (.culprits | length) == 1 and
		(.culprits[0] | (.name | test("backports")) and .effect_pct > 10)'
}
