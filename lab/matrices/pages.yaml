# What are huge pages worth on this machine? `labrun --matrix pages --local` answers with no root,
# no pool and no reboot, on Linux 6.1 or later. It takes about 2 GB of memory.
#
# Both variants fault their whole segment in as they start, so only the size of the pages differs.
description: What are huge pages worth for the shared buffers here?
rounds: auto
budget: 4min
pin: true
postgres:
  shared_buffers: 512MB
workloads:
  read:
    script: select-only
    size: 75% # of shared_buffers, so that a larger setting brings more data
    protocol: prepared
    clients: 2
    cache: prewarmed
    warmup: 0s # the buffers are full already, and each run of pgbench gets new backends
    duration: 4s
factors:
  pages:
    4k: {segment_pages: 4kB}
    2m: {segment_pages: thp}
quick:
  budget: 1min
  postgres: {shared_buffers: 128MB}
  workloads:
    read: {duration: 1s}
