# Ryan Cumming, "Trivial HugeTLB Benchmark", pgsql-hackers, March 2007: the second experiment, with
# nine runs of each side and the database made anew before every third. He found +2.1%, which his
# data does not support (p = 0.78): the runs after each initialisation fell from 1861 to 1703 to
# 1390 tps as the tables bloated. The report warns of that decay, if it sees it here.
#
# Where this departs from the study:
# - PostgreSQL 15 on Linux 6.1, for a patched 8.2.3 on 2.6.9. That version had only System V
#   memory, so both sides use it; sysv_hugetlb stands in for the patch.
# - The pool is as large as the segment needs. His 85 pages are too few for today's.
# - The thread mentions reboots only for the first experiment, and the second's transaction count
#   is garbled in the archive. Both are assumed to be as in the first.
# - Transparent huge pages, which did not exist, are off. So is autovacuum, as the replies imply.
#
# His first experiment, one run of each side at scale 1 (+0.5%), is:
#   labrun --matrix hugetlb-2007 --rounds 1 --set 'workloads.tpcb={scale: 1, repeats: 1}'
description: Do 2 MB pages speed up TPC-B on System V memory? (Ryan Cumming, 2007)
vm: {memory: 4GB, cpus: 2}
rounds: 3 # his three initialisations; an even number, and more, would do better
reboot: measurement
postgres:
  shared_memory_type: sysv
  shared_buffers: 160MB
  work_mem: 8MB
  fsync: off
  full_page_writes: off
  effective_cache_size: 3GB
  autovacuum: off
workloads:
  tpcb:
    script: tpcb-like
    scale: 10
    clients: 5
    threads: 1 # pgbench had no others
    transactions: 10000
    warmup: 0s
    repeats: 3
    reset: trial # the second and third runs inherit the dead rows
factors:
  pages:
    4k: {cmdline: no-hugepages}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}, sysv_hugetlb: true}
quick:
  rounds: 2
  workloads:
    tpcb: {transactions: 150}
