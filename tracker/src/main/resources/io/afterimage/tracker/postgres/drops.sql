-- Dropping a table takes one more lock once it is enrolled, for its trigger.
-- The server has room for only so many, and holds them until the transaction ends.

-- The other event triggers run with a search path of their own, so this one keeps the caller's for them.
CREATE OR REPLACE FUNCTION afterimage_ahead_of_drop() RETURNS event_trigger
LANGUAGE plpgsql AS $body$
BEGIN
  PERFORM pg_catalog.set_config('afterimage.schemas', pg_catalog.current_schemas(true)::pg_catalog.text, true);
EXCEPTION WHEN OTHERS THEN
  NULL;
END $body$;

-- The names in the DROP that is about to run. An event trigger has only the whole text that was sent,
-- so this lists its DROP statements once, and takes the next at each call.
CREATE OR REPLACE FUNCTION afterimage_dropped_names(tag text, stack text) RETURNS SETOF text[]
LANGUAGE plpgsql AS $body$
DECLARE
  word constant text := $r$(?:"(?:[^"\n]|"")+"|[^\s".,;]+)$r$;
  qualified constant text := format($r$%1$s(?:\.%1$s)*$r$, word);
  sent text := concat(extract(epoch FROM statement_timestamp()), ' ', hashtext(stack));
  statements text;
  place integer := 1;
  statement text;
BEGIN
  IF sent = current_setting('afterimage.drops_in', true) THEN
    statements := current_setting('afterimage.drops');
    place := current_setting('afterimage.drops_run')::integer + 1;
  ELSE
    statements := array_to_string(ARRAY(
      SELECT concat('DROP ', upper(part[1]), ' ', translate(part[2], E'\n', ' '))
      FROM regexp_matches(
        -- Only what is run counts: not a comment, a string, or a branch of a function that is not taken.
        regexp_replace(CASE WHEN stack ~* $r$DROP\s+(?:TABLE|SCHEMA|OWNED)\s$r$ THEN stack ELSE current_query() END,
          $r$/\*(?:[^*]|\*+[^*/])*\*+/|--[^\n]*|'[^']*'|\$\w*\$(?:[^$]|\$[0-9])*[$]\w*[$]$r$, ' ', 'g'),
        format($r$DROP\s+(TABLE|SCHEMA|OWNED)\s+(?:IF\s+EXISTS\s+|BY\s+)?(%1$s(?:\s*,\s*%1$s)*)$r$, qualified), 'gi') part), E'\n');
    PERFORM set_config('afterimage.drops_in', sent, false), set_config('afterimage.drops', statements, false);
  END IF;
  IF split_part(statements, E'\n', place) = '' THEN
    place := 1; -- a loop runs the same text again
  END IF;
  PERFORM set_config('afterimage.drops_run', place::text, false);
  statement := split_part(statements, E'\n', place);
  RETURN QUERY SELECT parse_ident(name[1], false) FROM regexp_matches(substr(statement, length(tag) + 1), qualified, 'g') name
               WHERE starts_with(statement, tag) AND name[1] ~ '^["_[:alpha:]]';
END $body$;

-- The tables that it takes, of those that the caller may drop.
CREATE OR REPLACE FUNCTION afterimage_dropped_tables(tag text, stack text) RETURNS oid[]
LANGUAGE plpgsql AS $body$
DECLARE
  parts name[];
  named oid[] := '{}';
