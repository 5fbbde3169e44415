#!/usr/bin/env bats
# Real boots: what a measurement records beside its tps.

load ../helpers

teardown() {
	end_campaign
}

# holds WORKLOAD METRIC CONDITION
holds() {
	local rows="FROM figures WHERE workload = '$1' AND metric = '$2'"
	[ "$(sqlite3 out/results.sqlite "SELECT value $3 $rows")" = 1 ] ||
		fail "expected $2 of $1 $3, observed '$(sqlite3 out/results.sqlite "SELECT value $rows")'"
}

@test "a measurement records what it cost, what it wrote and what the kernel said" {
	# The guest's second disk holds a tar archive, and the kernel logs an error at this.
	cat >write.sql <<-'END'
		UPDATE pgbench_tellers SET tbalance = tbalance + 1;
		CHECKPOINT;
		\shell mount -r -t ext4 /dev/vdb /mnt || true
	END
	cat >m.yaml <<-'END'
		rounds: 1
		vm: {memory: 1GB, cpus: 2}
		postgres: {shared_buffers: 128MB}
		workloads:
		  read: {scale: 1, clients: 2, warmup: 1s, duration: 3s, rate: 500}
		  write: {script: write.sql, scale: 1, clients: 1, warmup: 0s, transactions: 2}
		factors:
		  pages:
		    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
	END
	run labrun --matrix m.yaml --out out
	assert_status 0

	holds read latency_samples "= (SELECT value FROM metrics WHERE name = 'transactions')"
	holds read latency_p95_ms "> (SELECT value FROM metrics WHERE name = 'latency_p50_ms')"
	for metric in cpu_us_per_tx page_faults_per_tx context_switches_per_tx page_tables_kb \
		buffer_hit_pct cpu_pgbench_pct; do
		holds read "$metric" '> 0'
	done
	holds read huge_pages_used "= (SELECT segment_bytes / 2097152 FROM starts)"
	holds read rounding_loss_kb 'BETWEEN 1 AND 2047'
	holds read swapped_out_pages '= 0'
	holds read checkpoints '= 0'
	holds write rows_written '= 20'
	holds write checkpoints '= 2'
	holds write wal_bytes '> 0'

	run sqlite3 out/results.sqlite "SELECT workload, writes, cpus,
		EXISTS (SELECT * FROM kernel_errors WHERE measurement = m.id AND line LIKE '%vdb%')
		FROM measurements m"
	assert_equal "$output" $'read|0|2|0\nwrite|1|2|1'
	run sqlite3 out/results.sqlite "SELECT count(*) > 0 FROM progress WHERE measurement = 1"
	assert_equal "$output" 1
}
