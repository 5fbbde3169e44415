#!/usr/bin/env bats
# Data sets that are plain folders, as under --local and on hosts.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; inner shells expand

load ../local

# A cache of the test's own, with one data set. Sets $kept to that, and $table to its largest table.
load_data_set() {
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	one_workload 'scale: 1'
	run_local
	assert_status 0
	kept=$(echo "$XDG_CACHE_HOME"/labrun/data/*/set)
	table=$(find "$kept/data/base" -type f -size +10M)
}

assert_loaded_again() {
	run_local
	assert_status 0
	assert_stderr_has 'is damaged; loading it again'
}

@test "a data set with a truncated, deleted or overwritten file is loaded again, and only then" {
	load_data_set
	truncate --size=8K "$table"
	assert_loaded_again
	rm "$table"
	assert_loaded_again
	dd if=/dev/zero of="$table" bs=8K seek=3 count=1 conv=notrunc status=none
	assert_loaded_again

	run_local
	assert_status 0
	[[ $stderr != *loading* ]] || fail "a whole data set was loaded again"
}

@test "damage that keeps a file's size and time is found too" {
	load_data_set
	touch --reference="$table" stamp
	printf x | dd of="$table" bs=1 seek=100000 conv=notrunc status=none
	touch --reference=stamp "$table"
	assert_loaded_again
}

@test "a data set that was cut off while it was kept is loaded again" {
	load_data_set
	# A power cut before the stamp is written, and one before it is synced.
	rm "$kept/stamp"
	assert_loaded_again
	: >"$kept/stamp"
	assert_loaded_again
}

@test "damage in mid-campaign stops it, and resume finishes it on a new data set" {
	load_data_set
	one_workload "scale: 1, after: 'test -e $PWD/done || truncate --size=8K $table; touch $PWD/done'"
	run_local --rounds 2
	assert_status 3
	assert_stderr_has 'the data set is damaged'

	run --separate-stderr labrun resume out
	assert_status 0
	assert_stderr_has 'is damaged; loading it again'
	assert_equal "$(ask 'SELECT status FROM trials')" 'ok interrupted ok'
}
