-- Enrolment: a table gets the trigger, a place in the publication and, unless that would do harm,
-- REPLICA IDENTITY FULL.

CREATE OR REPLACE FUNCTION afterimage_listed(list text, schema_name name, table_name name) RETURNS boolean
LANGUAGE plpgsql STABLE AS $body$
BEGIN
  RETURN EXISTS (SELECT FROM jsonb_array_elements_text(afterimage_settings() -> list) pattern
                 WHERE concat_ws('.', afterimage_settings() ->> 'source', schema_name, table_name) COLLATE "default" ILIKE pattern);
END $body$;

CREATE OR REPLACE FUNCTION afterimage_announce(prefix text, content json) RETURNS void
LANGUAGE plpgsql AS $body$
BEGIN
  IF has_function_privilege(3578::oid, 'EXECUTE') THEN -- see the stamp
    PERFORM pg_logical_emit_message(true, prefix, convert_to(content::text, 'UTF8'));
  END IF;
END $body$;

-- Tells Afterimage which table has a name, so that it notices a swap.
CREATE OR REPLACE FUNCTION afterimage_announce_table(id oid, schema_name name, table_name name, parent_schema name, parent_name name)
RETURNS void LANGUAGE plpgsql AS $body$
BEGIN
  PERFORM afterimage_announce('afterimage.table', json_build_object('id', id::bigint, 'name', ARRAY[schema_name, table_name],
    'root', ARRAY[coalesce(parent_schema, schema_name), coalesce(parent_name, table_name)]));
END $body$;

CREATE OR REPLACE FUNCTION afterimage_let_read(target regclass, in_schema name) RETURNS void
LANGUAGE plpgsql AS $body$
DECLARE
  reader name;
  sequence regclass;
BEGIN
  FOR reader IN SELECT login FROM jsonb_array_elements_text(afterimage_settings() -> 'readers') login
                WHERE to_regrole(quote_ident(login)) IS NOT NULL LOOP
    IF NOT has_schema_privilege(reader, in_schema, 'USAGE') THEN
      EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', in_schema, reader);
    END IF;
    IF NOT has_table_privilege(reader, target, 'SELECT') THEN
      EXECUTE format('GRANT SELECT ON %s TO %I', target, reader);
    END IF;
    -- The sequences that number its rows tell which keys were ever given out.
    FOR sequence IN
      SELECT oid FROM pg_class
      WHERE oid = ANY (ARRAY(
              SELECT objid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = target AND deptype = 'i'
              UNION ALL SELECT refobjid FROM pg_attrdef a JOIN pg_depend ON classid = a.tableoid AND objid = a.oid WHERE adrelid = target))
        AND relkind = 'S' AND pg_has_role(relowner, 'USAGE') AND NOT has_table_privilege(reader, oid, 'SELECT')
    LOOP
      EXECUTE format('GRANT SELECT ON %s TO %I', sequence, reader);
    END LOOP;
  END LOOP;
END $body$;

-- The table's owner can edit the comment that the former identity comes from, so it is never run as it stands.
CREATE OR REPLACE FUNCTION afterimage_restore_identity(target regclass, former text) RETURNS void
LANGUAGE plpgsql AS $body$
BEGIN
  EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', target, coalesce(
    (SELECT format('USING INDEX %I', c.relname) FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
     WHERE i.indrelid = target AND former = format('USING INDEX %s on columns %s', c.relname, i.indkey)),
    CASE former WHEN 'NOTHING' THEN 'NOTHING' ELSE 'DEFAULT' END));
END $body$;

CREATE OR REPLACE FUNCTION afterimage_release(target regclass) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $body$
DECLARE
  t record;
