# Parallel queries exchange data through dynamic shared memory, which is separate from the main
# segment and mapped anew for every query. It needs no boot, so it also runs with --local.
description: Does the kind of dynamic shared memory change a parallel query's speed?
vm: {memory: 4GB, cpus: 2}
rounds: 6
postgres:
  shared_buffers: 512MB
  work_mem: 64MB # so that the hash table stays in memory
  max_parallel_workers_per_gather: 2
  # These leave the planner no choice but a parallel hash join.
  parallel_setup_cost: 0
  parallel_tuple_cost: 0
  min_parallel_table_scan_size: 0
  min_parallel_index_scan_size: 0
  enable_mergejoin: off
  enable_nestloop: off
  jit: off
workloads:
  join:
    script: parallel-join
    variables: {rows: 100000}
    scale: 10
    clients: 1
    cache: prewarmed
    warmup: 5s
    duration: 30s
    # The proof. `during` catches a worker of pgbench's query with a shared mapping that the
    # postmaster lacks, notes its name, and ends. `after` fails the trial unless it is of the kind
    # that was asked for.
    during: |
      mappings() { awk '$2 == "rw-s" { print $6 }' "/proc/$1/maps" 2>/dev/null; }
      mappings "$LABRUN_SERVER_PID" >postmaster.txt
      until [ -s worker.txt ]; do
        sleep 0.05
        for pid in $(grep -las '^postgres: parallel worker' /proc/[0-9]*/cmdline | cut -d / -f 3); do
          grep -qs "^PPid:.$LABRUN_SERVER_PID$" "/proc/$pid/status" || continue
          mappings "$pid" | grep -vxFf postmaster.txt >>worker.txt || true
        done
      done
    after: |
      kind=$(psql -XAtc 'SHOW dynamic_shared_memory_type')
      case $kind in
        posix) name=/dev/shm/PostgreSQL ;;
        sysv) name=/SYSV ;;
        mmap) name=/pg_dynshmem/mmap ;;
      esac
      [ -s worker.txt ] || { echo "no parallel worker had dynamic shared memory"; exit 1; }
      if grep -vF "$name" worker.txt; then echo "that is not $kind memory"; exit 1; fi
factors:
  dsm:
    posix: {postgres: {dynamic_shared_memory_type: posix}}
    sysv: {postgres: {dynamic_shared_memory_type: sysv}}
    mmap: {postgres: {dynamic_shared_memory_type: mmap}} # files in the data folder
quick:
  rounds: 2
  workloads:
    join: {scale: 1, variables: {rows: 50000}, warmup: 0s, duration: 4s}
