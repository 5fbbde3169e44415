#!/usr/bin/env bats
# `labrun bisect`, as far as it goes before a server runs.
# shellcheck disable=SC2154 # bats sets stderr

load ../helpers
load ../commits

setup() {
	isolate
	figure_matrix
}

plan() {
	run --separate-stderr labrun bisect --matrix m.yaml --accel emulated --dry-run --format json "$@"
}

# assert_line REF...
assert_line() {
	assert_status 0
	assert_equal "$(jq -r '.candidates[]' <<<"$output")" "$(in_pg rev-parse "$@")"
}

@test "the line follows first parents, reaches a good end inside a branch, and goes back to a fork" {
	commit_figure 1 root
	in_pg checkout --quiet -b side
	commit_figure 1 one
	commit_figure 1 two
	in_pg checkout --quiet main
	commit_figure 1 three
	in_pg merge --quiet --no-edit --strategy ours side
	in_pg commit --quiet --allow-empty --allow-empty-message --message ''

	plan --git pg --good root --bad main
	assert_line root three main^ main
	plan --git pg --good one --bad main
	assert_line one two main^ main
	GIT_DIR=/nonexistent plan --git "file://$PWD/pg" --good two --bad three
	assert_line two one root three
	[ ! -e results ]
	(cd pg/src && labrun bisect --accel emulated --good root --bad main --dry-run)
}

@test "a matrix of several variants needs --only, whose own source then gives way" {
	commit_figure 1 good
	commit_figure 1 bad
	echo 'factors: {code: {old: {build: {source: ./gone}}, new: {bindir: /gone}}}' >>m.yaml
	plan --git pg --good good --bad bad
	assert_status 2
	assert_stderr_has 'as in --only old'
	for variant in old new; do
		plan --git pg --good good --bad bad --only "$variant"
		assert_line good bad
	done
}

@test "a list keeps its entries as they were typed, and needs no matrix" {
	run --separate-stderr labrun bisect --accel emulated --dry-run --format json \
		--list "kernel=default, 'linux-image-amd64',linux-image-amd64"
	assert_status 0
	assert_json '.candidates == ["default", "linux-image-amd64", "linux-image-amd64"]'
}

@test "each mistake is named, and leaves no folder" {
	commit_figure 1 good
	commit_figure 1 bad
	in_pg checkout --quiet --orphan other
	commit_figure 1 unrelated
	while IFS='|' read -r arguments cause; do
		# shellcheck disable=SC2086 # they are several words
		run --separate-stderr labrun bisect --matrix m.yaml --out out $arguments
		assert_status 2
		assert_stderr_has "$cause"
		[ ! -e out ]
	done <<-'END'
		--git pg --good good|needs its two ends
		--git pg --list bindir=/a,/b|--list does not go with
		--git nowhere --good good --bad bad|cannot read the repository
		--git pg --good godo --bad bad|has no commit named "godo"
		--git pg --good=--all --bad bad|has no commit named "--all"
		--git pg --good bad --bad bad|are the same commit
		--git pg --good unrelated --bad bad|no history in common
		--git pg --good good --bad bad --kernel --local|boots nothing
		--git pg --good good --bad bad --kernel --kernel-config none|none
		--git pg --good good --bad bad --workload x|has no workload "x"
		--git pg --good good --bad bad --only a|has no factors
		--git pg --good good --bad bad --rounds 1|one round can show no difference
		--list work_mem=1MB,2MB|must begin with bindir=
		--list bindir=/a|only one entry
		--list bindir=/a,,/b|entry 2 of --list is missing
		--list image=debian12-pg15,debain,debian13-pg17|no image is named "debain"
		--list kernel=linux-a,linux-b --local|--local boots nothing
	END
}

@test "a bisection overwrites nothing" {
	mkdir -p out/steps
	run labrun bisect --list bindir=/a,/b --out out
	assert_status 2
	assert_output_has 'out already holds steps'
	[ -d out/steps ]
}

@test "kernels are built apart from the repository, each with a release of its own" {
	commit_figure 1 good
	cat >pg/Makefile <<-'END'
		all:
		> mkdir -p $O/arch/x86/boot $O/include/config
		> ./version >$O/arch/x86/boot/bzImage
		> echo 6.0$(LOCALVERSION) >$O/include/config/kernel.release
		olddefconfig:
	END
	sed -i 's/^> /\t/' pg/Makefile
	in_pg commit --quiet --all --message kernel
	echo 'olddefconfig: ; false' >>pg/Makefile
	in_pg commit --quiet --all --message broken
	printf '%s\n' CONFIG_MINE=y CONFIG_LOCALVERSION_AUTO=y >pg/.config
	find pg -type f -printf '%p %T@\n' | sort >before

	run --separate-stderr labrun bisect --matrix m.yaml --accel emulated --kernel --git pg \
		--good main^ --bad main --out out
	assert_status 2
	assert_stderr_has "the kernel does not compile at $(in_pg rev-parse --short=12 main)"
	label=$(in_pg rev-parse --short=12 main^)
	assert_equal "$(cat "out/kernels/$label/include/config/kernel.release")" "6.0-g$label"
	assert_equal "$(grep '^CONFIG' "out/kernels/$label/.config")" CONFIG_MINE=y
	find pg -type f -printf '%p %T@\n' | sort | diff before -
	[[ $stderr != *'same configuration'* ]]

	# The objects outlast a build that fails, but not one that is killed.
	touch out/kernels/work/objects/main.o
	run -2 labrun resume out
	[ -e out/kernels/work/objects/main.o ]
	mkdir bin
	printf '%s\n' '#!/bin/sh' "kill -KILL \$PPID" >bin/make
	chmod +x bin/make
	PATH=$PWD/bin:$PATH run -3 labrun resume out
	run -2 labrun resume out
	[ ! -e out/kernels/work/objects/main.o ]
}

@test "a kill during the clone of a URL leaves no folder, and one just after it is taken over" {
	commit_figure 1 good
	commit_figure 1 bad
	mkdir bin
	cat >bin/git <<-END
		#!/bin/sh
		$(command -v git) "\$@" || exit
		case "\$*" in *"\$KILL_AFTER"*) kill -KILL "\$PPID" ;; esac
	END
	chmod +x bin/git
	search=(labrun bisect --matrix m.yaml --git "file://$PWD/pg" --good good --out out)
	KILL_AFTER=clone PATH=$PWD/bin:$PATH run -137 "${search[@]}" --bad bad
	[ ! -e out ]
	KILL_AFTER=merge-base PATH=$PWD/bin:$PATH run -137 "${search[@]}" --bad bad
	[ -d out/repository.git ]
	run "${search[@]}" --bad typo
	assert_output_has 'has no commit named "typo"'
	assert_equal "$(ls out)" ''
	labrun clean
	assert_equal "$(ls "$XDG_CACHE_HOME/labrun/scratch")" ''
}
