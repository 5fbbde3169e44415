# Thomas Munro, "Shared Memory: How to use SYSV rather than MMAP ?", pgsql-hackers, December 2018,
# on FreeBSD 12.0 with 40 CPUs. System V and mmap came out within about 1% of each other. With the
# segment pinned, System V gained 4% to 6% from 48 clients up.
#
# Where this departs from the study:
# - PostgreSQL 15 on Linux 6.1. Linux has no kern.ipc.shm_use_phys. The nearest is SHM_LOCK
#   (sysv_lock), which only prevents swapping, so do not expect that gain.
# - FreeBSD used superpages by itself. Linux's counterpart is shared memory on THP, the level `thp`.
# - The thread left open whether larger buffers or smaller pages would widen the gap. The second
#   factor asks both; for the study alone, add --only mmap/thp --only sysv/thp --only locked/thp.
# - The machine's memory, the rounds and the warm-up are our choice.
description: Is System V shared memory faster than mmap, pinned or not? (Thomas Munro, 2018)
vm: {memory: 64GB, cpus: 40}
rounds: 4
cmdline: no-hugepages
postgres:
  shared_buffers: 6GB
workloads:
  read:
    script: select-only
    scale: 600
    clients: [1, 3, 6, 9, 12, 15, 18, 24, 32, 48, 64, 80]
    cache: prewarmed
    warmup: 10s
    duration: 60s
x-thp: &thp {kernel/mm/transparent_hugepage/shmem_enabled: always}
factors:
  shm:
    mmap: {postgres: {shared_memory_type: mmap}}
    sysv: {postgres: {shared_memory_type: sysv}}
    locked: {postgres: {shared_memory_type: sysv}, sysv_lock: true}
  memory:
    thp: {sysfs: *thp}
    4k: {sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: never}}
    thp-large: {sysfs: *thp, postgres: {shared_buffers: 16GB}} # all the data fits
quick: # the data is still half as large again as the buffers, or fits
  vm: {memory: 2GB, cpus: 2}
  rounds: 2
  postgres: {shared_buffers: 20MB}
  workloads:
    read: {scale: 2, clients: [1, 6], cache: warm, warmup: 0s, duration: 1s}
  factors:
    memory:
      thp-large: {postgres: {shared_buffers: 64MB}}
