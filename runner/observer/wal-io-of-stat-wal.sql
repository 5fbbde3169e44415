SELECT wal_write AS wal_writes,
       CASE WHEN is_timed THEN 1000 * wal_write_time END AS wal_write_us,
       wal_sync AS wal_syncs,
       CASE WHEN is_timed THEN 1000 * wal_sync_time END AS wal_sync_us
FROM pg_stat_wal, CAST(current_setting('track_wal_io_timing') AS boolean) AS is_timed;
