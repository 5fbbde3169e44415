-- Lists the names of the libraries and extensions that are installed, loaded or not.
SELECT left(file, -3) FROM pg_config, pg_ls_dir(setting) AS file
WHERE name = 'PKGLIBDIR' AND file LIKE '%.so'
UNION
SELECT name::text FROM pg_available_extensions;
