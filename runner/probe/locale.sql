-- The database's locale. Through JSON, since the columns of other providers vary with the version.
SELECT CASE fields->>'datlocprovider' WHEN 'i' THEN 'ICU ' WHEN 'b' THEN 'built-in ' ELSE '' END
       || coalesce(fields->>'datlocale', fields->>'daticulocale', datcollate)
FROM pg_database, to_jsonb(pg_database) AS fields
WHERE datname = current_database();
