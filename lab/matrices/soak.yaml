# What Jim Nasby advised in the thread behind hugetlb-2007: a long run with autovacuum on, so that
# checkpoints and vacuum are part of the figure. Read the chart of throughput over time. One round
# can give no verdict; for that, add --rounds 6.
description: Do 2 MB pages change throughput over hours of writing, with autovacuum on?
vm: {memory: 4GB, cpus: 2}
rounds: 1
postgres:
  shared_buffers: 1GB
  autovacuum: on
  checkpoint_timeout: 5min
  max_wal_size: 4GB
  log_autovacuum_min_duration: 0 # each vacuum and checkpoint goes into the trial's server log
  log_checkpoints: on
workloads:
  write: {script: tpcb-like, scale: 50, clients: 8, cache: prewarmed, warmup: 0s, duration: 4h}
factors:
  pages:
    4k: {cmdline: no-hugepages}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
quick: # short, but still with vacuums and a checkpoint
  postgres: {shared_buffers: 128MB, autovacuum_naptime: 5s, checkpoint_timeout: 30s}
  workloads:
    write: {scale: 2, clients: 2, duration: 45s}
