#!/usr/bin/env bats
# A fresh copy of a data set takes over files from the copy before it, and must still equal the set.

load ../helpers

setup() {
	isolate
	data_folders blank
	mkdir -p live/data/base/5 live/data/pg_notify
	local name
	for name in untouched rewritten grown deleted opened-up 'with space'; do
		echo "rows of $name" >"live/data/base/5/$name"
	done
	ln -s base live/data/link
	find live/data -exec touch --no-dereference --date '1 hour ago' {} +
	data_folders keep
	data_folders fresh
}

data_folders() {
	sh "$PROJECT/runner/target/data-folders.sh" "$1" "$PWD/sets" key "$PWD/live" "$(id -un)" 0
}

describe() {
	(cd "$1" && find . -printf '%y %m %T@ %p %l\n' | sort)
}

assert_copy_equals_set() {
	diff --recursive --no-dereference sets/key/data live/data
	assert_equal "$(describe live/data)" "$(describe sets/key/data)"
}

@test "a fresh copy undoes every kind of change, and copies only what changed" {
	ln live/data/base/5/untouched witness
	(
		cd live/data
		echo 'ROWS' | dd of=base/5/rewritten conv=notrunc status=none
		echo more >>base/5/grown
		echo more >>'base/5/with space'
		rm base/5/deleted
		chmod 666 base/5/opened-up
		mkdir base/6
		touch base/6/new postmaster.pid ../beside-the-data
		rmdir pg_notify
	)
	data_folders fresh
	assert_copy_equals_set
	[ ! -e live/beside-the-data ]
	[ witness -ef live/data/base/5/untouched ]
	[ ! live/data/base/5/untouched -ef sets/key/data/base/5/untouched ]
}

@test "a fresh copy follows no link, and no odd name, out of the used copy" {
	mkdir outside
	echo mine >outside/untouched
	rm -r live/data/base/5
	ln -s "$PWD/outside" live/data/base/5
	mkdir -p live/data/$'odd\n..'/outside
	data_folders fresh
	assert_copy_equals_set
	assert_equal "$(cat outside/*)" mine
}

@test "no file is taken over from a copy of an earlier boot" {
	# A crash can leave new contents under the old time.
	echo 'ROWS' | dd of=live/data/base/5/rewritten conv=notrunc status=none
	touch --reference sets/key/data/base/5/rewritten live/data/base/5/rewritten
	sed -i '1s/.*/another boot/' live/origin
	data_folders fresh
	assert_copy_equals_set
}