BEGIN
  SELECT * INTO t FROM afterimage_tables() WHERE relation = target;
  -- Before the identity: a published table without one would refuse updates.
  IF t.published THEN
    PERFORM afterimage_unpublish(target);
  END IF;
  IF t.stamp_function IS NOT NULL THEN
    EXECUTE format('DROP TRIGGER IF EXISTS afterimage_stamp ON %1$s; DROP TRIGGER IF EXISTS afterimage_stamp_update ON %1$s', target);
  END IF;
  -- A table without a key that somebody else has since published needs FULL to take updates.
  IF t.former_identity IS NOT NULL AND (t.has_own_key OR NOT EXISTS (
       SELECT FROM pg_publication p, pg_get_publication_tables(p.pubname::text) member
       WHERE p.pubname <> 'afterimage' AND member.relid IN (target, pg_partition_root(target)))) THEN
    PERFORM afterimage_restore_identity(target, t.former_identity);
  END IF;
END $body$;

CREATE OR REPLACE FUNCTION afterimage_add_trigger(target regclass, trigger_name text, events text, moving boolean) RETURNS void
LANGUAGE plpgsql AS $body$
BEGIN
  EXECUTE format('CREATE OR REPLACE TRIGGER %I BEFORE %s ON %s FOR EACH STATEMENT %s', trigger_name, events, target,
    CASE WHEN current_schema() = 'pg_catalog'
      THEN format('WHEN (hashoidextended(%L::regclass, %s) IS NULL) EXECUTE FUNCTION suppress_redundant_updates_trigger()',
                  target, moving::int)
      -- See the stamp. A writer who may not call it goes unnamed, and does not fail.
      ELSE format($when$WHEN (CASE WHEN has_schema_privilege(to_regnamespace('afterimage'), 'USAGE') THEN
                    CASE WHEN has_function_privilege(to_regproc('afterimage.hashoidextended'), 'EXECUTE') THEN
                      (domain_in(oidout(%L::regclass), to_regtype('afterimage.stamp_%s'), -1) IS NULL) > true END END)
                    EXECUTE FUNCTION suppress_redundant_updates_trigger('afterimage')$when$, target, moving::int) END);
  EXECUTE format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', target, trigger_name);
END $body$;

-- Runs a command that another open transaction may stand in the way of, and says whether it ran.
-- A transaction of the application's waits for that once, and briefly.
CREATE OR REPLACE FUNCTION afterimage_attempt(command text, insist boolean) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '100ms' AS $body$
BEGIN
  IF insist THEN
    EXECUTE command;
    RETURN true;
  ELSIF current_setting('afterimage.busy', true) = 'on' THEN
    SET LOCAL lock_timeout = '1ms';
  END IF;
  BEGIN
    EXECUTE command;
    RETURN true;
  EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    PERFORM set_config('afterimage.busy', 'on', true);
    RETURN false;
  END;
END $body$;

-- Unless it insists, it leaves a trigger disabled and an identity changed: somebody meant that.
-- Its plans are made once, while the catalogs that it fills are empty, so they must not scan them.
CREATE OR REPLACE FUNCTION afterimage_enrol(target regclass, insist boolean) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_seqscan = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $body$
DECLARE
  t record;
  keeps boolean := false;
  waits boolean := false;
  barred boolean;
  publishable boolean;
  unhindered boolean := insist OR current_setting('afterimage.busy', true) IS DISTINCT FROM 'on';
  awaited text := current_setting('afterimage.awaited', true);
  new_note text;
  unseen text;
