-- How each application relation stands, from the catalog alone and without a lock.
-- The comment on a table's trigger is the bookkeeping. to_jsonb reads columns that older versions lack.
SELECT c.oid AS relation,
       n.nspname AS schema_name,
       c.relname AS table_name,
       root_schema.nspname AS parent_schema,
       root.relname AS parent_name,
       c.relkind AS kind,
       c.relowner AS owner,
       ${invisible_as} AS invisible_as,
       stamp.enabled AS stamp,
       stamp.function AS stamp_function,
       stamp.note,
       (SELECT count(*) > 0 FROM pg_publication_rel r
        WHERE r.prrelid = c.oid AND r.prpubid::bigint = (SELECT oid::bigint FROM pg_publication WHERE pubname = 'afterimage')) AS published,
       c.relreplident AS identity,
       CASE WHEN c.relreplident = 'f' THEN coalesce(former_index.identity, former.identity) END AS former_identity,
       coalesce(stamp.note ~ '^[a-z ]+ that waits' AND c.relpersistence = 'p', false) AS waits,
       coalesce(stamp.note ~ '^[a-z ]+, keeps its replica identity', false) AS keeps_identity,
       EXISTS (SELECT FROM pg_index i
               WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
                 AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident
                     ELSE c.relreplident = 'f' AND (i.indisprimary AND former.identity = 'DEFAULT' OR i.indexrelid = former_index.id) END
              ) AS has_own_key,
       -- Large values are kept apart in pieces of 2 kB. This asks for over 8 kB a row.
       coalesce((SELECT greatest(toast.reltuples, pg_stat_get_live_tuples(toast.oid))
                        > 4 * greatest(c.reltuples, pg_stat_get_live_tuples(c.oid), 8)
                 FROM pg_class toast WHERE toast.oid = c.reltoastrelid), false) AS large,
       generated.stored AND generated.before_18 AS generated_before_18,
       -- With any of these, FULL would make the application's UPDATE and DELETE fail, or stop a replica.
       CASE WHEN EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attgenerated = 'v')
              THEN 'it has a virtual generated column'
            WHEN (c.relreplident = 'i' OR stamp.note ~ 'identity was USING INDEX')
                 AND EXISTS (SELECT FROM pg_subscription_rel s WHERE s.srrelid IN (c.oid, root.oid))
              THEN 'a subscription finds its rows by its replica identity'
            WHEN c.relreplident <> 'f' AND EXISTS (SELECT FROM pg_extension WHERE extname = 'pglogical')
              THEN 'pglogical is installed'
            WHEN EXISTS (SELECT FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
                         WHERE r.prrelid IN (c.oid, root.oid) AND (p.pubupdate OR p.pubdelete)
                           AND CASE WHEN p.pubname <> 'afterimage' THEN to_jsonb(r) ->> 'prattrs' IS NOT NULL END)
              THEN 'another publication lists its columns'
            WHEN NOT generated.before_18 AND generated.left_out
              THEN 'a publication leaves out its generated columns'
       END AS against_full,
       -- Debezium cannot read such a table: it would stop at its first write, or drop them all.
       CASE WHEN (SELECT count(*) > count(DISTINCT lower(a.attname)) FROM pg_attribute a
                  WHERE a.attrelid = c.oid AND a.attnum > 0)
              THEN 'two of its columns differ only by letter case'
            WHEN n.nspname ~ '^"|"$' OR c.relname ~ '^"|"$'
              THEN 'its name or its schema''s begins or ends with a double quote'
       END AS against_reading,
       generated.before_18 AND generated.left_out AS fails_on_18
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_class root ON root.oid = CASE WHEN c.relispartition THEN pg_partition_root(c.oid) END
LEFT JOIN pg_namespace root_schema ON root_schema.oid = root.relnamespace,
-- From 18, a table under FULL refuses updates if a publication leaves out its generated columns. Before 18
-- all do, so those count that a dump or an upgrade would take along.
LATERAL (SELECT before_18, stored, stored AND EXISTS (
           SELECT FROM pg_publication p
           WHERE (p.pubupdate OR p.pubdelete) AND coalesce(to_jsonb(p) ->> 'pubgencols', 'n') = 'n'
             AND CASE WHEN p.pubname = 'afterimage'
                   THEN NOT (before_18 AND EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = (p.tableoid, p.oid, 'e')))
                   ELSE EXISTS (SELECT FROM pg_get_publication_tables(p.pubname::text) t WHERE t.relid IN (c.oid, root.oid)) END) AS left_out
         FROM (SELECT current_setting('server_version_num')::int < 180000 AS before_18,
                      EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attgenerated = 's') AS stored) has) generated,
