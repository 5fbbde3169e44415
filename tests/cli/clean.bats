#!/usr/bin/env bats
# labrun clean

load ../helpers

# cached NAME LAST_USE: an image and a package of that name.
cached() {
	images=$XDG_CACHE_HOME/labrun/images packages=$XDG_CACHE_HOME/labrun/packages
	mkdir -p "$images/$1" "$packages"
	echo contents | tee "$images/$1/disk.qcow2" >"$packages/$1.deb"
	touch -d "$2" "$images/$1.in-use" "$packages/$1.deb"
}

@test "with no cache there is nothing to do" {
	run labrun clean --format json
	assert_status 0
	assert_json '.schema == 1 and .killed_runs == 0 and .freed_bytes == 0'
}

@test "what was idle for 30 days goes, and the rest stays" {
	cached old "31 days ago"
	cached recent "29 days ago"
	run labrun clean --format json
	assert_json '.freed_bytes > 0'
	[ ! -e "$images/old" ]
	[ ! -e "$packages/old.deb" ]
	[ -e "$images/recent" ]
	[ -e "$packages/recent.deb" ]
}

@test "--all takes recent entries too" {
	cached recent now
	labrun clean --all
	[ ! -e "$images/recent" ]
	[ ! -e "$packages/recent.deb" ]
}

@test "--all spares what another labrun is using" {
	cached busy now
	flock --shared "$images/busy.in-use" flock "$packages/lock" labrun clean --all
	[ -e "$images/busy" ]
	[ -e "$packages/busy.deb" ]
}
