-- Loads the libraries behind the database's functions, as a session does when it first calls one.
-- Only then does pg_settings show their settings. The block itself loads PL/pgSQL.
SET LOCAL client_min_messages = error;
DO $$
DECLARE
    library text;
BEGIN
    FOR library IN SELECT DISTINCT probin FROM pg_proc WHERE oid >= 16384 AND probin <> '' LOOP
        BEGIN
            EXECUTE format('LOAD %L', library);
        EXCEPTION WHEN OTHERS THEN
            NULL; -- This library can only be preloaded, and the proof of its settings will say so.
        END;
    END LOOP;
END
$$;
