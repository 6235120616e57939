-- A sequence can be read only with a grant on it.
-- A partition has the default of its parent, and the identity of its root.
-- A default such as nextval('x'::text) finds its sequence only when it runs, so the catalog has no link to it.
SELECT s.oid IS NOT NULL
       OR EXISTS (SELECT FROM pg_attrdef f WHERE (f.adrelid, f.adnum) = (a.attrelid, a.attnum)
                    AND strpos(pg_get_expr(f.adbin, f.adrelid), 'nextval(') > 0) AS generated,
       s.last
FROM pg_attribute a
LEFT JOIN LATERAL (
  SELECT c.oid, CASE WHEN has_sequence_privilege(c.oid, 'SELECT, USAGE') THEN coalesce(pg_sequence_last_value(c.oid), 0) END AS last
  FROM pg_class c
  WHERE c.relkind = 'S' AND c.oid IN (
    SELECT d.refobjid
    FROM pg_attrdef f
    JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_attrdef'::regclass, f.oid, 'pg_class'::regclass)
    WHERE (f.adrelid, f.adnum) = (a.attrelid, a.attnum)
    UNION ALL
    SELECT d.objid
    FROM pg_attribute r
    JOIN pg_depend d ON (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, r.attrelid, r.attnum)
    WHERE (r.attrelid, r.attname) = (coalesce(pg_partition_root(a.attrelid)::oid, a.attrelid), a.attname)
      AND d.classid = 'pg_class'::regclass AND d.deptype = 'i')
) s ON true
WHERE a.attrelid = CAST(:relation AS oid) AND a.attname = :column
