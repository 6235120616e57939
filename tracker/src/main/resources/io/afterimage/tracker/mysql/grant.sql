
-- Read the binary log.
SET @sql = CONCAT('GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- See who is connected, but not what they run.
SET @sql = CONCAT('GRANT SELECT (THREAD_ID, PROCESSLIST_ID, PROCESSLIST_USER, PROCESSLIST_HOST, PROCESSLIST_COMMAND) ON performance_schema.threads TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.session_connect_attrs TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- Count how often the mysql tool has connected. These columns hold no statement's text.
SET @sql = CONCAT('GRANT SELECT (SCHEMA_NAME, DIGEST, COUNT_STAR) ON performance_schema.events_statements_summary_by_digest TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- Count each login's connections, rows and rollbacks, and check that the server counts them all.
SET @sql = CONCAT('GRANT SELECT ON performance_schema.users TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.events_statements_summary_by_user_by_event_name TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.events_statements_summary_by_thread_by_event_name TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.events_statements_summary_global_by_event_name TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.memory_summary_by_user_by_event_name TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.status_by_user TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.setup_actors TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.setup_consumers TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON performance_schema.setup_instruments TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- See who may read and write what. These columns hold no password's hash.
SET @sql = CONCAT('GRANT SELECT (User, Host, account_locked, Select_priv, Insert_priv, Update_priv, Delete_priv, Drop_priv) ON mysql.user TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON mysql.db TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON mysql.tables_priv TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON mysql.columns_priv TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON mysql.role_edges TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
SET @sql = CONCAT('GRANT SELECT ON mysql.proxies_priv TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;

-- On Amazon RDS, see for how long binary logs are kept.
SET @on_rds = EXISTS (SELECT 1 FROM information_schema.TABLES
  WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME = 'rds_configuration');
SET @sql = IF(@on_rds, CONCAT('GRANT SELECT ON mysql.rds_configuration TO ', @accounts), 'DO 0');
PREPARE step FROM @sql; EXECUTE step;