BEGIN
  FOR parts IN SELECT afterimage_dropped_names(tag, stack) LOOP
    IF tag = 'DROP TABLE' THEN
      named := named || ARRAY(
        SELECT c.oid
        FROM unnest(CASE WHEN cardinality(parts) > 1 THEN ARRAY[parts[cardinality(parts) - 1]]
                         ELSE nullif(current_setting('afterimage.schemas', true), '')::name[] END) WITH ORDINALITY path (name, place)
        JOIN pg_class c ON c.relname = parts[cardinality(parts)] AND c.relnamespace = to_regnamespace(quote_ident(path.name))
        ORDER BY place LIMIT 1);
    ELSIF tag = 'DROP SCHEMA' THEN
      named := named || ARRAY(SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_namespace'::regclass
                                AND refobjid = to_regnamespace(quote_ident(parts[1])));
    ELSE
      named := named || ARRAY(SELECT oid FROM pg_class WHERE relowner = to_regrole(quote_ident(
        CASE WHEN parts[1] IN ('current_user', 'current_role', 'session_user') THEN afterimage_caller() ELSE parts[1] END)));
    END IF;
  END LOOP;
  RETURN ARRAY(
    WITH RECURSIVE taken (id) AS (SELECT unnest(named) UNION SELECT inhrelid FROM pg_inherits JOIN taken ON inhparent = id)
    SELECT id FROM taken
    WHERE (SELECT relkind IN ('r', 'p') AND relpersistence <> 't'
                  AND (pg_identify_object(c.tableoid, id, 0)).schema = quote_ident(nspname) -- not dropped or moved since the snapshot
                  AND (pg_has_role(session_user, relowner, 'MEMBER') OR pg_has_role(session_user, nspowner, 'MEMBER'))
           FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = id));
END $body$;

-- Once a transaction has dropped hundreds of tables, this deletes their triggers from the catalog just ahead of
-- the DROP, which takes no lock for them. No SQL command does that. It is safe because:
--   * it first locks each table as the DROP will, so no other session can be using or changing these rows;
--   * it deletes the rows that the server would, and nothing refers to them;
--   * they come back if the statement fails, and a table that outlives it is enrolled again before the lock ends.
-- It returns the comment of each trigger, by table.
CREATE OR REPLACE FUNCTION afterimage_spare_locks(tag text, stack text) RETURNS jsonb
LANGUAGE plpgsql AS $body$
DECLARE
  tables oid[] := afterimage_dropped_tables(tag, stack);
  so_far bigint := coalesce(nullif(current_setting('afterimage.dropped', true), '')::bigint, 0) + cardinality(tables);
  target regclass;
  notes jsonb;
BEGIN
  PERFORM set_config('afterimage.dropped', so_far::text, true);
  IF 25 * so_far < current_setting('max_locks_per_transaction')::bigint * current_setting('max_connections')::int THEN
    RETURN '{}';
  END IF;
  -- A partition's parent comes first, as for the DROP and for every query.
  FOR target IN
    SELECT id FROM (SELECT unnest(tables) UNION SELECT inhparent FROM pg_inherits
                    WHERE inhrelid = ANY (tables) AND pg_partition_root(inhrelid) IS NOT NULL) locked (id)
    ORDER BY (SELECT count(*) FROM pg_partition_ancestors(id)), id
  LOOP
    EXECUTE format('LOCK TABLE ONLY %s', target);
  END LOOP;
  -- Above READ COMMITTED the snapshot may be older than the locks. A trigger that it misses is left to the DROP, and so
  -- is one that may have got its comment since. Any other change fails this statement, which leaves them all.
  WITH triggers AS (
    DELETE FROM pg_trigger g WHERE tgrelid = ANY (tables) AND tgname IN ('afterimage_stamp', 'afterimage_stamp_update')
      AND EXISTS (SELECT FROM pg_trigger noted JOIN pg_description ON (objoid, classoid) = (noted.oid, noted.tableoid)
                  WHERE (noted.tgrelid, noted.tgname) = (g.tgrelid, 'afterimage_stamp'))
    RETURNING tableoid AS catalog, oid AS id, tgrelid
  ), dependencies AS (
    DELETE FROM pg_depend USING triggers WHERE classid = catalog AND objid = id
  ), comments AS (
    DELETE FROM pg_description USING triggers WHERE classoid = catalog AND objoid = id RETURNING tgrelid, description
  )
  SELECT coalesce(jsonb_object_agg(tgrelid, description), '{}') INTO notes FROM comments;
  RETURN notes;
END $body$;
