SET @sql = CONCAT('REVOKE SELECT, INSERT, UPDATE ON ${table} FROM ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
DROP TABLE ${table};
