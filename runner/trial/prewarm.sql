-- Reads the user's tables and indexes into the buffers, and counts all blocks and those read.
-- The largest go first, so that they are the ones evicted if not everything fits.
-- The transaction is never committed, which leaves the data without the extension.
BEGIN;
CREATE EXTENSION IF NOT EXISTS pg_prewarm;
SELECT coalesce(sum(blocks), 0), coalesce(sum(pg_prewarm(oid)), 0)
FROM (SELECT oid, pg_relation_size(oid) / current_setting('block_size')::int AS blocks
      FROM pg_class
      WHERE oid >= 16384 AND relkind IN ('r', 'i', 'm', 't')
      ORDER BY blocks DESC, oid) AS relations;
