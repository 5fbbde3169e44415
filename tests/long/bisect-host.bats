#!/usr/bin/env bats
# A bisection on a rehearsal host, which each step leases, boots and restores.

load ../helpers
load ../hosts

setup_file() {
	start_rig bios
}

teardown_file() {
	stop_rig
}

# The WAL of a transaction stands in for the server's speed, since emulation adds no noise to it.
# Slices let the servers of a round share one boot.
@test "of three servers on a host, the one that changes the metric is named and confirmed" {
	set_host_key boot_timeout 10min
	set_host_key boot kexec
	on_rig sh -e <<-'END'
		for name in good same wordy; do
			mkdir -p /srv/$name
			cp -R /usr/lib/postgresql/15/bin /srv/$name
			ln -s /usr/lib/postgresql/15/lib /srv/$name
		done
		sync
	END
	cat >message.sql <<-'END'
		SELECT pg_logical_emit_message(true, '', repeat('x', CASE WHEN setting ~ 'wordy' THEN 40000 ELSE 20000 END))
		FROM pg_config WHERE name = 'BINDIR';
	END
	cat >m.yaml <<-'END'
		postgres: {shared_buffers: 16MB, fsync: off}
		workloads:
		  w: {script: message.sql, scale: 1, clients: 1, warmup: 0s, duration: 1s, metric: wal_bytes_per_tx}
	END
	run --separate-stderr labrun bisect --host rig --matrix m.yaml --rounds 2 --slice 300ms --out out \
		--format json --list bindir=/srv/good/bin,/srv/same/bin,/srv/wordy/bin
	assert_status 0
	assert_json '[.steps[].outcome] == ["slower", "good", "slower"] and .trials == 14'
	assert_json '[.culprits[] | .name, (.effect_pct / 10 | round)] == ["/srv/wordy/bin", 10]'
	assert_restored
}
