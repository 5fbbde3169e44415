# PostgreSQL 18 can have other processes read ahead for a query. This times one scan of a table that
# is in no cache. It needs version 18 or later: name yours with --set bindir=FOLDER, and run with
# --local. docs/guides/cold-reads.md has the rest.
description: Does io_method speed up a cold scan?
rounds: 6
bindir: /usr/lib/postgresql/18/bin
postgres:
  max_parallel_workers_per_gather: 0
workloads:
  scan:
    query: SELECT count(*), sum(abalance) FROM pgbench_accounts
    scale: 200
    cache: cold
factors:
  io_method:
    sync: {postgres: {io_method: sync}}
    worker: {postgres: {io_method: worker}}
    # For a server that was built with liburing:
    # io_uring: {postgres: {io_method: io_uring}}
quick:
  rounds: 2
  workloads:
    scan: {scale: 2}
