# What the tests in a freshly bootstrapped Debian share. The tests of a file have one tree.

# make_tree SUITE [PACKAGE...]: for setup_file.
make_tree() {
	export TREE=$BATS_FILE_TMPDIR/tree
	[ "$(id -u)" -ne 0 ] || "$PROJECT/tests/bare-tree" create "$TREE" "$@"
}

setup() {
	[ "$(id -u)" -eq 0 ] || skip "a tree with users of its own takes root's rights"
	isolate
}

# as_root SCRIPT
as_root() {
	"$PROJECT/tests/bare-tree" root "$TREE" env DEBIAN_FRONTEND=noninteractive sh -ec "$1"
}

# as_user SCRIPT
as_user() {
	"$PROJECT/tests/bare-tree" user "$TREE" sh -ec "$1"
}

# Clones the project, with any changes that are not committed yet, into the user's ~/labrun.
clone_project() {
	local origin=$TREE/srv/labrun.git
	local git=(git --git-dir="$origin" --work-tree="$PROJECT" -c user.name=test -c user.email=test)
	git init --quiet --bare "$origin"
	"${git[@]}" -C "$PROJECT" add --all
	"${git[@]}" commit --quiet --message snapshot
	as_root 'chown -R tester: /srv/labrun.git'
	as_user 'git clone --quiet file:///srv/labrun.git labrun'
}

# The user runs the smoke matrix in an empty folder.
assert_smoke_works() {
	# shellcheck disable=SC2016 # the tree's shell expands this
	run --separate-stderr as_user 'cd "$(mktemp -d)"; labrun --matrix smoke --format json'
	assert_status 0
	assert_json '[.trials[] | select(.status == "ok").observed.page_size_kb] | sort == [4, 4, 2048, 2048]'
}