-- 60 is the four kinds of write, which the two triggers of a partitioned table share out.
-- A trigger that came by a dump or an upgrade may call no function of ours: then that is 0. One with an argument
-- finds the function by way of two domains, if the writer may use it.
LATERAL (SELECT CASE WHEN bit_or(g.tgtype) & 60 = 60 AND min(calls.id) <> 0 THEN max(g.tgenabled::text) END AS enabled,
                min(calls.id) AS function,
                min((SELECT d.description FROM pg_description d
                     WHERE (d.objoid, d.classoid) = (g.oid, 'pg_trigger'::regclass::oid))) AS note
         FROM pg_trigger g,
         LATERAL (SELECT coalesce(min(d.refobjid), CASE WHEN g.tgnargs > 0 THEN (
                    SELECT f.oid FROM pg_proc f
                    WHERE f.proname = 'hashoidextended' AND f.pronamespace = to_regnamespace('afterimage')
                      AND has_schema_privilege('public', f.pronamespace, 'USAGE') AND has_function_privilege('public', f.oid, 'EXECUTE')
                      AND (SELECT count(*) FROM pg_depend WHERE (refclassid, refobjid) = (f.tableoid, f.oid)) >= 2) END, 0) AS id
                  FROM pg_depend d
                  WHERE d.classid = 'pg_trigger'::regclass AND d.objid = g.oid AND d.refclassid::bigint = 'pg_proc'::regclass::oid::bigint) calls
         WHERE g.tgrelid = c.oid AND g.tgname IN ('afterimage_stamp', 'afterimage_stamp_update')) stamp,
-- A partial restore can bring FULL back without that comment. Then what the last setup noted under the table's name counts.
LATERAL (SELECT coalesce(substring(stamp.note FROM '^[a-z ]+, replica identity was (.*)'), CASE WHEN c.relreplident = 'f' THEN (
           SELECT d.description::jsonb FROM pg_proc f JOIN pg_description d ON (d.objoid, d.classoid) = (f.oid, f.tableoid)
           WHERE f.proname = 'afterimage_restore_identity' AND f.pronamespace IN (to_regnamespace('pg_catalog'), to_regnamespace('afterimage'))
           ORDER BY f.pronamespace LIMIT 1) ->> format('%I.%I', n.nspname, c.relname) END) AS identity OFFSET 0) former
-- The index of a former identity goes by its name, which outlasts a dump, or else by its columns, which outlast a rename.
LEFT JOIN LATERAL (
  SELECT i.indexrelid AS id, format('USING INDEX %s on columns %s', x.relname, i.indkey) AS identity
  FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid,
       LATERAL (SELECT regexp_replace(former.identity, ' on columns [0-9 ]+$', '') = 'USING INDEX ' || x.relname AS named) has
  WHERE former.identity LIKE 'USING INDEX %' AND i.indrelid = c.oid AND i.indisunique AND i.indisvalid AND i.indpred IS NULL
    AND (has.named OR former.identity LIKE concat('% on columns ', i.indkey))
  ORDER BY has.named DESC, i.indexrelid LIMIT 1) former_index ON true
WHERE c.relkind IN ('r', 'p', 'm', 'f') AND c.relpersistence <> 't'
  AND NOT starts_with(n.nspname, 'pg_')
  AND n.nspname NOT IN ('information_schema', 'afterimage', 'afterimage_state', 'repack')
