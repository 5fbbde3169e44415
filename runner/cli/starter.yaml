# A matrix describes one experiment. This one runs as it is; change it to ask your own question.
# Add --dry-run to check it without a boot, --quick for a short try, --local to run it without VMs.
description: Do larger buffers help?

rounds: auto # until every comparison has a verdict; or a number of trials of each variant
budget: 30min # the time after which `rounds: auto` stops without one
margin: 2% # smaller differences do not matter to you
# profile: true # adds rounds that show which wait events and functions take the time

# Settings at the top apply to every variant.
# vm: {memory: 4GB, cpus: 2}
postgres:
  max_wal_size: 2GB

# Every trial runs every workload, at each scale and client count.
workloads:
  read:
    script: select-only # or simple-update, tpcb-like, ./mine.sql, or [select-only@9, ./mine.sql@1]
    scale: 20 # a scale of 100 is about 1.5 GB; or give `size: 300MB`
    clients: [1, 4]
    cache: prewarmed # or warm, or cold
    warmup: 5s
    duration: 30s
    # setup: ./schema.sql # your own tables: SQL, or a dump
    # during: vmstat 1 # runs on the target; what it writes is kept with the trial

# One level of each factor makes a variant. The first level of each is the baseline.
factors:
  buffers:
    small: {postgres: {shared_buffers: 32MB}}
    large: {postgres: {shared_buffers: 512MB}}
  # A second factor is crossed with the first. This one needs boots, so it cannot run under --local.
  # pages:
  #   4k: {cmdline: no-hugepages}
  #   2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}

quick: # what --quick changes
  rounds: 2
  workloads:
    read: {scale: 1, clients: 2, warmup: 0s, duration: 1s}
