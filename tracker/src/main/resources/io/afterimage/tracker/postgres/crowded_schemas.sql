-- The schemas that DROP SCHEMA can take as they are, and could not with all their tables enrolled. It locks every
-- object that it drops, and enrolment adds two to each table. Only a superuser's setup has a way round: see drops.sql.
WITH RECURSIVE settings AS (
  SELECT d.description::jsonb AS stored FROM pg_proc f JOIN pg_description d ON (d.objoid, d.classoid) = (f.oid, f.tableoid)
  WHERE f.proname = 'afterimage_settings' AND f.pronamespace = to_regnamespace('afterimage')
    AND to_regproc('pg_catalog.afterimage_settings') IS NULL
), room AS (
  -- The lock table grows past its stated size into spare shared memory. No setting says how far, and finding out would
  -- fail other sessions' statements. These bounds are from measurement. Huge pages can leave another 2 MB spare.
  SELECT processes, stated, 1.5 * stated AS at_least,
         1.7 * stated + 0.1 * processes * current_setting('max_pred_locks_per_transaction')::int + 1000
           + CASE coalesce(current_setting('huge_pages_status', true), current_setting('huge_pages')) WHEN 'on' THEN 8500 ELSE 0 END AS at_most
  FROM (SELECT current_setting('max_connections')::bigint + current_setting('max_prepared_transactions')::int
               + current_setting('max_worker_processes')::int + current_setting('max_wal_senders')::int
               + coalesce(current_setting('autovacuum_worker_slots', true), current_setting('autovacuum_max_workers'))::int AS processes) server,
       LATERAL (SELECT processes * current_setting('max_locks_per_transaction')::int AS stated) size
), dropped (schema_name, catalog, id) AS (
  SELECT nspname, tableoid, oid FROM pg_namespace
  WHERE NOT starts_with(nspname, 'pg_') AND nspname NOT IN ('information_schema', 'afterimage')
    AND EXISTS (SELECT FROM settings WHERE stored ->> 'large_drops' IS DISTINCT FROM 'true')
    -- Most databases are too small as a whole. Each table has two such rows at least, and gains two locks.
    AND 2 * (SELECT count(*) FROM pg_depend WHERE objid >= 16384) > (SELECT at_least FROM room)
  UNION
  SELECT schema_name, d.classid, d.objid FROM dropped JOIN pg_depend d ON (d.refclassid, d.refobjid) = (catalog, id) WHERE d.objsubid = 0
), locks AS (
  SELECT schema_name, count(*) AS now,
         count(*) FILTER (WHERE CASE catalog
           WHEN 'pg_trigger'::regclass THEN (SELECT NOT starts_with(tgname, 'afterimage_stamp') FROM pg_trigger WHERE oid = id)
           WHEN 'pg_publication_rel'::regclass THEN (
             SELECT pubname <> 'afterimage' FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE r.oid = id)
           ELSE true END) AS own,
         2 * count(*) FILTER (WHERE CASE WHEN catalog = 'pg_class'::regclass THEN EXISTS (
           SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
           WHERE c.oid = id AND c.relkind IN ('r', 'p') AND ${invisible_as} IS NULL AND NOT EXISTS (
             SELECT FROM settings, jsonb_array_elements_text(stored -> 'sweep_only') pattern, pg_class root
             WHERE root.oid = CASE WHEN c.relispartition THEN pg_partition_root(c.oid) ELSE c.oid END
               AND concat_ws('.', stored ->> 'source', (SELECT nspname FROM pg_namespace WHERE oid = root.relnamespace), root.relname)
                   COLLATE "default" ILIKE pattern)) END) AS added
  FROM dropped
  WHERE schema_name IN (SELECT schema_name FROM dropped GROUP BY schema_name HAVING 2 * count(*) > (SELECT at_least FROM room))
  GROUP BY schema_name
)
SELECT schema_name::text, now > at_least AND now > own AS harmed,
       format('With its tables enrolled, DROP SCHEMA %I takes %s locks in place of %s, and may fail with "out of shared memory": the server is sure to have only %s.',
              schema_name, own + added, own, round(at_least)) AS harm,
       format('Raise max_locks_per_transaction to %s, on any standbys first, and restart. Or list %s.* under the source''s sweep_only. '
              'Or accept that its tables must be dropped in batches: give psql the options -c ''SET afterimage.large_drops = on'' -f - when you run setup.',
              ceil((own + added) / processes::numeric), schema_name) AS fix
FROM locks, room
-- A few more locks make no difference that other sessions' locks would not.
WHERE own <= at_most AND own + added > at_least AND added > stated / 100
ORDER BY schema_name
