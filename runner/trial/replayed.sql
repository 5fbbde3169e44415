-- The bytes of WAL that were written before the crash, and those that this start has replayed.
SELECT end_lsn - redo_lsn, pg_last_wal_replay_lsn() - redo_lsn FROM public.labrun_crash;
