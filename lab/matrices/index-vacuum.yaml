# VACUUM reads every index once for each time that its memory fills with dead rows. This times one
# VACUUM after the same deletes, with little memory and with enough.
# docs/guides/vacuum.md has the rest.
description: What does too little maintenance_work_mem cost a vacuum of indexes?
rounds: 6
postgres:
  autovacuum: off
  shared_buffers: 16MB
workloads:
  vacuum:
    scale: 100
    prepare: |
      CREATE INDEX ON pgbench_accounts (bid, aid);
      DELETE FROM pgbench_accounts WHERE aid % 2 = 0;
      CHECKPOINT;
    query: VACUUM (INDEX_CLEANUP ON) pgbench_accounts
factors:
  memory:
    256MB: {postgres: {maintenance_work_mem: 256MB}}
    1MB: {postgres: {maintenance_work_mem: 1MB}}
quick:
  rounds: 2
  workloads:
    vacuum: {scale: 4}
