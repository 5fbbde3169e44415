-- Writes :rows lines of about 270 bytes to :file in the data directory, for a COPY to load.
-- The table is unlogged, so that the time goes to reading the lines and not to the WAL.
CREATE UNLOGGED TABLE loaded (id bigint, body text);
SELECT current_setting('data_directory') || '/' || :'file' AS path \gset
COPY (SELECT id, repeat(md5(id::text), 8) FROM generate_series(1, :rows) AS id) TO :'path';
