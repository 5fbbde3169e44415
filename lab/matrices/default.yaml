# A first look: three page sizes by two kinds of shared memory, with a fresh boot for each of
# the 24 trials. The runs are short, so only a large effect will show. For a real study, copy
# this file and raise shared_buffers, scale, duration and rounds. docs/reference/ has every key.
description: Do page size and the kind of shared memory change throughput?
image: debian12-pg15
vm: {memory: 4GB, cpus: 2}
rounds: 4
margin: 2% # smaller differences do not matter
postgres:
  shared_buffers: 256MB
workloads:
  read:
    script: select-only
    scale: 10 # about 150 MB, so all of it fits in shared_buffers
    clients: [1, 4]
    warmup: 1s
    duration: 3s
factors: # the first level of each factor is the baseline
  pages:
    4k: {cmdline: no-hugepages, postgres: {huge_pages: off}}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
    1g: {cmdline: hugetlb-1g, postgres: {huge_pages: on, huge_page_size: 1GB}}
  shm:
    mmap: {postgres: {shared_memory_type: mmap}}
    # Stock PostgreSQL cannot put System V memory on huge pages; sysv_hugetlb does it.
    sysv: {postgres: {shared_memory_type: sysv}, sysv_hugetlb: true}
exclude: [] # for example, [{pages: 1g, shm: sysv}]
quick: # what --quick changes: enough to see every variant work
  rounds: 2
  workloads:
    read: {scale: 1, clients: 4, duration: 2s}
