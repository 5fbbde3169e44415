#!/usr/bin/env bats
# PostgreSQL compiled from Debian's source, and one pgbench for servers that differ.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers
load ../images

setup_file() {
	cd "$BATS_FILE_TMPDIR" && fetch_postgres_source
}

# patch_matrix PATCH: unoptimised, which compiles several times faster.
patch_matrix() {
	tiny_matrix m.yaml <<-END
		vm: {memory: 1GB}
		build: {source: $TARBALL, cflags: -O0}
		factors:
		  code:
		    stock: {}
		    patched: {build: {patches: [$1]}}
	END
}

@test "a patch that does not compile shows the compiler's lines, before any boot" {
	printf '%s\n' '--- /dev/null' '+++ b/src/port/broken.c' '@@ -0,0 +1 @@' '+int broken = undeclared;' \
		'--- a/src/port/Makefile' '+++ b/src/port/Makefile' '@@ -42 +42,2 @@' \
		$'-\t$(PG_CRC32C_OBJS) \\' $'+\t$(PG_CRC32C_OBJS) \\' $'+\tbroken.o \\' >broken.patch
	patch_matrix broken.patch
	run --separate-stderr nice labrun --matrix m.yaml --only patched --out out
	assert_status 2
	assert_stderr_has 'PostgreSQL does not compile for patched'
	assert_stderr_has "broken.c:1:14: error: 'undeclared' undeclared"
	[[ $stderr != *preparing* ]]
	[ ! -e out ]
}

@test "each trial runs its own build, and the patch's slowdown shows" {
	patch_matrix sleepy-executor
	run --separate-stderr nice labrun --matrix m.yaml --rounds 3 --duration 2s --out out --format json
	assert_status 0
	jq --raw-output '.factor_effects[] | "# \(.effect_pct)%, \(.low_pct) to \(.high_pct): \(.verdict)"' \
		<<<"$output" >&3
	# Two clients that sleep 10 ms in each query cannot pass 200 tps, on any machine.
	assert_json 'all(.trials[] | select(.variant == "patched"); .measurements[0].tps < 200)'
	assert_json '.factor_effects[0] | .level == "patched" and .n == 3 and .effect_pct < 0'
	assert_json 'all(.warnings[]; test("flags|assertions") | not)'

	assert_json '.builds | .stock.server_sha256 != .patched.server_sha256
		and .patched.patches[0].name == "sleepy-executor.patch"' out/builds.json
	proven=$(sqlite3 out/*.sqlite "SELECT variant_name, observed, count(*) FROM checks
		JOIN starts ON starts.id = start JOIN boots ON boots.id = starts.boot
		JOIN trials ON trials.id = boots.trial
		WHERE subject = 'server sha256' AND passed GROUP BY 1, 2 ORDER BY 1")
	assert_equal "$proven" "$(jq --raw-output '.builds | to_entries | sort_by(.key)[]
		| "\(.key)|\(.value.server_sha256)|3"' out/builds.json)"
	assert_equal "$(grep -l '^\$ env .* /opt/labrun/client/pgbench ' out/trials/*/pgbench-1.log | wc -l)" 6

	# The saved matrix names copies, whose contents lead to the same build.
	mv out moved
	run --separate-stderr labrun --matrix moved/matrix.yaml --only patched --rounds 1 --out again
	assert_status 0
	[[ $stderr != *compiling* ]]
	assert_equal "$(jq .builds.patched.server_sha256 again/builds.json)" \
		"$(jq .builds.patched.server_sha256 moved/builds.json)"
}

@test "PostgreSQL 18 is built with its contrib modules, and runs in a VM" {
	fetch_postgres_source 18 sid
	patch_matrix sleepy-executor
	run --separate-stderr nice labrun --matrix m.yaml --only patched --out out --format json \
		--set "workloads.read.before=psql -Xc 'CREATE EXTENSION pg_trgm'"
	assert_status 0
	assert_json '.trials[0].measurements[0].tps | . > 0 and . <= 200'
	grep -q '^pgbench (18\.' out/trials/*/pgbench-1.log
}

@test "32 jobs do not race for the generated headers, and the log shows each file" {
	fetch_postgres_source 18 sid
	mkdir source
	tar --extract --file="$TARBALL" --directory=source --strip-components=1
	# nproc obeys that variable.
	env -i PATH="$PATH" OMP_NUM_THREADS=32 nice sh "$PROJECT/images/postgres/compile.sh" source \
		"$PWD/installed" make --prefix=/postgres --without-readline CFLAGS=-O0 >log
	[ -s installed/postgres/share/postgres.bki ]
	grep -q ' -o execMain.o ' log
}

@test "a newer image's pgbench serves a build on an older image, with a stored warning" {
	tiny_matrix m.yaml <<-END
		vm: {memory: 1GB}
		factors:
		  system:
		    new: {image: debian13-pg17}
		    old: {build: {source: $TARBALL, cflags: -O0}}
	END
	run --separate-stderr nice labrun --matrix m.yaml --out out
	assert_status 0
	grep -q '^pgbench (17\..*, server 15\.' out/trials/*-old/pgbench-1.log
	run labrun report out --format json
	assert_json 'any(.warnings[]; contains("flags differ"))'
}

@test "an older image's pgbench serves a newer image" {
	tiny_matrix m.yaml <<-'END'
		vm: {memory: 1GB}
		factors: {system: {old: {image: debian12-pg15}, new: {image: debian13-pg17}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out
	assert_status 0
	grep -q '^pgbench (15\..*, server 17\.' out/trials/*-new/pgbench-1.log
}

@test "under --local, a patch is compiled here and its slowdown is found" {
	patch_matrix sleepy-executor
	run --separate-stderr nice labrun --local --matrix m.yaml --rounds 4 --out out --format json
	assert_status 0
	assert_json '.factor_effects[0].verdict == "slower"'
	# Two clients, and 10 ms for each query.
	assert_json 'all(.trials[] | select(.variant == "patched"); .measurements[0].tps <= 200)'
	assert_json '[.builds[].server_sha256] | unique | length == 2' out/builds.json
}

@test "under --local, a patch to the catalog alone gets its own data, and is warned of" {
	printf '%s\n' '--- a/src/backend/catalog/system_views.sql' '+++ b/src/backend/catalog/system_views.sql' \
		'@@ -0,0 +1,2 @@' '+CREATE VIEW from_the_patch AS SELECT 1;' '+' >view.patch
	patch_matrix view.patch
	run --separate-stderr nice labrun --local --matrix m.yaml --out out --format json \
		--set "workloads.read.before=psql -XAtc \"SELECT to_regclass('from_the_patch')\" >view"
	assert_status 0
	assert_json 'any(.warnings[]; contains("run the very same postgres"))'
	assert_equal "$(cat out/trials/*-stock/commands-1/view)" ''
	assert_equal "$(cat out/trials/*-patched/commands-1/view)" from_the_patch
}
