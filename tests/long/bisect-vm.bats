#!/usr/bin/env bats
# Bisections in VMs, whose steps each open libvirt anew.
# shellcheck disable=SC2154,SC2016 # bats's `run` sets stderr; sed reads the $

load ../helpers
load ../commits
load ../linux

teardown() {
	end_campaign
}

# printing_matrix COMMAND: the number that it prints stands in for a time, and has no noise.
printing_matrix() {
	cat >m.yaml <<-END
		vm: {memory: 1GB, cpus: 1}
		postgres: {shared_buffers: 16MB}
		workloads:
		  w:
		    command: $1
		    scale: 1
		    metrics:
		      figure: {pattern: '(\d+)', better: lower}
	END
}

@test "of three kernel packages, the one that changes the metric is named and confirmed" {
	printing_matrix "grep -c '' /proc/kallsyms"
	oldest=$(apt-cache pkgnames linux-image-6.1.0- | grep -E '[0-9]-cloud-amd64$' | sort -V | head -n 1)
	run --separate-stderr labrun bisect --matrix m.yaml --rounds 2 --out out --format json \
		--list "kernel=$oldest,linux-image-cloud-amd64,linux-image-cloud-amd64/bookworm-backports"
	assert_status 0
	assert_json '(.steps | length) == 3 and (.culprits | length) == 1 and
		(.culprits[0] | (.name | test("backports")) and .effect_pct > 10)'
}

@test "of three images, the one that changes the metric is named and confirmed" {
	printing_matrix 'cat /etc/figure 2>/dev/null || echo 100'
	for figure in 150 151; do
		echo "$figure" >"$figure.txt"
		echo "{suite: bookworm, postgres: 15, files: {/etc/figure: $figure.txt}}" >"with$figure.yaml"
	done
	run --separate-stderr labrun bisect --matrix m.yaml --rounds 2 --out out --format json \
		--list image=debian12-pg15,./with150.yaml,./with151.yaml
	assert_status 0
	assert_json '[.steps[].outcome] == ["slower", "bad", "slower"]'
	assert_json '[.culprits[] | .name, (.effect_pct | round)] == ["./with150.yaml", 50]'
}

# The source installs Debian's server, beside a program that it compiles from one C file.
commit_program() {
	if [ ! -d pg ]; then
		mkdir -p pg/{bin,lib,contrib,src/backend}
		cp /usr/lib/postgresql/15/bin/{postgres,initdb,pgbench,psql} pg/bin
		cp /usr/lib/postgresql/15/lib/{plpgsql,dict_snowball}.so pg/lib
		printf '%s\n' '#!/bin/sh' "PACKAGE_VERSION='15.0'" 'touch config.status' >pg/configure
		chmod +x pg/configure
		printf '%s\n' 'all: src/backend/figure' \
			'install: modules ; install -D -t $(DESTDIR)/opt/labrun/postgres/bin bin/* src/backend/figure' \
			'modules: ; install -D -t $(DESTDIR)/opt/labrun/postgres/lib lib/*' >pg/Makefile
		echo 'all install:' >pg/contrib/Makefile
		export GIT_CONFIG_GLOBAL=/dev/null
		in_pg init --quiet --initial-branch=main
	fi
	# The comment keeps an earlier run's builds in the cache from serving this one.
	printf '%s\n' '#include <stdio.h>' "int main(void) { puts(\"$1\"); } /* $2 $SRANDOM */" \
		>pg/src/backend/figure.c
	in_pg add --all
	in_pg commit --quiet --message "$2"
}

build_log_of() {
	sed -n "s/.*compiling PostgreSQL for $(in_pg rev-parse --short=12 "$1"); the log is //p" log
}

@test "a commit of PostgreSQL is found after a kill, and the build tree is kept only meanwhile" {
	commit_program 100 good
	commit_program 100 parent
	commit_program 150 culprit
	printing_matrix figure
	start_campaign bisect --matrix m.yaml --rounds 2 --out out --git pg --good main~2 --bad main
	await 1200 grep -q -e 'step 2 .*trial 2 ' -e '^labrun: ' log
	grep -q 'step 2 .*trial 2 ' log || fail "$(cat log)"
	grep -q '^labrun: building in a clean tree' "$(build_log_of main~2)"
	grep -q '^labrun: building on the last build' "$(build_log_of main^)"
	tree=$(campaign_folders | xargs -I FOLDER find FOLDER -maxdepth 2 -name built)
	[ -d "$tree" ]
	kill -KILL "$campaign"
	await_campaign

	run --separate-stderr labrun resume out --format json
	assert_status 0
	[[ $stderr != *'[step 1 '* ]]
	assert_json '[.steps[].outcome] == ["slower", "good", "slower"]'
	assert_json '[.culprits[] | .subject, (.effect_pct | round)] == ["culprit", 50]'
	labrun clean
	[ ! -e "$tree" ]
}

@test "a commit of Linux is found, and each kernel after the first compiles only what has changed" {
	import_linux
	configure_small_kernel small
	commit_to_linux 'Add a function' kernel/sys.c '$a int unused(void); int unused(void) { return 0; }'
	commit_to_linux 'Raise the dirty ratio' mm/page-writeback.c 's/vm_dirty_ratio = 20;/vm_dirty_ratio = 30;/'
	printing_matrix 'cat /proc/sys/vm/dirty_ratio'
	run --separate-stderr labrun bisect --matrix m.yaml --rounds 2 --out out --format json \
		--kernel --kernel-config small/.config --git linux --good good --bad main
	assert_status 0
	grep -o 'built the kernel.*' <<<"$stderr" | sed 's/^/# /' >&3
	assert_json '[.steps[].outcome] == ["slower", "good", "slower"]'
	assert_json '[.culprits[] | .subject, (.effect_pct | round)] == ["Raise the dirty ratio", 50]'

	first=$(grep -c '^  CC ' "out/kernels/$(in_linux rev-parse --short=12 good).log")
	last=$(grep -c '^  CC ' "out/kernels/$(in_linux rev-parse --short=12 main^).log")
	((last > 0 && last * 20 < first)) || fail "the first kernel compiled $first files, and the last $last"
	[ ! -e out/kernels/work ]
	assert_equal "$(in_linux status --porcelain)" ''
}
