-- Dismissed findings whose cause has ended since. Nothing would resolve one that opened again.
CREATE TABLE ended_finding (
  id VARCHAR(32) PRIMARY KEY
);
