#!/usr/bin/env bats
# The scripts that keep a host's lock, undo its changes and tune it, on folders of the test's own.

load ../helpers

lease() {
	sh "$PROJECT/runner/host/lease.sh" "$PWD/lease" "$@"
}

undo() {
	sh "$PROJECT/runner/host/undo.sh" "$PWD/lease" "$(<"$PROJECT/runner/base/undo-cluster.sh")"
}

@test "a lock has one holder, whom it names, and only that one changes anything" {
	lease take first 'the first campaign'
	run lease take second 'another'
	assert_status 1
	assert_output_has 'held by the first campaign'
	run ! lease record second path "$PWD/x"
	run ! lease run second touch x
	run ! lease release second
	lease release first
	assert_equal "$(ls -A)" ''
}

@test "what was there before is never recorded for removal; the rest goes, past a failure" {
	lease take t owner
	touch theirs
	run lease record t path "$PWD/theirs"
	assert_status 1
	assert_output_has 'exists already'

	lease record t path "$PWD/our folder"
	mkdir -p 'our folder/deep'
	lease record t path "$PWD/our folder"
	lease record t path "$PWD/never made"
	lease record t from-a-later-version -
	run undo
	assert_status 1
	assert_equal "$(echo *)" 'lease theirs'
}

@test "custom.cfg loses our line, and keeps what its owner added meanwhile" {
	mkdir grub
	printf 'theirs' >grub/custom.cfg
	lease take t owner
	lease record t grub "$PWD/grub"
	printf '\nours # labrun\n' >>grub/custom.cfg
	touch grub/labrun.cfg
	undo
	cmp grub/custom.cfg <(printf theirs)

	printf '\nours # labrun\nadded\n' >>grub/custom.cfg
	undo
	undo
	assert_equal "$(cat grub/*)" $'theirs\nadded'
}

@test "a stale server id ends no other process" {
	sleep 60 3>&- &
	local bystander=$!
	mkdir data
	echo $bystander >data/postmaster.pid
	lease take t owner
	lease record t server "$PWD/data"
	undo
	kill $bystander
}

@test "governor and turbo are set and read back, in either driver's way" {
	mkdir -p cpu/cpufreq/policy{0,1} bin
	echo 0 >cpu/cpufreq/policy0/affected_cpus
	echo >cpu/cpufreq/policy1/affected_cpus
	# This machine is not at rest, and need not be waited for.
	printf '#!/bin/sh\n' | tee bin/sleep >bin/systemctl
	chmod +x bin/*
	settle() { PATH=$PWD/bin:$PATH sh "$PROJECT/runner/host/settle.sh" cpu "$@"; }

	echo 1 >cpu/cpufreq/boost
	settle performance 0
	assert_equal "$(cat cpu/cpufreq/*/scaling_governor cpu/cpufreq/boost)" $'performance\n0'
	mkdir cpu/intel_pstate
	echo 0 >cpu/intel_pstate/no_turbo
	settle '' 0
	assert_equal "$(cat cpu/intel_pstate/no_turbo)" 1

	ln -sf /dev/null cpu/intel_pstate/no_turbo
	run settle '' 1
	assert_status 1
	assert_output_has 'did not take the value 0'
}
