-- Only the user's tables and indexes count, so that reading the counters does not move them.
SELECT sum(pg_stat_get_blocks_fetched(oid)),
       sum(pg_stat_get_blocks_hit(oid)),
       sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
           + pg_stat_get_tuples_deleted(oid)),
       pg_current_wal_insert_lsn() - '0/0'
FROM pg_class
WHERE oid >= 16384 AND current_setting('track_counts')::boolean;
