#!/usr/bin/env bats
# Profiles of real servers: planted causes, every kind of workload, and users who may not use perf.
# POSTGRES_SOURCE may name a folder or a tarball of PostgreSQL 18.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; jq and inner shells expand

load ../local
load ../images

teardown() {
	end_campaign
	[ -z "${top-}" ] || rm -r "$top"
}

# two_levels WORKLOAD_KEYS BASELINE SUBJECT: runs the variants `a` and `b` with a profile.
two_levels() {
	printf '%s\n' 'rounds: 1' 'profile_rounds: 6' "factors: {f: {a: $2, b: $3}}" \
		"workloads: {w: {scale: 1, warmup: 0s, duration: 2s, $1}}" >m.yaml
	run_local
	assert_status 0
}

# assert_top LIST NAME LEAST_US MOST_US
assert_top() {
	assert_json ".profile.$1[0] | .name == \"$2\" and .differs and .variant == \"b\" and
		.change_us_per_tx > $3 and .change_us_per_tx < $4"
}

@test "simulated profiles of identical variants keep their rate of false names" {
	run unit-tests -m slow -p /time_change
	assert_status 0
	assert_output_has 'named noise'
}

@test "a patch that burns 200 us in one function is named, with its caller" {
	[ -n "${POSTGRES_SOURCE-}" ] || fetch_postgres_source 18 sid
	local build="source: ${POSTGRES_SOURCE:-$TARBALL}, cflags: -O0"
	two_levels 'clients: 1' "{build: {$build}}" \
		"{build: {$build, patches: $PROJECT/lab/patches/busy-executor.patch}}"
	assert_top functions burn_cpu 150 260
	assert_json '.profile | .functions[0].callers[0] == "ExecutorStart" and .waits[0].name == "CPU"'
	assert_json 'all(.profile.variants[]; .unnamed_pct < 10 and .io.wal_syncs != null)'
}

