-- The columns are those of ServerSetting, in order.
SELECT lower(name), setting, coalesce(unit, ''), vartype, source, current_setting(name),
       coalesce(array_to_string(enumvals, ','), '')
FROM pg_settings
WHERE source <> 'default' OR name IN ('server_version', 'wal_buffers');
