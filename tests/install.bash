# What the tests of an installed labrun share.

# project_make ARGUMENT...: on a copy of the program under test, which no OBJECTS can outdate.
project_make() {
	local build=$BATS_FILE_TMPDIR/build
	if [ ! -d "$build" ]; then
		mkdir "$build"
		cp "${LABRUN_BUILD:-$PROJECT/build}/labrun" "$build"
	fi
	MAKEFLAGS='' make -s -C "$PROJECT" BUILD="$build" OBJECTS= "$@"
}

# For setup_file: stages an install, and sets INSTALLED to its prefix.
stage_install() {
	project_make install DESTDIR="$BATS_FILE_TMPDIR/a stage" PREFIX=/opt/lab
	export INSTALLED="$BATS_FILE_TMPDIR/a stage/opt/lab"
}

setup() {
	isolate
	PATH=$INSTALLED/bin:$PATH
}
