# Percona's benchmark of PostgreSQL 11 with large Linux pages, on 56 threads and 256 GB. It found
# that the gain grows with the clients, and with the data while that fits the buffers; that 1 GB
# pages lead at high client counts; and that throughput falls once the data outgrows the buffers.
# It takes about four days, and a machine of that size.
#
# Where this departs from the study:
# - PostgreSQL 15 on Linux 6.1, for 11 on 4.13.
# - The text names neither the script nor the client counts, and gives the other sizes only as a
#   range. Those are our choice: select-only, which is the most sensitive to the TLB.
# - The buffers are prewarmed, so that no run spends its first minutes reading the disk.
# - The 2 MB pool is as large as the segment needs, and max_connections admits the clients.
# - The study tried ext4 and xfs. This uses ext4; for the other, add --set vm.filesystem=xfs.
description: How do 2 MB and 1 GB pages pay off as clients and data grow? (Percona, 2018)
vm: {memory: 256GB, cpus: 56}
rounds: 3 # the study averaged three runs
postgres:
  shared_buffers: 64GB
  work_mem: 1GB
  maintenance_work_mem: 2GB
  effective_cache_size: 200GB
  random_page_cost: 1
  seq_page_cost: 1
  synchronous_commit: on
  min_wal_size: 1GB
  max_wal_size: 100GB
  wal_compression: on
  checkpoint_timeout: 10min
  checkpoint_completion_target: 0.9
  autovacuum_vacuum_scale_factor: 0.4
  max_connections: 300
x-run: &run {script: select-only, cache: prewarmed, warmup: 1min, duration: 30min}
workloads:
  by-clients: # one database that fits the buffers, and one that does not
    <<: *run
    size: [48GB, 96GB]
    clients: [1, 8, 16, 32, 64, 128, 256]
  by-size:
    <<: *run
    size: [8GB, 16GB, 32GB, 48GB, 64GB, 96GB]
    clients: 32
factors:
  pages:
    4k: {cmdline: no-hugepages}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
    1g: {cmdline: hugetlb-1g-default, hugepages: 100, postgres: {huge_pages: on}}
quick: # the data is still 75% and 150% of the buffers
  vm: {memory: 4GB, cpus: 2}
  rounds: 2
  postgres: {shared_buffers: 40MB, effective_cache_size: 2GB}
  workloads:
    by-clients: {size: [75%, 150%], clients: [1, 4], warmup: 0s, duration: 1s}
    by-size: {size: [37%, 75%, 150%], clients: 2, warmup: 0s, duration: 1s}
  factors:
    pages:
      1g: {hugepages: 1}
