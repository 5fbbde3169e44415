CREATE TABLE metric_kinds (
    id            INTEGER PRIMARY KEY,
    campaign      INTEGER NOT NULL REFERENCES campaign,
    name          TEXT NOT NULL UNIQUE,
    label         TEXT NOT NULL,
    unit          TEXT NOT NULL,
    better        TEXT CHECK (better IN ('higher', 'lower')),
    comparable    INTEGER NOT NULL,
    explains      INTEGER NOT NULL,
    brief         INTEGER NOT NULL,
    is_throughput INTEGER NOT NULL
) STRICT;

CREATE TABLE workloads (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    name     TEXT NOT NULL UNIQUE,
    metric   TEXT,
    rate     REAL NOT NULL
) STRICT;

CREATE TABLE workload_conditions (
    id       INTEGER PRIMARY KEY,
    workload INTEGER NOT NULL REFERENCES workloads,
    name     TEXT NOT NULL,
    value    TEXT
) STRICT;

CREATE TABLE conditions (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    name     TEXT NOT NULL,
    value    TEXT
) STRICT;

CREATE TABLE settings (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

CREATE TABLE defaults (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

CREATE TABLE software (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

CREATE TABLE stages (
    id             INTEGER PRIMARY KEY,
    campaign       INTEGER NOT NULL REFERENCES campaign,
    first_round    INTEGER NOT NULL CHECK (first_round > 0),
    last_round     INTEGER NOT NULL,
    budget_seconds REAL NOT NULL
) STRICT;

CREATE TABLE stops (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    rounds   INTEGER NOT NULL CHECK (rounds > 0),
    reason   TEXT CHECK (reason IN ('verdict', 'budget'))
) STRICT;

CREATE TABLE fingerprints (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    name        TEXT NOT NULL,
    value       TEXT
) STRICT;

CREATE TABLE profile_stages (
    id           INTEGER PRIMARY KEY,
    campaign     INTEGER NOT NULL REFERENCES campaign,
    rounds       INTEGER NOT NULL CHECK (rounds BETWEEN 1 AND 100),
    is_extension INTEGER NOT NULL
) STRICT;

CREATE TABLE profiles (
    id              INTEGER PRIMARY KEY,
    measurement     INTEGER NOT NULL REFERENCES measurements,
    work            REAL NOT NULL,
    unit_of_work    TEXT NOT NULL,
    wait_sample_us  REAL NOT NULL,
    stack_sample_us REAL NOT NULL,
    lost_pct        REAL NOT NULL,
    perf_event      TEXT,
    no_waits        TEXT,
    no_stacks       TEXT,
    no_kernel       TEXT
) STRICT;

CREATE TABLE waits (
    id           INTEGER PRIMARY KEY,
    profile      INTEGER NOT NULL REFERENCES profiles,
    name         TEXT NOT NULL,
    microseconds REAL NOT NULL
) STRICT;

CREATE TABLE stacks (
    id            INTEGER PRIMARY KEY,
    profile       INTEGER NOT NULL REFERENCES profiles,
    shared_frames INTEGER NOT NULL,
    frames        TEXT NOT NULL,
    samples       INTEGER NOT NULL
) STRICT;

CREATE TABLE io (
    id      INTEGER PRIMARY KEY,
    profile INTEGER NOT NULL REFERENCES profiles,
    name    TEXT NOT NULL,
    value   REAL NOT NULL
) STRICT;

CREATE TABLE checksums (
    table_name TEXT PRIMARY KEY,
    last_id    INTEGER NOT NULL,
    crc32      INTEGER NOT NULL
) STRICT;

ALTER TABLE starts ADD COLUMN thp_pct REAL;

-- Schema 2 kept the cause of a failure only in its words.
ALTER TABLE trials ADD COLUMN cause TEXT;
ALTER TABLE trials ADD COLUMN will_repeat INTEGER NOT NULL DEFAULT 0;
UPDATE trials SET cause = CASE
    WHEN reason LIKE '%: PostgreSQL crashed%' THEN 'server_crash'
    WHEN NOT EXISTS (SELECT 1 FROM phases WHERE trial = trials.id
                     AND name NOT IN ('booting', 'stopping')) THEN 'no_boot'
    WHEN reason LIKE 'while %' OR reason LIKE 'the target ran out of memory; while %'
        THEN 'target_lost'
    WHEN reason LIKE '%gave up on %' THEN 'timeout'
    ELSE 'other' END
WHERE status = 'failed';

ALTER TABLE trials ADD COLUMN slice_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trials ADD COLUMN is_profiled INTEGER NOT NULL DEFAULT 0;

DROP VIEW figures;
CREATE VIEW figures AS
SELECT trials.id AS trial, variant_name AS variant, round, shm_type, page_size_kb,
       workload, scale, clients, metrics.name AS metric, value, trials.machine AS machine
FROM trials
JOIN boots ON boots.trial = trials.id
JOIN starts ON starts.boot = boots.id
JOIN measurements ON measurements.start = starts.id
JOIN metrics ON metrics.measurement = measurements.id
WHERE status = 'ok' AND NOT is_profiled
  AND (round, round_attempt) IN
      (SELECT round, max(round_attempt) FROM trials WHERE NOT is_profiled GROUP BY round);
