
-- Afterimage raises a counter here every few seconds, to see how far the Kafka topic has got.
CREATE DATABASE IF NOT EXISTS afterimage_stamp CHARACTER SET utf8mb4;
CREATE TABLE IF NOT EXISTS ${table} (
  source VARCHAR(40) PRIMARY KEY,
  beat BIGINT NOT NULL,
  head VARCHAR(600) NOT NULL
) ENGINE = InnoDB;
SET @sql = CONCAT('GRANT SELECT, INSERT, UPDATE ON ${table} TO ', @accounts);
PREPARE step FROM @sql; EXECUTE step;
