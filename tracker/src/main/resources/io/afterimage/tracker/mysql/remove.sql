
-- Now take all of that away. It was granted first because a REVOKE of nothing is an error.
-- Another source that uses this login on this server needs its setup run again.
SET @sql = CONCAT('REVOKE REPLICATION SLAVE, REPLICATION CLIENT ON *.* FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT, SHOW VIEW ON ', @watched, '.* FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT (THREAD_ID, PROCESSLIST_ID, PROCESSLIST_USER, PROCESSLIST_HOST, PROCESSLIST_COMMAND) ON performance_schema.threads FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.session_connect_attrs FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT (SCHEMA_NAME, DIGEST, COUNT_STAR) ON performance_schema.events_statements_summary_by_digest FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.users FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.events_statements_summary_by_user_by_event_name FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.events_statements_summary_by_thread_by_event_name FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.events_statements_summary_global_by_event_name FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.memory_summary_by_user_by_event_name FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.status_by_user FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.setup_actors FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.setup_consumers FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON performance_schema.setup_instruments FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT (User, Host, account_locked, Select_priv, Insert_priv, Update_priv, Delete_priv, Drop_priv) ON mysql.user FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON mysql.db FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON mysql.tables_priv FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON mysql.columns_priv FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON mysql.role_edges FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT ON mysql.proxies_priv FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = IF(@on_rds, CONCAT('REVOKE SELECT ON mysql.rds_configuration FROM ', @accounts), 'DO 0');
PREPARE step FROM @sql; EXECUTE step;
SET @stamps = IF(@partial_revokes, 'afterimage_stamp', '`afterimage\\_stamp`');
SET @sql = CONCAT('GRANT SELECT, EXECUTE ON ', @stamps, '.* TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('REVOKE SELECT, EXECUTE ON ', @stamps, '.* FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- The stamp's database stays while any of its triggers is left: one of another source, or of a
-- table that is no longer listed under stamp. So does the heartbeat table of another source in Kafka.
SELECT CONCAT('DROP TRIGGER ', sys.quote_identifier(TRIGGER_SCHEMA), '.', TRIGGER_NAME, ';')
  AS 'Stamp triggers are left. To remove them too, run these and then this script again:'
FROM information_schema.TRIGGERS WHERE LOCATE('afterimage_stamp.stamp_', ACTION_STATEMENT);
SET @in_use = EXISTS (
    SELECT 1 FROM information_schema.TRIGGERS WHERE LOCATE('afterimage_stamp.stamp_', ACTION_STATEMENT))
  OR EXISTS (SELECT 1 FROM information_schema.TABLES
    WHERE TABLE_SCHEMA = 'afterimage_stamp' AND LEFT(TABLE_NAME, 10) = 'heartbeat_');
SET @sql = IF(@in_use, 'DO 0', 'DROP DATABASE IF EXISTS afterimage_stamp');
PREPARE step FROM @sql; EXECUTE step;
