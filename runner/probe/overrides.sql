-- What gives the workload's sessions values of its own for the settings $1, which stand between
-- commas: a row of the setting's name and the place. $2 is the text of the workload's scripts.
WITH RECURSIVE
asked(name) AS (SELECT unnest(string_to_array($1, ','))),
routines AS (
    SELECT oid, proname::text, proconfig,
           CASE WHEN probin IS NULL THEN
               regexp_replace(pg_get_functiondef(oid), E'--[^\n]*|/\\*([^*]|\\*+[^*/])*\\*+/', ' ', 'g')
           END AS source
    FROM pg_proc
    WHERE oid >= 16384 AND prokind IN ('f', 'p')),
-- A SET that starts a statement, unlike that of an UPDATE.
setters AS (
    SELECT name, oid, proname
    FROM asked, routines, replace(name, '.', '"?[.]"?') AS pattern
    WHERE EXISTS (SELECT FROM unnest(proconfig) AS entry WHERE lower(split_part(entry, '=', 1)) = name)
       OR source ~* (E'([;$'']|\\m(begin|then|else|loop))\\s*set\\s+((local|session)\\s+)?"?'
                     || pattern || E'"?\\s*(=|to\\M)')
       OR source ~* (E'\\mset_config\\s*\\(\\s*''+' || pattern || '''')),
callers(name, setter, oid, proname) AS (
    SELECT name, proname, oid, proname FROM setters
    UNION
    SELECT name, setter, routines.oid, routines.proname
    FROM callers JOIN routines
         ON source ~* (E'(?<!\\w)' || regexp_replace(callers.proname, E'\\W', '.', 'g') || E'"?\\s*\\('))
-- A function counts if a script may reach it: by name, or through a trigger, a view or the like.
SELECT name, 'the function ' || setter
FROM callers
WHERE $2 ~* (E'(?<!\\w)' || regexp_replace(proname, E'\\W', '.', 'g') || E'"?\\s*\\(')
   OR EXISTS (SELECT FROM pg_depend
              WHERE refclassid = 'pg_proc'::regclass AND refobjid = callers.oid
                AND classid <> 'pg_proc'::regclass)
UNION
SELECT name, CASE setrole WHEN 0 THEN 'ALTER DATABASE' ELSE 'ALTER ROLE' END
FROM asked, pg_db_role_setting, unnest(setconfig) AS entry
WHERE lower(split_part(entry, '=', 1)) = name
  AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
  AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
UNION
SELECT name, 'ALTER TABLESPACE'
FROM asked, pg_tablespace, unnest(spcoptions) AS entry
WHERE split_part(entry, '=', 1) = name AND spcname = 'pg_default'
UNION
SELECT asked.name, 'ALTER SYSTEM'
FROM asked JOIN pg_settings ON lower(pg_settings.name) = asked.name
WHERE sourcefile LIKE '%/postgresql.auto.conf'
ORDER BY 1, 2;
