-- Tables are published by name. FOR ALL TABLES would stop updates of every table without a key.
DO $$
BEGIN
  PERFORM set_config('afterimage.enrolling', 'on', true);
  IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = 'afterimage') THEN
    CREATE PUBLICATION afterimage;
    SET afterimage.new_publication = on;
    IF current_schema() = 'pg_catalog' THEN
      EXECUTE format('ALTER PUBLICATION afterimage OWNER TO %s', (SELECT datdba FROM pg_database WHERE datname = current_database())::regrole);
    END IF;
  END IF;
  PERFORM afterimage_hide_publication();
  EXECUTE 'ALTER PUBLICATION afterimage SET (publish = ''insert, update, delete, truncate'''
    || CASE WHEN current_setting('server_version_num')::int >= 180000
            THEN ', publish_generated_columns = stored)' ELSE ')' END;
  IF NOT EXISTS (SELECT FROM afterimage_objects() WHERE object LIKE 'EVENT TRIGGER%') THEN
    RAISE WARNING 'Left out the event triggers, which only a superuser can keep out of dumps. Run this script again after each migration.'
      USING HINT = 'Until then a new table is a coverage gap, and SET UNLOGGED on an enrolled table fails. Dumps hold the publication: '
        'restore a copy with --no-publications.';
  END IF;
END $$;

-- The login may connect, read the log, mark a place in it, and read tables. It can write nothing.
DO $$
DECLARE
  login text := current_setting('afterimage.login');
BEGIN
  IF NOT has_database_privilege(login, current_database(), 'CONNECT') THEN
    EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), login);
  END IF;
  IF NOT has_function_privilege(login, 3577::oid, 'EXECUTE') THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', 3577::regprocedure, login);
  END IF;
  BEGIN
    IF to_regrole('rds_replication') IS NOT NULL THEN
      EXECUTE format('GRANT rds_replication TO %I', login);
    ELSIF NOT (SELECT rolreplication OR rolsuper FROM pg_roles WHERE rolname = login) THEN
      EXECUTE format('ALTER ROLE %I REPLICATION', login);
    END IF;
  EXCEPTION WHEN insufficient_privilege THEN
    RAISE WARNING 'Left out the right to read the log. An administrator must run: %',
      format(CASE WHEN to_regrole('rds_replication') IS NULL THEN 'ALTER ROLE %I REPLICATION;' ELSE 'GRANT rds_replication TO %I;' END, login);
  END;
END $$;

DO $$
DECLARE
  targets oid[] := ARRAY(SELECT relation FROM afterimage_tables() ORDER BY schema_name, table_name);
BEGIN
  CALL afterimage_for_each_table(targets, 'SELECT afterimage_enrol($1, true)');
  PERFORM set_config('afterimage.enrolling', 'on', true), afterimage_hand_on();
  -- A copy of the former identities, for a table that is restored without its trigger's comment.
  EXECUTE format('COMMENT ON FUNCTION afterimage_restore_identity IS %L', (
    SELECT jsonb_object_agg(format('%I.%I', schema_name, table_name), former_identity)
    FROM afterimage_tables() WHERE former_identity IS NOT NULL));
  -- What an earlier setup installed elsewhere goes, once no trigger calls it.
  IF EXISTS (SELECT FROM pg_proc f
             WHERE f.pronamespace = to_regnamespace('afterimage') AND (current_schema() = 'pg_catalog' OR f.prorettype = 'trigger'::regtype)
               AND f.oid IN (SELECT tgfoid FROM pg_trigger UNION ALL SELECT stamp_function FROM afterimage_tables())) THEN
    RETURN;
  ELSIF current_schema() = 'pg_catalog' AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('afterimage')) THEN
    DROP SCHEMA IF EXISTS afterimage CASCADE;
  ELSE
    DROP FUNCTION IF EXISTS afterimage.stamp, afterimage.afterimage_stamp, afterimage.occasion, afterimage.comments, afterimage.scan_comments;
  END IF;
END $$;

-- The slot keeps the log from here on, so that nothing is missed before Afterimage first runs.
-- Making it waits for open transactions to end, and holds up none of them.
DO $$
DECLARE
  slot text := current_setting('afterimage.slot');
  reason text := CASE
    WHEN current_setting('wal_level') <> 'logical'
      THEN 'wal_level is not logical'
    WHEN current_setting('max_slot_wal_keep_size') = '-1' AND NOT current_setting('afterimage.allow_unbounded_wal')::boolean
      THEN 'it could fill the disk, since max_slot_wal_keep_size is unlimited' END;
