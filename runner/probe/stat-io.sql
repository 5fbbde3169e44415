-- Each column is named after its metric. Up to version 17, pg_stat_io counts blocks. From 18 it
-- counts calls, which may take several blocks, and has columns for their bytes.
SELECT sum(coalesce((io->>'write_bytes')::numeric / block_size, writes)) AS buffers_written,
       sum(coalesce((io->>'extend_bytes')::numeric / block_size, extends)) AS buffers_extended,
       sum(reads) FILTER (WHERE io ? 'read_bytes') AS read_calls
FROM pg_stat_io, to_jsonb(pg_stat_io) AS io,
     CAST(current_setting('block_size') AS integer) AS block_size
WHERE backend_type IN ('client backend', 'background worker') AND object <> 'wal';
