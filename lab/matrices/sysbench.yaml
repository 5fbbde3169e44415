# Two installed versions of PostgreSQL under sysbench. Run it with --local or on a host, and point
# each `bindir` at your own programs. docs/guides/sysbench.md shows how to run it in VMs.
#
# labrun tells sysbench where the server is. Each unit of scale is 10,000 rows in each table.
description: Is PostgreSQL 18 as fast as 15 under sysbench?
rounds: 6
margin: 5%
postgres:
  shared_buffers: 512MB
workloads:
  oltp:
    setup_command: >-
      sysbench oltp_read_only --db-driver=pgsql --tables=4 --table-size=${LABRUN_SCALE}0000
      --rand-seed=1 prepare
    command: >-
      sysbench oltp_read_only --db-driver=pgsql --tables=4 --table-size=${LABRUN_SCALE}0000
      --threads=$LABRUN_CLIENTS --time=$LABRUN_DURATION --rand-seed=$LABRUN_SEED run
    metrics:
      qps: {pattern: 'queries: +\d+ +\(([\d.]+) per sec', better: higher, unit: 1/s}
      # These are labrun's own names. `transactions` also gives the costs per transaction.
      tps: {pattern: 'transactions: +\d+ +\(([\d.]+) per sec'}
      transactions: {pattern: 'transactions: +(\d+)'}
      failed_transactions: {pattern: 'ignored errors: +(\d+)'}
      latency_p95_ms: {pattern: '95th percentile: +([\d.]+)'}
    scale: 10
    clients: 4
    cache: prewarmed
    warmup: 2s
    duration: 30s
factors:
  version:
    pg15: {bindir: /usr/lib/postgresql/15/bin}
    pg18: {bindir: /usr/lib/postgresql/18/bin}
quick:
  rounds: 2
  workloads:
    oltp: {scale: 1, clients: 2, warmup: 0s, duration: 2s}
