-- Without pg_stat_io, the server has no count of its syncs, and no whole time for its writes.
SELECT sum(blks_read) AS data_reads,
       1000 * sum(blk_read_time) FILTER (WHERE current_setting('track_io_timing')::boolean)
           AS data_read_us,
       (SELECT buffers_checkpoint + buffers_clean + buffers_backend FROM pg_stat_bgwriter)
           AS data_writes
FROM pg_stat_database;
