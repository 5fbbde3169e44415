-- The control file names a checkpoint as soon as that has finished. The statistics will not do: they
-- count the checkpoints that an idle server skips, and lag behind a busy one.
SELECT (pg_control_checkpoint()).checkpoint_lsn - '0/0',
       pg_current_wal_insert_lsn() - '0/0',
       extract(epoch FROM current_setting('checkpoint_timeout')::interval);
