#!/usr/bin/env bats
# What is cached may be damaged between two campaigns.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

@test "a damaged image and a damaged data set are both made again" {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}/labrun
	export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
	mkdir -p "$XDG_CACHE_HOME/labrun"
	[ ! -d "$cache/packages" ] || cp -a "$cache"/{packages,facts} "$XDG_CACHE_HOME/labrun"
	tiny_matrix m.yaml <<<'factors: {run: {a: {}}}'
	labrun --matrix m.yaml --out first

	local image
	image=$(labrun image build debian12-pg15 --format json | jq -r .image)
	touch --reference="$image" stamp
	dd if=/dev/urandom of="$image" bs=1M seek=5 count=1 conv=notrunc
	touch --reference=stamp "$image"
	truncate --size=1M "$XDG_CACHE_HOME"/labrun/data/*/data.qcow2
	run --separate-stderr labrun --matrix m.yaml --out second
	assert_status 0
	assert_equal "$(grep -c 'is damaged; making it again' <<<"$stderr")" 2
	cmp {first,second}/images/debian12-pg15.lock
}
