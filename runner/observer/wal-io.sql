SELECT sum(writes) AS wal_writes,
       1000 * sum(write_time) FILTER (WHERE is_timed) AS wal_write_us,
       sum(fsyncs) AS wal_syncs,
       1000 * sum(fsync_time) FILTER (WHERE is_timed) AS wal_sync_us
FROM pg_stat_io, CAST(current_setting('track_wal_io_timing') AS boolean) AS is_timed
WHERE object = 'wal';
