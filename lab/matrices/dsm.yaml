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
    # The proof. `during` catches a worker of pgbench's query, notes the shared mappings that it has
    # and the postmaster lacks, and ends. `after` fails the trial unless they are of the kind that
    # was asked for. Workers live for milliseconds, so the server itself does the looking.
    during: |
      psql -XAtq -v ON_ERROR_STOP=1 -v postmaster="$LABRUN_SERVER_PID" >worker.txt <<'END'
      CREATE FUNCTION pg_temp.mappings(pid int) RETURNS SETOF text LANGUAGE plpgsql AS $$
      BEGIN
        RETURN QUERY SELECT name[1] FROM regexp_matches(
          pg_read_file(format('/proc/%s/maps', pid), 0, 1000000), ' rw-s [^/\n]*(/.*)', 'gn') AS name;
      EXCEPTION WHEN others THEN -- it has just ended
      END $$;
      CREATE FUNCTION pg_temp.catch(postmaster int) RETURNS SETOF text LANGUAGE plpgsql AS $$
      BEGIN
        LOOP
          PERFORM pg_sleep(0.002), pg_stat_clear_snapshot();
          RETURN QUERY
            SELECT pg_temp.mappings(pid) FROM pg_stat_activity
            WHERE backend_type = 'parallel worker' AND application_name = 'pgbench'
            EXCEPT SELECT pg_temp.mappings(postmaster);
          EXIT WHEN FOUND;
        END LOOP;
      END $$;
      SET max_parallel_workers_per_gather = 0;
      SELECT pg_temp.catch(:postmaster);
      END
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
