# Both images are Debian unstable, with the same kernel and libraries, and the pgbench of 18 drives
# both servers. docs/guides/versions.md has the rest.
description: Is PostgreSQL 19 as fast as 18?
rounds: 6
cmdline: no-hugepages
postgres:
  shared_buffers: 512MB
workloads:
  read: {script: select-only, scale: 20, clients: 8, cache: prewarmed, duration: 30s}
  write: {script: tpcb-like, scale: 20, clients: 8, duration: 30s}
factors:
  version:
    pg18: {image: sid-pg18}
    pg19: {image: sid-pg19}
quick:
  rounds: 2
  workloads:
    read: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
    write: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