BEGIN
  SELECT *, coalesce(parent_schema, schema_name) AS root_schema, coalesce(parent_name, table_name) AS root_name
  INTO t FROM afterimage_tables() WHERE relation = target;
  IF NOT FOUND OR t.kind = 'f' THEN
    RETURN;
  ELSIF t.kind <> 'p' THEN
    waits := NOT afterimage_attempt(format('SELECT afterimage_let_read(%s, %L)', target::oid, t.schema_name), unhindered);
  END IF;
  IF afterimage_listed('sweep_only', t.root_schema, t.root_name) THEN
    PERFORM afterimage_release(target);
    RETURN;
  ELSIF t.invisible_as IS NOT NULL OR NOT EXISTS (SELECT FROM pg_publication WHERE pubname = 'afterimage') THEN
    RETURN; -- a restore makes the publication last
  ELSIF t.stamp IS NULL AND starts_with(awaited, extract(epoch FROM statement_timestamp())::text)
        AND strpos(awaited, ARRAY[t.schema_name, t.table_name]::text) > 0 THEN
    RETURN; -- the dump that is being run brings its trigger
  ELSIF t.note IS NULL AND NOT insist AND EXISTS (SELECT FROM pg_extension WHERE extname IN ('timescaledb', 'citus')) THEN
    RETURN; -- they refuse to convert an enrolled table, which the next statement may ask for
  ELSIF NOT t.published AND (t.kind = 'r' OR t.stamp_function IS NULL)
        AND jsonb_exists_any(afterimage_settings() -> 'crowded', ARRAY[t.schema_name, t.root_schema]::text[]) THEN
    RETURN; -- its schema could no longer be dropped
  END IF;

  barred := t.against_full IS NOT NULL OR t.fails_on_18 AND NOT (t.identity = 'f' AND t.published)
    AND current_setting('afterimage.generated_columns', true) IS DISTINCT FROM 'on';
  IF t.kind = 'r' THEN
    IF barred THEN
      keeps := true;
    ELSIF t.has_own_key AND NOT afterimage_listed('old_rows', t.root_schema, t.root_name)
          AND (t.parent_name IS NOT NULL OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = target)) THEN
      -- Statistics come late, so the files are measured too.
      keeps := t.generated_before_18 OR CASE WHEN insist OR t.note IS NULL THEN t.large OR coalesce(
                 (SELECT pg_relation_size(nullif(reltoastrelid, 0))
                         > greatest(8192 * greatest(reltuples, pg_stat_get_live_tuples(oid), 8), 4 * pg_relation_size(oid))
                  FROM pg_class WHERE oid = target), false) ELSE t.keeps_identity END;
    END IF;
    IF keeps AND t.former_identity IS NOT NULL THEN
      PERFORM afterimage_restore_identity(target, t.former_identity);
      t.identity := 'd';
    ELSIF NOT keeps AND t.identity <> 'f' AND (insist OR t.note IS NULL OR t.keeps_identity) THEN
      t.former_identity := coalesce(
        (SELECT format('USING INDEX %s on columns %s', relname, indkey)
         FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = target AND indisreplident),
        CASE t.identity WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END);
      t.identity := 'f';
      EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', target);
    END IF;
  END IF;

  IF t.stamp IS DISTINCT FROM 'A' AND (insist OR t.stamp IS DISTINCT FROM 'D')
     OR insist AND t.stamp_function <> to_regprocedure('hashoidextended(regclass, integer)') THEN
    PERFORM afterimage_add_trigger(target, 'afterimage_stamp',
      'INSERT OR DELETE OR TRUNCATE' || CASE t.kind WHEN 'r' THEN ' OR UPDATE' ELSE '' END, false);
    IF t.kind = 'p' THEN
      PERFORM afterimage_add_trigger(target, 'afterimage_stamp_update', 'UPDATE', true);
    END IF;
  END IF;

  -- A published table without a usable identity would refuse the application's UPDATE and DELETE.
  publishable := t.kind = 'r' AND t.against_reading IS NULL AND CASE t.identity WHEN 'f' THEN NOT barred ELSE t.has_own_key END;
  IF t.published AND t.kind = 'r' AND NOT publishable THEN
    IF insist THEN
      PERFORM afterimage_unpublish(target);
    ELSE
      PERFORM afterimage_withdraw(target);
    END IF;
  ELSIF publishable AND (NOT t.published OR afterimage_is_exposed('pg_publication_rel', afterimage_place_of(target))) THEN
    -- From 15, one open transaction at a time can add to a publication.
    IF NOT afterimage_attempt(format('SELECT afterimage_publish(%s)', target::oid), unhindered) THEN
      waits := true;
    ELSIF NOT t.published AND pg_relation_size(target) > 0
          -- An upgrade keeps the triggers and not the publication, and is a gap of its own.
          AND (t.stamp_function = 0 AND current_setting('afterimage.new_publication', true) = 'on') IS NOT TRUE THEN
      unseen := 'enrolled_late';
    END IF;
  END IF;
  new_note := concat('stamps a ', CASE WHEN t.parent_name IS NULL THEN 'table' ELSE 'partition' END, CASE WHEN waits THEN ' that waits' END,
    CASE WHEN keeps AND t.identity <> 'f' THEN ', keeps its replica identity' ELSE ', replica identity was ' || t.former_identity END);
  IF new_note IS DISTINCT FROM t.note THEN
    EXECUTE format('COMMENT ON TRIGGER afterimage_stamp ON %s IS %L', target, new_note);
  END IF;

  IF t.parent_name IS NOT NULL AND t.note LIKE 'stamps a table%' AND (t.kind = 'p' OR pg_relation_size(target) > 0) THEN
    unseen := 'partition_attached';
  END IF;
  IF unseen IS NOT NULL THEN
    PERFORM afterimage_announce('afterimage.gap', json_build_object('cause', unseen, 'schema', t.root_schema, 'table', t.root_name));
  END IF;

  IF NOT insist THEN
    PERFORM afterimage_announce_table(target, t.schema_name, t.table_name, t.parent_schema, t.parent_name);
  END IF;
