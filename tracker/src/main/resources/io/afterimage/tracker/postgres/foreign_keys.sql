SELECT DISTINCT n.nspname::text AS schema, c.relname::text AS name, pairs.columns,
       tn.nspname::text AS target_schema, t.relname::text AS target_name, pairs.target_columns
FROM pg_constraint k
CROSS JOIN LATERAL (
  SELECT array_agg(a.attname::text ORDER BY place) AS columns,
         array_agg(ta.attname::text ORDER BY place) AS target_columns
  FROM unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair (own, target, place)
  JOIN pg_attribute a ON (a.attrelid, a.attnum) = (k.conrelid, own)
  JOIN pg_attribute ta ON (ta.attrelid, ta.attnum) = (k.confrelid, target)) pairs
JOIN pg_class c ON c.oid = coalesce(pg_partition_root(k.conrelid)::oid, k.conrelid)
JOIN pg_class t ON t.oid = coalesce(pg_partition_root(k.confrelid)::oid, k.confrelid)
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_namespace tn ON tn.oid = t.relnamespace
WHERE k.contype = 'f'
