-- Only the user's tables count, so that reading the counters does not move them.
-- The checkpointer waits in its main loop only between checkpoints.
SELECT sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
           + pg_stat_get_tuples_deleted(oid)),
       pg_current_wal_insert_lsn() - '0/0',
       (pg_control_checkpoint()).checkpoint_lsn - '0/0',
       (SELECT count(*) FROM pg_stat_get_activity(NULL)
        WHERE backend_type = 'checkpointer' AND wait_event IS DISTINCT FROM 'CheckpointerMain')
FROM pg_class
WHERE oid >= 16384 AND current_setting('track_counts')::boolean;
