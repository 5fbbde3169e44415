#!/usr/bin/env bats
# make install and make uninstall, and labrun away from its checkout.

load ../helpers
load ../install

setup_file() {
	stage_install
}

@test "an installed labrun finds the shipped matrices, recipes, cmdlines and scripts" {
	ln -s "$INSTALLED/bin/labrun" linked
	run --separate-stderr ./linked --matrix dsm --quick --dry-run --accel emulated --format json
	assert_status 0
	assert_json '.variants | length > 1'
	run labrun cmdline check hugetlb-1g
	assert_status 0
	run labrun image list
	assert_output_has debian13-pg17
	for folder in lab/matrices lab/scripts lab/patches kernel-cmdlines; do
		diff -r "$PROJECT/$folder" "$INSTALLED/share/labrun/$folder"
	done
}

@test "the installed manual has no dead link" {
	cd "$INSTALLED/share/doc/labrun"
	for page in README.md CHANGELOG.md docs/*.md docs/*/*.md; do
		grep -oE '\]\([^):#]+' "$page" | sed "s,^..,$(dirname "$page")/,"
	done | xargs ls -d >/dev/null
}

@test "a user's own file hides a shipped one" {
	mkdir -p "$XDG_CONFIG_HOME/labrun/lab/matrices"
	echo 'factors: {f: {mine: {}}}' >"$XDG_CONFIG_HOME/labrun/lab/matrices/smoke.yaml"
	run --separate-stderr labrun --matrix smoke --dry-run --accel emulated --format json
	assert_json '.variants == ["mine"]'
}

@test "an installed labrun advises what needs no checkout" {
	run labrun host check absent
	assert_output_has 'labrun-rehearsal-host start'
	run labrun-rehearsal-host
	assert_output_has 'start|stop'
	run grep -l --text -e 'make setup' -e runner/setup.sh "$INSTALLED"/bin/*
	assert_status 1
}

@test "all can read an install whatever the umask, and uninstall leaves only others' files" {
	umask 077
	project_make install DESTDIR="$PWD/stage"
	project_make install DESTDIR="$PWD/stage"
	[ -x stage/usr/local/bin/labrun ]
	assert_equal "$(find stage ! -perm -o=r -o -xtype l -o -lname '/*')" ""
	assert_equal "$(ls stage/usr/local/share/labrun/lab/hosts)" host.yaml.example

	touch stage/usr/local/share/labrun/images/mine.yaml
	project_make uninstall DESTDIR="$PWD/stage"
	assert_equal "$(find stage ! -type d)" stage/usr/local/share/labrun/images/mine.yaml
	rm stage/usr/local/share/labrun/images/mine.yaml
	project_make uninstall DESTDIR="$PWD/stage"
	assert_equal "$(find stage -name '*labrun*')" ""
}

@test "a relative PREFIX is refused" {
	run project_make install DESTDIR="$PWD/stage/" PREFIX=local
	assert_status 2
	assert_output_has "PREFIX=local is a relative path"
	[ ! -e stage ]
}