BEGIN
  -- A transaction that has written can make no slot, and a driver may send the whole script as one.
  COMMIT;
  IF EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = slot) THEN
    RETURN;
  ELSIF reason IS NULL THEN
    BEGIN
      EXECUTE 'SELECT pg_create_logical_replication_slot($1, ''pgoutput'''
        || CASE WHEN current_setting('server_version_num')::int >= 170000 THEN ', failover => true)' ELSE ')' END
        USING slot;
      RETURN;
    EXCEPTION WHEN insufficient_privilege OR configuration_limit_exceeded THEN
      reason := SQLERRM;
    END;
  END IF;
  RAISE WARNING 'Left out the replication slot: %.', reason
    USING HINT = 'afterimage doctor prints the fix for this server. Afterimage makes the slot when it first runs, and writes before that are not seen.';
END $$;

SET client_min_messages = notice;
DO $$
DECLARE
  t record;
BEGIN
  FOR t IN SELECT * FROM afterimage_tables() WHERE invisible_as IS NULL
             AND NOT afterimage_listed('sweep_only', coalesce(parent_schema, schema_name), coalesce(parent_name, table_name)) LOOP
    PERFORM afterimage_announce_table(t.relation, t.schema_name, t.table_name, t.parent_schema, t.parent_name);
    CONTINUE WHEN t.kind = 'p';
    IF coalesce(t.against_reading, t.against_full) IS NOT NULL THEN
      RAISE WARNING 'Left out %: %.', concat(CASE WHEN t.published THEN 'the old rows of ' END, t.relation::regclass),
        coalesce(t.against_reading, t.against_full || ', so REPLICA IDENTITY FULL would make its updates fail');
    ELSIF t.fails_on_18 AND t.note IS NOT NULL AND (NOT t.published OR t.identity <> 'f'
          AND afterimage_listed('old_rows', coalesce(t.parent_schema, t.schema_name), coalesce(t.parent_name, t.table_name))) THEN
      RAISE WARNING 'Left out %: with its generated column and REPLICA IDENTITY FULL, its updates would fail after a dump into PostgreSQL 18 or an upgrade to it, until this script is run there.',
        concat(CASE WHEN t.published THEN 'the old rows of ' END, t.relation::regclass)
        USING HINT = 'Until you accept that, the table is a gap. To accept it, pipe this script into: psql -c ''SET afterimage.generated_columns = on'' -f -';
    ELSIF t.keeps_identity THEN
      RAISE NOTICE 'Left out the old rows of %, which no rule needs: %.', t.relation::regclass,
        CASE WHEN t.generated_before_18 THEN 'with its generated column, a publication could refuse its updates on PostgreSQL 18'
             ELSE 'its values are large, and every update would log them' END;
    ELSIF t.fails_on_18 AND t.published THEN
      RAISE WARNING '% has a generated column and needs REPLICA IDENTITY FULL.', t.relation::regclass
        USING HINT = 'After a dump into PostgreSQL 18 or an upgrade to it, its updates fail until this script is run there.';
    END IF;
  END LOOP;
  FOR t IN SELECT * FROM afterimage_crowded_schemas() LOOP
    RAISE WARNING '% %', format(CASE WHEN t.harmed THEN 'Schema %I has grown large, so no more of its tables are enrolled.'
                                     ELSE 'Left out the tables of schema %I that were not enrolled yet. Each is a gap.' END, t.schema_name), t.harm
      USING HINT = t.fix || ' Then run this script again.';
  END LOOP;
  IF current_setting('synchronous_standby_names') LIKE '%*%' THEN
    RAISE WARNING 'synchronous_standby_names has *, which would make Afterimage a synchronous standby, so it will not read the log.'
      USING HINT = 'List the real standbys by their application_name.';
  END IF;
  IF EXISTS (SELECT FROM pg_extension WHERE extname IN ('timescaledb', 'citus')) THEN
    RAISE WARNING 'TimescaleDB and Citus refuse to convert an enrolled table, so new tables do not enrol themselves here.'
      USING HINT = 'Run this script again after each migration. To convert an enrolled table, first list it under sweep_only and run this script.';
  END IF;
  IF EXISTS (SELECT FROM pg_class c JOIN afterimage_tables() ON relation = c.oid WHERE c.relrowsecurity)
     AND NOT (SELECT rolbypassrls OR rolsuper FROM pg_roles WHERE rolname = current_setting('afterimage.login')) THEN
    RAISE WARNING 'Row-level security would hide rows from sweeps, so erasures stay inconclusive until you run: %',
      format('ALTER ROLE %I BYPASSRLS;', current_setting('afterimage.login'));
  END IF;
  SELECT count(*) FILTER (WHERE published) AS enrolled, count(*) AS tables INTO t
  FROM afterimage_tables() WHERE kind = 'r' AND invisible_as IS NULL;
  RAISE NOTICE '% of % tables are enrolled. Next: afterimage doctor', t.enrolled, t.tables;
END $$;
