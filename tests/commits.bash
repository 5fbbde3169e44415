# Histories of the outline source, whose program `version` prints a made-up figure. A workload takes
# that figure for its metric, so a search has real builds, servers and trials, but no noise.
# shellcheck disable=SC2154 # bats's `run` sets status

load ../outline

# commit_figure FIGURE [SUBJECT]: commits to pg/, and tags the commit with the subject's first word.
commit_figure() {
	local subject=${2-}
	# The comment gives each commit a source of its own.
	commit_version pg "$1 # ${subject%% *} $(git -C pg rev-list --count HEAD 2>/dev/null)"
	in_pg commit --quiet --amend --reset-author --message "${2-$1}"
	[ $# -lt 2 ] || in_pg tag "${2%% *}"
}

# commit_broken SUBJECT LINE: a commit whose Makefile ends in that line.
commit_broken() {
	commit_figure 1 "$1"
	echo "$2" >>pg/Makefile
	in_pg commit --quiet --all --amend --no-edit
	in_pg tag --force "${1%% *}" >/dev/null
}

in_pg() {
	git -C pg -c user.name="${AUTHOR-tester}" -c user.email=tester@localhost "$@"
}

hash_of() {
	in_pg rev-parse "$1"
}

# figure_matrix [KEYS]: writes m.yaml, with more keys for its workload.
figure_matrix() {
	cat >m.yaml <<-END
		postgres: {shared_buffers: 16MB, fsync: off}
		workloads:
		  w: {command: version, scale: 1, metrics: {speed: {pattern: '(\d+)', better: higher}}, ${1-}}
	END
}

# bisect_local ARGUMENT...: into a new folder out, with the report as JSON.
bisect_local() {
	rm -rf out
	run --separate-stderr labrun bisect --local --if-busy share --matrix m.yaml --out out \
		--format json "$@"
}
