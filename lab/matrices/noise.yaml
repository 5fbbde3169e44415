# An A/A test: two variants that do not differ at all. The width of the interval is the smallest
# effect that this machine can show with these rounds and this duration, and any winner is a false
# one. It needs no boot, so it also runs with --local.
description: How much do two identical configurations differ here?
rounds: 10
postgres:
  shared_buffers: 256MB
workloads:
  read: {script: select-only, scale: 10, clients: 4, cache: prewarmed, warmup: 5s, duration: 30s}
factors:
  run:
    a: {}
    b: {}
quick:
  rounds: 4
  workloads:
    read: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
