#!/usr/bin/env bats
# A build on a host that has none of the libraries of Debian's for which it was compiled.

load ../helpers

@test "a server with its libraries runs in a root that has no library at all" {
	[ "$(id -u)" -eq 0 ] || skip "only root can change the root"
	local installed place=/opt/labrun/builds/one
	installed=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | sort -V | tail -n 1)
	installed=${installed%/bin/postgres}
	mkdir -p "root$place"/{bin,lib}
	cp "$installed"/bin/{postgres,pgbench} "root$place/bin"
	cp "$installed"/lib/{pgcrypto,plpgsql}.so "root$place/lib"
	run ! chroot root "$place/bin/postgres" --version

	loader=$(realpath "$(patchelf --print-interpreter "$installed/bin/postgres")")
	sh "$PROJECT/runner/host/carry-libraries.sh" "$PWD/root$place" "${loader%/*}" "${loader##*/}" $place
	compgen -G "root$place/runtime/libicudata.so.*"

	# The server needs a user, a cluster, and its share/ where it was compiled to look.
	install -d -o nobody root/data
	mkdir -p root/etc root/usr/share/postgresql root/usr/lib/postgresql "root$installed/lib"
	grep ^nobody: /etc/passwd >root/etc/passwd
	cp -RL "/usr/share/postgresql/${installed##*/}" root/usr/share/postgresql
	cp -R /usr/share/zoneinfo root/usr/share
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chown nobody "$top"
	env -C / setpriv --reuid=nobody "$installed/bin/initdb" --locale=C -E UTF8 --no-sync "$top/data"
	cp -a "$top/data" root
	rm -r "$top"
	run chroot --userspec=65534:65534 root "$place/bin/postgres" --single -D /data \
		-c dynamic_shared_memory_type=mmap postgres <<-END
			CREATE FUNCTION digest(text, text) RETURNS bytea LANGUAGE c AS '$place/lib/pgcrypto', 'pg_digest'
			SELECT 'a' < 'B' COLLATE "en-x-icu" AS by_icu, digest('abc', 'sha1')
		END
	assert_status 0
	assert_output_has 'by_icu = "t"'
	assert_output_has a9993e364706816aba3e25717850c26c9cd0d89d
}
