-- Lists the server's own settings, a line for each, with the columns of CatalogEntry between tabs.
SELECT string_agg(concat_ws(E'\t', name, context, vartype, coalesce(min_val, ''),
                            coalesce(max_val, ''), coalesce(unit, ''),
                            coalesce(array_to_string(enumvals, ','), '')), E'\n' ORDER BY name)
FROM pg_settings
WHERE name NOT LIKE '%.%';
