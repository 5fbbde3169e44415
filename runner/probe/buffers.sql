-- Only the user's relations count, so that reading the counters does not move them. The views stay
-- the same where the functions behind them do not. A TOAST table has a row of its own.
SELECT sum(read) AS buffers_read, sum(hit) AS buffers_hit
FROM (SELECT relid, heap_blks_read, heap_blks_hit FROM pg_statio_all_tables
      UNION ALL SELECT indexrelid, idx_blks_read, idx_blks_hit FROM pg_statio_all_indexes
      UNION ALL SELECT relid, blks_read, blks_hit FROM pg_statio_all_sequences)
     AS relations(oid, read, hit)
WHERE oid >= 16384 AND current_setting('track_counts')::boolean;
