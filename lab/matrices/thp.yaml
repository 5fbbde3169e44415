# Transparent huge pages (THP) have two switches, and the well-known one does nothing for shared
# buffers: it covers only each backend's private memory. Every trial reads both back, and proves
# from the server's mappings whether its segment is on THP.
description: Do transparent huge pages help, for private memory or for the shared buffers?
vm: {memory: 4GB, cpus: 2}
rounds: 6
postgres:
  shared_buffers: 1GB
workloads:
  read: {script: select-only, scale: 50, clients: [4, 16], cache: prewarmed, warmup: 10s, duration: 1min}
factors:
  thp:
    never:
      append: transparent_hugepage=never
      sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: never}
    always: # private memory only
      append: transparent_hugepage=always
      sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: never}
    shmem: # the shared segment too
      append: transparent_hugepage=always
      sysfs: {kernel/mm/transparent_hugepage/shmem_enabled: always}
quick:
  rounds: 2
  postgres: {shared_buffers: 128MB}
  workloads:
    read: {scale: 1, clients: 4, warmup: 1s, duration: 2s}
