# A source for `build` that compiles in a moment, for tests of which source gets built. It installs
# this machine's PostgreSQL, and a program `version` that prints what the source's file holds.

# commit_version FOLDER VERSION: makes the repository if need be.
commit_version() {
	local bindir
	bindir=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
	mkdir -p "$1"/{src/backend,contrib}
	touch "$1/src/backend/main.c"
	printf '#!/bin/sh\necho %s\n' "$2" >"$1/version"
	echo '#!/bin/sh' >"$1/configure"
	chmod +x "$1"/{version,configure}
	echo 'all install:' >"$1/contrib/Makefile"
	cat >"$1/Makefile" <<-END
		all:
		install: modules ; install -D -t \$(DESTDIR)/postgres/bin version $(echo "$bindir"/{postgres,initdb,pgbench})
		modules: ; install -D -t \$(DESTDIR)/postgres/lib $(echo "$bindir"/../lib/{plpgsql,dict_snowball}.so)
	END
	export GIT_CONFIG_GLOBAL=/dev/null
	git -C "$1" init --quiet --initial-branch=main 2>/dev/null
	git -C "$1" add --all
	git -C "$1" -c user.name=tester -c user.email=tester@localhost commit --quiet --message "$2"
}

# versions_in RESULTS: what `after: version` printed in its trials, each once.
versions_in() {
	sort -u "$1"/trials/*/commands-1/after.log | xargs
}
