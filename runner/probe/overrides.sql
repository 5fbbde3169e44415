-- Finds what overrides settings in the workload's sessions. $1 lists the settings between commas,
-- and $2 is the text of the workload's scripts. Each row has a setting's name and what overrides it.
WITH RECURSIVE
asked(name) AS (SELECT unnest(string_to_array($1, ','))),
routines AS (
    SELECT oid, proname::text, proconfig,
           CASE WHEN probin IS NULL THEN
               regexp_replace(pg_get_functiondef(oid), E'--[^\n]*|/\\*([^*]|\\*+[^*/])*\\*+/', ' ', 'g')
           END AS source
    FROM pg_proc
    WHERE oid >= 16384 AND prokind IN ('f', 'p')),
-- A SET or a set_config() of a computed name may be of any setting that some text quotes.
computed(statement) AS (
    VALUES (E'[;$'']\\s*set\\s+((local|session)\\s+)?"?[%''$]|\\mset_config\\s*\\(\\s*[^''\\s]')),
quoted AS (
    SELECT name FROM asked
    WHERE EXISTS (SELECT FROM (SELECT source FROM routines UNION ALL SELECT $2) AS texts
                  WHERE strpos(lower(source), '''' || name || '''') > 0)),
-- Only a SET that starts a statement counts, which leaves out that of an UPDATE.
setters AS (
    SELECT name, oid, proname
    FROM asked, routines, replace(name, '.', '"?[.]"?') AS pattern
    WHERE EXISTS (SELECT FROM unnest(proconfig) AS entry WHERE lower(split_part(entry, '=', 1)) = name)
       OR source ~* (E'([;$'']|\\m(begin|then|else|loop))\\s*set\\s+((local|session)\\s+)?"?'
                     || pattern || E'"?\\s*(=|to\\M)')
       OR source ~* (E'\\mset_config\\s*\\(\\s*''+' || pattern || '''')
       OR (name IN (TABLE quoted) AND source ~* (TABLE computed))),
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
SELECT name, 'a script' FROM quoted WHERE $2 ~* (TABLE computed)
UNION
SELECT name, 'a storage parameter of ' || coalesce(owner.oid, relation.oid)::regclass::text
FROM asked, pg_class AS relation
     LEFT JOIN pg_class AS owner ON owner.reltoastrelid = relation.oid,
     pg_options_to_table(relation.reloptions)
-- A table can turn autovacuum off, but not on.
WHERE CASE option_name WHEN 'autovacuum_enabled' THEN name = 'autovacuum' AND NOT option_value::boolean
      ELSE option_name IN (name, regexp_replace(name, '^(?=vacuum_.*freeze_)vacuum', 'autovacuum')) END
UNION
-- A dump names the access method of its tables.
SELECT name, 'the setup, whose tables all have another access method'
FROM asked, pg_class LEFT JOIN pg_am ON pg_am.oid = relam
WHERE name = 'default_table_access_method' AND pg_class.oid >= 16384 AND relkind IN ('r', 'm')
GROUP BY name
HAVING bool_and(amname <> current_setting(name, true))
UNION
SELECT name, 'pg_default, since there is no such tablespace'
FROM asked
WHERE name = 'default_tablespace'
  AND current_setting('default_tablespace') NOT IN (SELECT spcname::text FROM pg_tablespace UNION SELECT '')
UNION
SELECT name, CASE WHEN setrole <> 0 THEN 'ALTER ROLE'
                  WHEN setdatabase <> 0 THEN 'ALTER DATABASE'
                  ELSE 'ALTER ROLE ALL' END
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
