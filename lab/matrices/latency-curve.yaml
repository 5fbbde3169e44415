# How does the p99 latency grow with the offered load, with and without synchronous commits?
# `labrun --matrix latency-curve --local` draws a curve for each, and marks where it saturates.
#
# Choose the rates for your machine, so that the last is more than the slower variant can hold:
# --set 'workloads.write.rate=[1000, 2000, 4000, 8000]'.
description: How does the p99 latency grow with the load, with and without synchronous commits?
rounds: 6
metric: latency_p99_ms
postgres:
  shared_buffers: 512MB
workloads:
  write:
    script: simple-update
    scale: 10
    clients: 8
    protocol: prepared
    rate: [500, 1000, 2000, 4000, 8000, 16000]
    warmup: 2s
    duration: 20s
factors:
  commit:
    sync: {postgres: {synchronous_commit: on}}
    async: {postgres: {synchronous_commit: off}}
quick:
  rounds: 2
  postgres: {shared_buffers: 128MB}
  workloads:
    write: {scale: 1, clients: 2, rate: [500, 2000, 8000, 32000], warmup: 0s, duration: 1s}
