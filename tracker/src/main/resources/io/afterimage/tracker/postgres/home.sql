-- The comment on each table's trigger takes over from the tables of version 0.1.
DO $$
DECLARE
  t record;
BEGIN
  IF to_regclass('afterimage.former_identity') IS NOT NULL THEN
    FOR t IN
      SELECT f.relation, c.relispartition, coalesce(
               (SELECT 'USING INDEX ' || relname FROM pg_class WHERE oid = f.identity_index),
               CASE f.identity WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END) AS identity
      FROM afterimage.former_identity f JOIN pg_class c ON c.oid = f.relation
      JOIN pg_trigger ON tgrelid = c.oid AND tgname = 'afterimage_stamp'
    LOOP
      EXECUTE format('COMMENT ON TRIGGER afterimage_stamp ON %s IS %L', t.relation, format(
        'stamps a %s, replica identity was %s', CASE WHEN t.relispartition THEN 'partition' ELSE 'table' END, t.identity));
      COMMIT;
    END LOOP;
  END IF;
END $$;

-- Afterimage keeps functions in this database, and no table. A superuser puts them into pg_catalog,
-- which no dump holds. Anybody else puts them into the schema afterimage.
BEGIN;
SET LOCAL afterimage.enrolling = on;
DO $$
BEGIN
  IF current_setting('is_superuser')::boolean THEN
    RETURN;
  ELSIF to_regproc('pg_catalog.afterimage_settings') IS NOT NULL THEN
    RAISE 'A superuser set Afterimage up here, and % is none.', current_user USING HINT = 'Run this script as a superuser.';
  END IF;
  CREATE SCHEMA IF NOT EXISTS afterimage;
  GRANT USAGE ON SCHEMA afterimage TO PUBLIC;
  SET search_path = afterimage, pg_temp;
END $$;

CREATE OR REPLACE FUNCTION afterimage_crowded_schemas() RETURNS TABLE (schema_name text, harmed boolean, harm text, fix text)
LANGUAGE sql STABLE AS $body$
${crowded_schemas}$body$;

-- What the functions need to know is a function too. Its comment has each login that sweeps this
-- database, with the grants that it had before, which removal leaves. It also has what crowded_schemas.sql needs.
DO $$
DECLARE
  login text := current_setting('afterimage.login');
  stored text := coalesce(to_regproc('afterimage_settings'), to_regproc('afterimage.afterimage_settings'));
  earlier jsonb := obj_description(stored::regproc, 'pg_proc');
  readers jsonb := coalesce(earlier -> 'readers', '{}');
  settings jsonb := jsonb_build_object(
    'source', current_setting('afterimage.source'), 'sweep_only', current_setting('afterimage.sweep_only')::jsonb);
  logins text[] := ARRAY[login];
  ours text[] := '{}';
BEGIN
  IF stored IS NULL AND to_regclass('afterimage.granted') IS NOT NULL THEN
    logins := logins || ARRAY(SELECT r.login FROM afterimage.reader r);
    ours := ARRAY(SELECT g.login || ' ' || CASE WHEN g.relation = 0 THEN to_regnamespace(quote_ident(g.schema_name))::oid
                                                ELSE g.relation::oid END FROM afterimage.granted g);
  END IF;
  FOREACH login IN ARRAY logins LOOP
    readers := jsonb_build_object(login, ARRAY(
      SELECT o.oid::bigint
      FROM (SELECT oid, relacl FROM pg_class UNION ALL SELECT oid, nspacl FROM pg_namespace) o, aclexplode(o.relacl) a
      WHERE a.grantee = to_regrole(quote_ident(login)) AND a.privilege_type IN ('SELECT', 'USAGE')
        AND (login || ' ' || o.oid = ANY (ours)) IS NOT TRUE
        -- After an upgrade or a restore, the grants are those of an earlier setup.
        AND (stored IS NOT NULL OR ours <> '{}' OR NOT EXISTS (SELECT FROM pg_trigger WHERE tgname = 'afterimage_stamp'))
    )) || readers;
  END LOOP;
  CREATE OR REPLACE FUNCTION afterimage_settings() RETURNS jsonb LANGUAGE sql AS 'SELECT NULL::jsonb';
  EXECUTE format('COMMENT ON FUNCTION afterimage_settings IS %L', settings || jsonb_build_object('readers', readers,
    'large_drops', coalesce(nullif(current_setting('afterimage.large_drops', true), ''), earlier ->> 'large_drops')::boolean));
  EXECUTE format('CREATE OR REPLACE FUNCTION afterimage_settings() RETURNS jsonb LANGUAGE sql IMMUTABLE AS %L',
    format('SELECT %L::jsonb', settings || jsonb_build_object(
      'readers', ARRAY(SELECT jsonb_object_keys(readers)),
      'old_rows', current_setting('afterimage.old_rows')::jsonb,
      'crowded', ARRAY(SELECT schema_name FROM afterimage_crowded_schemas()))));
END $$;

CREATE OR REPLACE FUNCTION afterimage_admit_reader() RETURNS void
LANGUAGE plpgsql STABLE AS $body$
BEGIN
  IF NOT afterimage_settings() -> 'readers' @> to_jsonb(session_user) THEN
    RAISE insufficient_privilege USING MESSAGE = 'permission denied: only Afterimage''s login may call this';
  END IF;
END $body$;

-- An earlier setup's has other columns, so it cannot be replaced.
DO $$
BEGIN
  IF (SELECT proargnames[cardinality(proargnames)] <> 'fails_on_18' FROM pg_proc WHERE oid = to_regproc('afterimage_tables')) THEN
    PERFORM afterimage_drop('ROUTINE afterimage_tables()');
  END IF;
END $$;
CREATE OR REPLACE FUNCTION afterimage_tables() RETURNS TABLE (
  relation oid, schema_name name, table_name name, parent_schema name, parent_name name, kind "char", owner oid,
  invisible_as text, stamp text, stamp_function oid, note text, published boolean, identity "char",
  former_identity text, waits boolean, keeps_identity boolean, has_own_key boolean, large boolean, generated_before_18 boolean,
  against_full text, against_reading text, fails_on_18 boolean)
LANGUAGE sql STABLE AS $body$
${tables}$body$;

-- No grant covers large objects that are made later, so sweeps read them with this role's rights.
CREATE OR REPLACE FUNCTION afterimage_large_object(oid, bigint, integer) RETURNS bytea
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path FROM CURRENT AS $body$
BEGIN
  PERFORM afterimage_admit_reader();
  RETURN lo_get($1, $2, $3);
END $body$;
