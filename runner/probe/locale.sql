-- Reads the database's locale through JSON, since the providers' columns vary with the version.
SELECT CASE fields->>'datlocprovider' WHEN 'i' THEN 'ICU ' WHEN 'b' THEN 'built-in ' ELSE '' END
       || coalesce(fields->>'datlocale', fields->>'daticulocale', datcollate)
FROM pg_database, to_jsonb(pg_database) AS fields
WHERE datname = current_database();
