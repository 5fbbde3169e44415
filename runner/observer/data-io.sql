-- Each column is named after its figure. Extending a file counts as writing to it.
SELECT sum(reads) AS data_reads,
       1000 * sum(read_time) FILTER (WHERE is_timed) AS data_read_us,
       sum(writes) + sum(extends) AS data_writes,
       1000 * sum(write_time + coalesce(extend_time, 0)) FILTER (WHERE is_timed) AS data_write_us,
       sum(fsyncs) AS data_syncs,
       1000 * sum(fsync_time) FILTER (WHERE is_timed) AS data_sync_us
FROM pg_stat_io, CAST(current_setting('track_io_timing') AS boolean) AS is_timed
WHERE object <> 'wal';
