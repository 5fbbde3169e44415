-- The columns are those of ServerSetting, in order.
SELECT lower(name), setting, coalesce(unit, ''), vartype, source, current_setting(name),
       coalesce(array_to_string(enumvals, ','), ''), coalesce(boot_val, ''), context
FROM pg_settings;