END $body$;

-- Never fails. If another transaction stands in the way, it does the steps that it can, and the table waits.
CREATE OR REPLACE FUNCTION afterimage_try_to_enrol(target regclass) RETURNS void
LANGUAGE plpgsql AS $body$
BEGIN
  PERFORM afterimage_enrol(target, false);
EXCEPTION WHEN OTHERS THEN
  IF SQLSTATE IN ('55P03', '40P01') AND current_setting('afterimage.busy', true) IS DISTINCT FROM 'on' THEN
    PERFORM set_config('afterimage.busy', 'on', true), afterimage_try_to_enrol(target);
  ELSE
    RAISE WARNING 'Afterimage could not enrol %: %', target, SQLERRM;
  END IF;
END $body$;

-- One table a transaction. A request for an exclusive lock holds up everybody behind it, so it
-- waits 100 ms and no longer; a busy table is tried again, up to ten times.
CREATE OR REPLACE PROCEDURE afterimage_for_each_table(targets oid[], command text)
LANGUAGE plpgsql AS $body$
DECLARE
  target regclass;
  busy oid[];
BEGIN
  FOR attempt IN 1..10 LOOP
    busy := '{}';
    FOREACH target IN ARRAY targets LOOP
      PERFORM set_config('afterimage.enrolling', 'on', true);
      BEGIN
        IF attempt > 2 AND (SELECT relkind FROM pg_class WHERE oid = target) = 'r' THEN
          -- This lock stops no reader or writer, and autovacuum gives way to it after a second.
          SET LOCAL lock_timeout = '1500ms';
          EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', target);
        END IF;
        SET LOCAL lock_timeout = '100ms';
        EXECUTE command USING target;
      EXCEPTION
        WHEN lock_not_available OR deadlock_detected THEN
          busy := busy || target::oid;
        WHEN insufficient_privilege THEN
          RAISE WARNING 'Left out %: %. Run this script as a role that has its owner''s rights, or list it under the source''s sweep_only.', target, SQLERRM;
        WHEN OTHERS THEN
          RAISE WARNING 'Left out %: %. If that cannot be mended, list it under the source''s sweep_only.', target, SQLERRM;
      END;
      COMMIT;
    END LOOP;
    targets := busy;
    EXIT WHEN cardinality(targets) = 0;
    PERFORM pg_sleep(0.2 * attempt);
  END LOOP;
  FOREACH target IN ARRAY targets LOOP
    RAISE WARNING 'Left out %: another transaction kept it locked. Run this script again.', target;
  END LOOP;
END $body$;
