#!/usr/bin/env bats
# Two builds from one lock give the same bytes, and those tell nothing of the builder.

load ../helpers
load ../images

teardown() {
	[ -z "${elsewhere-}" ] || rm -rf "$elsewhere"
}

# Only root can be someone else, and only a user with subordinate ids can build.
other_user() {
	[ "$(id -u)" -eq 0 ] || return 0
	cut -d : -f 1 /etc/subuid | grep -vx root | while read -r user; do
		id -un "$user" 2>/dev/null || true
	done | head -n 1
}

# labrun clears a build's environment, so the false clock goes in after that, inside the sandbox.
# Through /proc the library is found from within the tree too; the path is relative because the
# package usrmerge tries to move every library that has an absolute one.
cut_off_and_move_the_clock() {
	stand_in unshare <<-'END'
		options=$(echo "$@" | sed 's/ sh .*//')
		while [ "$1" != sh ]; do shift; done
		exec /usr/bin/unshare --net $options sh "${0%/*}/later" "$@"
	END
	cat >bin/later <<-'END'
		mount -t tmpfs tmpfs /dev/shm # libfaketime leaves files there
		library=$(echo /usr/lib/*/faketime/libfaketime.so.1)
		export FAKETIME=+400d NO_FAKE_STAT=1 LD_PRELOAD=../../../../../../../../proc/1/root$library
		date +%Y >"${0%/*}/../year"
		exec "$@"
	END
}

@test "a locked build is the same on another day, for another user, with no network" {
	labrun image build debian12-pg15 --out first
	first=$PWD/first
	elsewhere=$(mktemp -d "/tmp/labrun-test.XXXXXX")
	mkdir -p "$elsewhere/cache/labrun/packages"
	pooled_package first/debian12-pg15.lock.json . |
		xargs -d '\n' cp -t "$elsewhere/cache/labrun/packages"
	cp "$(command -v labrun)" first/debian12-pg15.lock.json "$elsewhere"
	cp "$PROJECT/images/debian12-pg15.yaml" "$elsewhere/renamed.yaml"
	cd "$elsewhere"
	cut_off_and_move_the_clock

	user=$(other_user)
	as_user=()
	if [ -n "$user" ]; then
		chown -R "$user" .
		as_user=(setpriv --reuid="$user" --regid="$(id -g "$user")" --init-groups)
	else
		echo "# both builds are by one user: run as root, with another user in /etc/subuid" >&3
	fi
	umask 077
	"${as_user[@]}" env -i PATH="$PWD/bin:/usr/bin:/bin" HOME="$PWD" XDG_CACHE_HOME="$PWD/cache" \
		TZ=Pacific/Kiritimati LC_ALL=C.UTF-8 LANGUAGE=tr LABRUN_MIRROR=http://127.0.0.1:1/debian \
		./labrun image build renamed.yaml --locked debian12-pg15.lock.json --out second

	[ "$(<year)" -gt "$(date +%Y)" ]
	cmp "$first/debian12-pg15.qcow2" second/renamed.qcow2
	cmp "$first/debian12-pg15.initramfs" second/renamed.initramfs
	assert_equal "$(jq 'del(.name)' second/renamed.lock.json)" \
		"$(jq 'del(.name)' debian12-pg15.lock.json)"
}

@test "images hold no secret and no trace of the builder" {
	for name in debian12-pg15 debian13-pg17; do
		unpack_image "$(labrun image build "$name" --format json | jq --raw-output .image)" "$name"
		cd "$BATS_TEST_TMPDIR/work/$name"
		assert_equal "$(cat etc/hostname)" labrun
		assert_equal "$(grep -rlI -- '^-----BEGIN .*PRIVATE KEY' .)" ""
		assert_equal "$(cut -d : -f 2 etc/shadow | grep '[^!*]')" ""
		assert_equal "$(find etc var root -type f -size +0 \( -name 'ssh_host_*' -o -name machine-id \
			-o -name '*random-seed' -o -name resolv.conf -o -name PG_VERSION -o -name '*.log' \
			-o -name '*sources.list' -o -name '*Release' \))" ""
		assert_equal "$(grep -rlF :// etc/apt var/lib/apt var/cache/apt)" ""
		assert_equal "$(grep -rlF -e /tmp/labrun- -e "$(pool)" .)" ""
		# A short name, such as "debian", is also an ordinary word there.
		host=$(uname -n)
		[ "${#host}" -lt 10 ] || assert_equal "$(grep -rlwF "$host" etc var root)" ""
		cd "$BATS_TEST_TMPDIR/work"
		rm -rf "$name" "$name.raw"
	done
}
