DO $$
DECLARE
  targets oid[] := ARRAY(SELECT relation FROM afterimage_tables() WHERE stamp_function IS NOT NULL OR published OR former_identity IS NOT NULL);
  command text;
BEGIN
  PERFORM afterimage_drop('EVENT TRIGGER%ddl');
  COMMIT;
  CALL afterimage_for_each_table(targets, 'SELECT afterimage_release($1)');
  IF EXISTS (SELECT FROM afterimage_tables() WHERE stamp_function IS NOT NULL) THEN
    RAISE 'Some tables are still enrolled.' USING HINT = 'See the warnings above, then run this script again.';
  END IF;

  FOR command IN
    SELECT DISTINCT format('REVOKE %s FROM %I', o.privilege, reader.key)
    FROM jsonb_each(obj_description('afterimage_settings'::regproc, 'pg_proc')::jsonb -> 'readers') reader,
         (SELECT oid, relowner, relacl, 'SELECT ON ' || oid::regclass FROM pg_class
          WHERE relkind = 'S' OR oid IN (SELECT relation FROM afterimage_tables())
          UNION ALL SELECT oid, nspowner, nspacl, 'USAGE ON SCHEMA ' || oid::regnamespace FROM pg_namespace) o (id, owner, acl, privilege),
         aclexplode(o.acl) a
    WHERE a.grantee = to_regrole(quote_ident(reader.key)) AND a.grantee <> o.owner AND pg_has_role(o.owner, 'USAGE')
      AND NOT reader.value @> to_jsonb(o.id::bigint)
  LOOP
    EXECUTE command;
    COMMIT;
  END LOOP;
  -- Only now that it is empty: dropping it takes a lock for each table, and the server has only so many.
  PERFORM afterimage_let_publication_go();
  FOR command IN SELECT format('DROP PUBLICATION %I', pubname) FROM pg_publication p
                 WHERE pubname = 'afterimage' OR EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (p.tableoid, p.oid)) LOOP
    EXECUTE command; -- also if somebody renamed it
  END LOOP;
  DROP DOMAIN IF EXISTS afterimage.stamp_0, afterimage.stamp_1;
  PERFORM afterimage_drop('%');
  DROP SCHEMA IF EXISTS afterimage CASCADE;
END $$;

SET client_min_messages = notice;
DO $$
DECLARE
  full_tables text := (SELECT string_agg(oid::regclass::text, ', ' ORDER BY oid) FROM pg_class WHERE relkind = 'r' AND relreplident = 'f');
BEGIN
  IF full_tables IS NOT NULL THEN
    RAISE NOTICE 'These tables keep REPLICA IDENTITY FULL, since a publication needs it or nothing says that Afterimage set it: %.', full_tables
      USING HINT = 'If it came with the dump of an enrolled table, run: ALTER TABLE ... REPLICA IDENTITY DEFAULT;';
  END IF;
  RAISE NOTICE 'Afterimage is removed from this database. If no other needs the login, run: %',
    format('DROP OWNED BY %1$I; DROP ROLE %1$I;', current_setting('afterimage.login'));
END $$;
