# A matrix whose figures show whether the blocks of indexes are counted.

# index_matrix FILE. The table has 1,640 blocks and its index 276, of which 128 fit in the buffers.
index_matrix() {
	cat >"$1" <<-'END'
		rounds: 1
		postgres: {shared_buffers: 1MB, enable_seqscan: off, enable_bitmapscan: off}
		workloads:
		  lookups: {script: select-only, scale: 1, clients: 1, warmup: 0s, transactions: 500}
		  scan: {query: SELECT count(aid) FROM pgbench_accounts, scale: 1}
		factors: {run: {a: {}}}
	END
}

# A lookup hits the index's root, which is a third of its blocks, and hardly ever the table. The
# scan reads only the index.
assert_indexes_counted() {
	assert_status 0
	assert_json '.trials[0].measurements | map(.metrics) |
		.[0].buffer_hit_pct > 30 and .[1].buffers_read >= 140 and .[1].buffers_read < 400'
}
