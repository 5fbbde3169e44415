# A build with an empty cache, against mmdebstrap alone. Both download every package.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

stamp_lines() {
	while IFS= read -r line; do echo "$EPOCHREALTIME $line"; done
}

cold_build() {
	XDG_CACHE_HOME=$PWD/cache LIBGUESTFS_TRACE=1 labrun image build debian12-pg15 --format json \
		2>&1 >image.json | stamp_lines >stamped
}

bare_build() {
	apt-config dump | grep -E '^Acquire::(\w+::Proxy|Check-Valid-Until) ' >apt.conf || true
	mmdebstrap --quiet --variant=essential --aptopt="$PWD/apt.conf" --include="$packages" \
		bookworm tree.tar "$(mirror)"
}

# Whether KVM works is found out once for a machine, and is no part of a build.
labrun image build debian12-pg15 >&2
for _ in $(seq $(((REPEATS + 1) / 2))); do
	rm -rf cache
	mkdir -p cache/labrun
	cp -a "$XDG_CACHE_HOME/labrun/facts" cache/labrun
	timed whole cold_build
	launch=$(awk '/trace: launch$/ { began = $1 } /trace: launch = 0/ { print $1 - began }' stamped)
	calculate "$(tail -n 1 whole) - $launch" >>ours

	packages=$(jq --raw-output '[.packages[].name] | join(",")' "$(jq --raw-output .lock image.json)")
	timed theirs bare_build
done
rm -rf cache tree.tar
ratio_row "a cold image build less libguestfs's launch, against mmdebstrap" ours theirs s 1.25