@test "in a browser, a flame graph is drawn to scale, and zooms in without a script" {
	echo 'SELECT count(*) FROM generate_series(1, 100000);' >count.sql
	one_workload 'scale: 1, script: ./count.sql' 'profile: true'
	run_local
	sed '/Content-Security-Policy/d' out/report.html - >page.html <<-'END'
		<script>
		const all = [...document.querySelectorAll(".flame span")];
		const box = all.find((span) => span.textContent == "ExecMakeTableFunctionResult");
		const share = () => (100 * box.offsetWidth) / all[0].offsetWidth;
		const stated = parseFloat(box.title.split(", ")[1]);
		const drawn = share();
		const rowsFit = all.every((span) => span == all[0] ||
		  span.offsetTop - span.parentNode.parentNode.firstChild.offsetTop <= span.offsetHeight);
		box.parentNode.focus();
		document.body.textContent = `\nFACTS ${JSON.stringify({ stated, drawn, rowsFit, zoomed: share() })}\n`;
		</script>
	END
	output=$(timeout 120 chromium --headless --no-sandbox --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/browser" --window-size=1100,800 \
		--dump-dom "file://$PWD/page.html" 2>/dev/null | sed -n 's/^FACTS //p')
	assert_json '(.drawn - .stated | fabs) < 1 and .drawn < 95 and .zoomed > 99 and .rowsFit'
}

@test "a lock that makes each of four clients wait for the other three is named" {
	echo 'SELECT pg_sleep(0.01) FROM pg_advisory_xact_lock(:client_id * :apart);' >lock.sql
	two_levels 'clients: 4, script: ./lock.sql' \
		'{workloads: {w: {variables: {apart: 1}}}}' '{workloads: {w: {variables: {apart: 0}}}}'
	assert_top waits Lock:advisory 25000 45000
}

@test "a commit that waits for the disk is named, with the time that the server counted" {
	echo 'INSERT INTO pgbench_history (tid) VALUES (1);' >insert.sql
	two_levels 'clients: 1, script: ./insert.sql' \
		'{postgres: {synchronous_commit: off}}' '{postgres: {synchronous_commit: on}}'
	local counted
	counted=$(jq '.profile.variants | .[1].io.wal_sync_us - .[0].io.wal_sync_us' <<<"$output")
	assert_json '.profile.waits[0] | (.name | ascii_downcase) == "io:walsync" and .differs'
	assert_json ".profile.waits[0].change_us_per_tx / $counted | . > 0.7 and . < 1.3"
}

@test "a commit that sleeps without a wait event is not taken for CPU time" {
	echo 'INSERT INTO pgbench_history (tid) VALUES (1);' >insert.sql
	two_levels 'clients: 1, script: ./insert.sql' \
		'{}' '{postgres: {commit_delay: 20000, commit_siblings: 0}}'
	assert_top waits CPU 15000 30000
	assert_json 'any(.profile.notes[]; test("is not CPU time"))'
}

@test "two identical variants name nothing" {
	two_levels 'clients: 2' '{}' '{}'
	assert_json '.profile | (.functions | length) > 10 and all(.waits[], .functions[]; .differs | not)'
	run ! grep -qE "<span class='(more|less)[123]' title" out/report.html
	run labrun report out
	output=$(tr '\n' ' ' <<<"$output")
	assert_output_has 'No wait event and no function is shown to differ'
}

@test "a query's planning counts once, and a command's work counts whatever its unit" {
	cat >nap.sql <<-'END'
		CREATE FUNCTION nap() RETURNS int IMMUTABLE LANGUAGE plpgsql
		AS 'BEGIN PERFORM pg_sleep(0.5); RETURN 1; END';
	END
	echo 'SELECT pg_sleep(0.05);' >wait.sql
	cat >m.yaml <<-'END'
		rounds: 1
		profile: true
		factors: {f: {a: {}, b: {}}}
		x-timed: &timed {command: 'pgbench -n -f ./wait.sql -T $LABRUN_DURATION', scale: 1, warmup: 0s, duration: 1s}
		workloads:
		  plan: {query: SELECT nap(), setup: ./nap.sql, scale: 1}
		  rate: {<<: *timed, metrics: {qps: {pattern: 'tps = ([\d.]+)', better: higher}}}
		  part: {query: "SELECT pg_sleep(0.5);\n\\timing on\nSELECT 1;", scale: 1}
		  none: {<<: *timed, metrics: {mean: {pattern: 'average = ([\d.]+)', better: lower}}}
	END
	run_local
	assert_status 0
	assert_json '.profile.variants | map(select(.variant == "a")) | map(.per) == ["run", "operation", "script", "second"]
		and (.[0].waits[0].us_per_tx | . > 400000 and . < 700000)
		and (.[1].waits[0].us_per_tx | . > 30000 and . < 70000)'
	assert_json '.profile | ([.waits[].workload] | unique) == ["plan", "rate"] and
		([.notes[] | select(test("is not compared"))] | length) == 2'
}

every_kind() {
	cat >m.yaml <<-'END'
		rounds: 1
		profile: true
		factors: {f: {a: {}}}
		workloads:
		  script: {script: tpcb-like, scale: 1, clients: 2, warmup: 1s, duration: 2s,
		    during: "psql -Xc 'SELECT md5(g::text), pg_sleep(0.001) FROM (SELECT generate_series(1, 600000)) AS s(g)'"}
		  query: {query: 'SELECT count(*) FROM generate_series(1, 300000)', scale: 1}
		  command:
		    command: pgbench -n -S -T 2
		    scale: 1
		    metrics: {rate: {pattern: 'tps = ([\d.]+)', better: higher, unit: 1/s}}
		  start: {server: start, scale: 1}
		  recovery: {server: recovery, scale: 1, writes: {transactions: 500}}
	END
}

assert_every_kind() {
	assert_status 0
	assert_json '.profile.variants | map(.per) == ["transaction", "run", "operation", "run", "run"]'
	assert_json '.profile.variants | all(.functions_us_per_tx > 0) and
		map(.waits_us_per_tx > 0) == [true, true, true, false, false] and
		all(.[].waits[]; .name != "Timeout:PgSleep")'
	labrun report out --format folded >stacks
	grep -q '^a;query, scale 1;main;.*;ExecMakeTableFunctionResult' stacks
	grep -q '^a;recovery, scale 1;main;.*;StartupXLOG' stacks
	run ! grep -qE 'pg_stat_get_activity|pg_sleep|^a;query.*;InitPostgres' stacks
}

@test "every kind of workload has a profile under --local" {
	every_kind
	run_local
	assert_every_kind
}

@test "in a VM, a campaign gains a profile from an image with perf" {
	every_kind
	sed -i 's/^profile: true/vm: {memory: 1GB}/' m.yaml
	labrun --matrix m.yaml --out out >/dev/null
	run --separate-stderr labrun extend out --profile-rounds 1 --format json
	assert_json '.variants[0].image | contains("perf") | not'
	assert_json '.profile.variants[0] | .kernel_pct > 0 and .io.disk_writes > 0'
	assert_every_kind
}

# Another software event stands in for the CPU's counter, which not every machine has.
@test "a counter's samples get their time from the clock" {
	local perf
	perf=$(command -v perf)
	stand_in perf <<-END
		for word; do
			shift
			set -- "\$@" "\$(printf %s "\$word" | sed 's/^cycles/task-clock/')"
		done
		exec $perf "\$@"
	END
	echo 'SELECT count(*) FROM generate_series(1, 100000);' >count.sql
	one_workload 'scale: 1, script: ./count.sql, transactions: 100' 'profile: true'
	run_local
	local counted
	counted=$(ask "SELECT value FROM metrics WHERE name = 'cpu_us_per_tx' ORDER BY id DESC LIMIT 1")
	assert_json ".profile.variants[0] | .perf_event == \"cycles\" and
		(.functions_us_per_tx / $counted | . > 0.6 and . < 1.3)"
}

# as_nobody [WRAPPER...]: runs m.yaml as an ordinary user.
as_nobody() {
	[ "$(id -u)" -eq 0 ] || skip "only root can act as another user"
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	install -m 644 m.yaml "$top"
	install "$(command -v labrun)" "$top"
	chown nobody "$top"
	run --separate-stderr "$@" setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
		env -i -C "$top" HOME="$top" PATH=/usr/bin:/bin ./labrun --local --matrix m.yaml --format json
	assert_status 0
}

@test "an ordinary user gets what kernel.perf_event_paranoid allows, and is told the rest" {
	every_kind
	as_nobody
	local paranoid
	paranoid=$(</proc/sys/kernel/perf_event_paranoid)
	assert_json ".profile | .variants[0].waits_us_per_tx > 0 and
		all(.variants[]; (.functions_us_per_tx > 0) == ($paranoid <= 2)) and
		any(.notes[]; test(\"perf_event_paranoid is $paranoid\")) == ($paranoid >= 2)"
}

@test "where a container's filter refuses perf, the wait events are kept" {
	[ "$(uname -m)" = x86_64 ] || skip "the filter knows the system call by its number"
	cat >without-perf.py <<-'END'
		import ctypes, os, struct, sys
		# The filter loads the call's number, fails perf_event_open with EPERM, and allows the rest.
		steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 298), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
		code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
		prctl = ctypes.CDLL(None).prctl
		assert prctl(38, 1, 0, 0, 0) == 0
		assert prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
		os.execvp(sys.argv[1], sys.argv[1:])
	END
	every_kind
	as_nobody python3 without-perf.py
	assert_stderr_has 'the profile will have wait events but no functions'
	assert_json '.profile | .good_trials == 1 and .variants[0].waits_us_per_tx > 0 and
		all(.variants[]; .functions_us_per_tx == null) and any(.notes[]; test("perf_event_paranoid"))'
}

@test "after kill -9 no perf is left, and resume finishes the profile" {
	local count=$PWD/count
	one_workload "scale: 1, during: 'echo >>$count', script: ./wait.sql, transactions: 1" 'profile_rounds: 2'
	echo "\\shell [ \$(wc -l <$count) != 3 ] || sleep 600" >wait.sql
	touch count
	start_campaign --local --matrix m.yaml --out out
	await 120 bash -c '[ "$(wc -l <count)" = 3 ]'
	local perf
	perf=$(pgrep -f "^perf record .*--pid=.*\b$(campaign_vm)\b")
	kill -KILL "$campaign"
	await_campaign
	await 60 bash -c '! grep -qs . "/proc/$1/cmdline"' bash "$perf"

	run labrun extend out --profile
	assert_status 2
	run --separate-stderr labrun resume out --format json
	assert_status 0
	assert_stderr_has '1 of 3 trials to go'
	assert_json '(.trials | length) == 1 and .profile.good_trials == 2 and .profile.design == "fixed"'
}

@test "shards share the profiled rounds, and their merged results can be extended" {
	one_workload 'scale: 1, transactions: 2000' 'profile_rounds: 2'
	for shard in 1 2 3; do
		LABRUN_MACHINE=node$shard labrun --local --matrix m.yaml --rounds 3 --seed 1 --shard $shard/3 \
			--out part$shard >/dev/null
	done
	run --separate-stderr labrun merge part? --out out --format json
	assert_json '.good_trials == 3 and .profile.good_trials == 2 and .profile.variants[0].n == 2'
	assert_equal "$(cd out/trials && echo profiled-*)" 'profiled-001-a profiled-002-a'
	run --separate-stderr labrun extend out --rounds 1 --profile --format json
	assert_json '.good_trials == 4 and .profile.good_trials == 3 and .profile.design == "sequential"'
}
