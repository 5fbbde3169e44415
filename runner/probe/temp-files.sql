-- The column is named after its metric.
SELECT pg_stat_get_db_temp_bytes(oid) AS temp_bytes
FROM pg_database
WHERE datname = current_database() AND current_setting('track_counts')::boolean;
