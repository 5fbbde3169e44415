#!/usr/bin/env bats
# Machines unlike Debian's guests: a server packaged in another way, and other programs at work.

load ../local

teardown() {
	[ -z "${top-}" ] || rm -r "$top"
	end_campaign
}

@test "the log reaches the trial although the sample file collects it, as in the RPM packages" {
	local installed version
	installed=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | sort -V | tail -n 1)
	version=$(cut -d / -f 5 <<<"$installed")
	# A server finds its files relative to its program.
	top=$(mktemp -d /tmp/labrun-test.XXXXXX)
	chmod 755 "$top"
	mkdir -p "$top"/{lib,share}/postgresql "$top/lib/postgresql/$version"
	cp -R "/usr/lib/postgresql/$version/bin" "$top/lib/postgresql/$version"
	ln -s "/usr/lib/postgresql/$version/lib" "$top/lib/postgresql/$version"
	cp -RL "/usr/share/postgresql/$version" "$top/share/postgresql"
	printf '%s\n' 'logging_collector = on' "log_destination = 'csvlog'" "cluster_name = 'rpm'" \
		>>"$top/share/postgresql/$version/postgresql.conf.sample"

	one_workload "scale: 1, before: 'psql -c \"SELECT no_such_\$(psql -Atc \"SHOW cluster_name\")\" || true'" \
		"bindir: $top/lib/postgresql/$version/bin"
	run_local
	assert_status 0
	grep -q 'ERROR:  column "no_such_rpm" does not exist' out/trials/*/server-*.log
}

@test "another program's CPU time is counted, and labrun's own is not" {
	[ "$(id -u)" -eq 0 ] && unshare --pid --fork --mount-proc true ||
		skip "only a namespace of its own hides this machine's other programs"
	cat >m.yaml <<-'END'
		rounds: 1
		factors: {run: {a: {}}}
		workloads:
		  alone: {scale: 1, clients: 1, warmup: 0s, duration: 1s}
		  beside: {scale: 1, clients: 1, warmup: 0s, duration: 1s, before: 'echo >WORK/begin'}
	END
	sed -i "s|WORK|$PWD|" m.yaml
	mkfifo begin
	unshare --pid --fork --mount-proc sh -c '
		{ read -r _ <begin && while :; do :; done; } &
		labrun --local --matrix m.yaml --out out; exit'
	local others="SELECT value FROM figures WHERE metric = 'cpu_others_pct' AND workload ="
	assert_equal "$(ask "$others 'alone'")" 0.0
	assert_equal "$(ask "SELECT ($others 'beside') > 0")" 1
}
