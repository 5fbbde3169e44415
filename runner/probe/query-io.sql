-- Each column is named after its metric. Only the user's tables and indexes count towards the
-- buffers, so that reading these counters does not move them.
SELECT (SELECT sum(pg_stat_get_blocks_fetched(oid) - pg_stat_get_blocks_hit(oid))
        FROM pg_class WHERE oid >= 16384) AS buffers_read,
       pg_stat_get_db_temp_bytes(oid) AS temp_bytes
FROM pg_database
WHERE datname = current_database() AND current_setting('track_counts')::boolean;
