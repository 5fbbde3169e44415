# A cluster crashes once, and every trial replays the same WAL on a fresh copy of it. A recovery
# whose buffers cannot hold the pages that it changes must write them out and read them again.
# docs/guides/recovery.md has the rest.
description: Does shared_buffers shorten crash recovery?
rounds: 6
workloads:
  replay:
    server: recovery
    scale: 50
    writes: {script: tpcb-like, transactions: 500000}
factors:
  buffers:
    16MB: {postgres: {shared_buffers: 16MB}}
    512MB: {postgres: {shared_buffers: 512MB}}
quick:
  rounds: 2
  workloads:
    replay: {scale: 2, writes: {transactions: 5000}}
