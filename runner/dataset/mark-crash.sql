-- The last commit before the crash says which WAL a recovery must replay. It also flushes that WAL.
SET synchronous_commit = on;
CREATE TABLE public.labrun_crash AS
SELECT redo_lsn, pg_current_wal_insert_lsn() AS end_lsn FROM pg_control_checkpoint();
