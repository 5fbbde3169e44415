ALTER TABLE campaign ADD COLUMN design_sha256 TEXT;
ALTER TABLE campaign ADD COLUMN libvirt_uri TEXT;
ALTER TABLE campaign ADD COLUMN shard_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE campaign ADD COLUMN shard_count INTEGER NOT NULL DEFAULT 0;

CREATE TABLE machines (
    id                INTEGER PRIMARY KEY,
    campaign          INTEGER NOT NULL REFERENCES campaign,
    name              TEXT NOT NULL UNIQUE,
    host_file         TEXT,
    experiment_sha256 TEXT
) STRICT;

DROP VIEW figures;
CREATE VIEW figures AS
SELECT trials.id AS trial, variant_name AS variant, round, shm_type, page_size_kb,
       workload, scale, clients, metrics.name AS metric, value, trials.machine AS machine
FROM trials
JOIN boots ON boots.trial = trials.id
JOIN starts ON starts.boot = boots.id
JOIN measurements ON measurements.start = starts.id
JOIN metrics ON metrics.measurement = measurements.id
WHERE status = 'ok'
  AND (round, round_attempt) IN (SELECT round, max(round_attempt) FROM trials GROUP BY round);
