-- The columns are those of StatisticsViews, in order.
SELECT current_setting('stats_temp_directory', true) IS NOT NULL,
       to_regclass('pg_catalog.pg_stat_io') IS NOT NULL,
       to_regclass('pg_catalog.pg_stat_wal') IS NOT NULL,
       to_regclass('pg_catalog.pg_stat_checkpointer') IS NOT NULL,
       EXISTS (SELECT FROM pg_attribute
               WHERE attrelid = to_regclass('pg_catalog.pg_stat_wal') AND attname = 'wal_write');
