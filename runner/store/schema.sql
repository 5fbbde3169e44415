-- One campaign's results. Rows are only ever added, so `id` gives their order.
-- A column named after another table holds the id of the row that owns this one.
-- Logs and folders are paths relative to the results folder.

-- These two numbers are STORE_APPLICATION_ID ("labr") and STORE_VERSION in tables.h.
-- Any change below takes a new version: see migrate.h.
PRAGMA application_id = 0x6c616272;
PRAGMA user_version = 3;

CREATE TABLE campaign (
    id                INTEGER PRIMARY KEY CHECK (id = 1),
    matrix            TEXT,
    description       TEXT,
    experiment_sha256 TEXT,
    labrun_version    TEXT,
    started_at        TEXT,
    target            TEXT, -- vm, local, host (its own system) or host-image
    accelerator       TEXT,
    machine           TEXT, -- the host's name, or else the controller's
    host_file         TEXT,
    seed              INTEGER NOT NULL,
    rounds            INTEGER NOT NULL, -- as first asked for, and 0 for auto; see `stages`
    margin_pct        REAL NOT NULL,
    quick             INTEGER NOT NULL,
    design_sha256     TEXT, -- the hash of what all its machines must have in common
    libvirt_uri       TEXT,
    shard_number      INTEGER NOT NULL DEFAULT 0, -- both 0 for a whole campaign
    shard_count       INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The machines that have joined a shard, or a campaign on several hosts. Other campaigns have none.
CREATE TABLE machines (
    id                INTEGER PRIMARY KEY,
    campaign          INTEGER NOT NULL REFERENCES campaign,
    name              TEXT NOT NULL UNIQUE,
    host_file         TEXT,
    experiment_sha256 TEXT
) STRICT;

-- A stage is the rounds that `rounds: auto`, or one `labrun extend`, has asked for. A campaign
-- with a stage is sequential. `last_round` is 0 for auto, and `budget_seconds` 0 for no limit.
CREATE TABLE stages (
    id             INTEGER PRIMARY KEY,
    campaign       INTEGER NOT NULL REFERENCES campaign,
    first_round    INTEGER NOT NULL CHECK (first_round > 0),
    last_round     INTEGER NOT NULL,
    budget_seconds REAL NOT NULL
) STRICT;

-- The end of each stage, in the same order, with the number of the campaign's rounds by then.
-- `reason` is NULL where the stage ran up to its `last_round`.
CREATE TABLE stops (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    rounds   INTEGER NOT NULL CHECK (rounds > 0),
    reason   TEXT CHECK (reason IN ('verdict', 'budget'))
) STRICT;

-- The profiled rounds that the matrix, or one `labrun extend`, has asked for.
CREATE TABLE profile_stages (
    id           INTEGER PRIMARY KEY,
    campaign     INTEGER NOT NULL REFERENCES campaign,
    rounds       INTEGER NOT NULL CHECK (rounds BETWEEN 1 AND 100),
    is_extension INTEGER NOT NULL
) STRICT;

-- The warnings that were known before the first boot.
CREATE TABLE warnings (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    message  TEXT NOT NULL
) STRICT;

-- All the report's warnings as of the campaign's end, for people who query the database. labrun
-- replaces this table whole and never reads it, since each report works its warnings out afresh.
CREATE TABLE report_warnings (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    message  TEXT NOT NULL
) STRICT;

-- The first variant is the baseline.
CREATE TABLE variants (
    id               INTEGER PRIMARY KEY,
    campaign         INTEGER NOT NULL REFERENCES campaign,
    name             TEXT NOT NULL UNIQUE,
    cmdline          TEXT,
    system           TEXT,
    system_sha256    TEXT,
    numa             TEXT,
    preloads_hugetlb INTEGER NOT NULL
) STRICT;

CREATE TABLE levels (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    factor  TEXT NOT NULL,
    level   TEXT NOT NULL,
    UNIQUE (variant, factor)
) STRICT;

-- What each name in `metrics` means. `unit` is empty for a count, and `better` is NULL where neither
-- direction is. base/metrics.h describes the other columns.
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

-- A workload is judged by its `metric`. `rate` is its limit on tps, or 0.
CREATE TABLE workloads (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    name     TEXT NOT NULL UNIQUE,
    metric   TEXT,
    rate     REAL NOT NULL
) STRICT;

-- A workload's script, protocol, duration and so on: see config/workload.h.
CREATE TABLE workload_conditions (
    id       INTEGER PRIMARY KEY,
    workload INTEGER NOT NULL REFERENCES workloads,
    name     TEXT NOT NULL,
    value    TEXT
) STRICT;

-- What labrun chose or held equal for all variants, such as the locale.
CREATE TABLE conditions (
    id       INTEGER PRIMARY KEY,
    campaign INTEGER NOT NULL REFERENCES campaign,
    name     TEXT NOT NULL,
    value    TEXT
) STRICT;

-- What the matrix asks of a variant, by a path such as postgres.work_mem.
CREATE TABLE settings (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

-- A server's defaults, where the variants' servers differ in them.
CREATE TABLE defaults (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

-- A variant's programs and libraries, with their hashes.
CREATE TABLE software (
    id      INTEGER PRIMARY KEY,
    variant INTEGER NOT NULL REFERENCES variants,
    name    TEXT NOT NULL,
    value   TEXT
) STRICT;

CREATE TABLE trials (
    id              INTEGER PRIMARY KEY,
    campaign        INTEGER NOT NULL REFERENCES campaign,
    uuid            TEXT UNIQUE,
    variant_name    TEXT NOT NULL REFERENCES variants (name),
    machine         TEXT,
    round           INTEGER NOT NULL,
    round_attempt   INTEGER NOT NULL,
    attempt         INTEGER NOT NULL,
    status          TEXT NOT NULL CHECK (status IN ('ok', 'failed', 'interrupted')),
    reason          TEXT,
    started_at      TEXT,
    seconds         REAL,
    pgbench_seconds REAL,
    folder          TEXT,
    cause           TEXT, -- one of the names in failure_cause_name(), such as server_crash
    will_repeat     INTEGER NOT NULL DEFAULT 0, -- the failure stopped its variant
    slice_ms        INTEGER NOT NULL DEFAULT 0, -- 0 where the trial ran unsliced
    is_profiled     INTEGER NOT NULL DEFAULT 0  -- profiled rounds are numbered apart, and not judged
) STRICT;

CREATE TABLE phases (
    id      INTEGER PRIMARY KEY,
    trial   INTEGER NOT NULL REFERENCES trials,
    name    TEXT NOT NULL,
    seconds REAL
) STRICT;

CREATE TABLE boots (
    id      INTEGER PRIMARY KEY,
    trial   INTEGER NOT NULL REFERENCES trials,
    boot_id TEXT,
    cmdline TEXT,
    kernel  TEXT,
    thp     TEXT,
    log     TEXT
) STRICT;

-- The CPU, its governor and so on, as each boot found them. NULL where the kernel does not tell.
CREATE TABLE machine_facts (
    id    INTEGER PRIMARY KEY,
    boot  INTEGER NOT NULL REFERENCES boots,
    name  TEXT NOT NULL,
    value TEXT
) STRICT;

-- Starts of the server. A size that was not observed is 0.
CREATE TABLE starts (
    id               INTEGER PRIMARY KEY,
    boot             INTEGER NOT NULL REFERENCES boots,
    postgres_version TEXT,
    shm_type         TEXT,
    page_size_kb     INTEGER NOT NULL,
    segment_bytes    INTEGER NOT NULL,
    log              TEXT,
    thp_pct          REAL -- the segment's share on transparent huge pages; NULL where unknown
) STRICT;

CREATE TABLE measurements (
    id          INTEGER PRIMARY KEY,
    start       INTEGER NOT NULL REFERENCES starts,
    workload    TEXT,
    scale       INTEGER NOT NULL,
    clients     INTEGER NOT NULL,
    script      TEXT,             -- a built-in script of pgbench, or NULL
    threads     INTEGER NOT NULL,
    cpus        INTEGER NOT NULL, -- the target's CPUs; 0 where unknown
    writes      INTEGER NOT NULL,
    server_cpus TEXT,             -- NULL where not pinned
    client_cpus TEXT,
    log         TEXT
) STRICT;

CREATE TABLE metrics (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    name        TEXT NOT NULL,
    value       REAL
) STRICT;

-- A query's answer_sha256, answer_rows and plan_sha256. The measurement's log has the plan itself.
CREATE TABLE fingerprints (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    name        TEXT NOT NULL,
    value       TEXT
) STRICT;

-- pgbench's progress lines. Each covers the interval that ends at `seconds`.
CREATE TABLE progress (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    seconds     REAL NOT NULL,
    tps         REAL NOT NULL,
    latency_ms  REAL
) STRICT;

-- The NUMA nodes that held the used part of the shared memory as a measurement ended.
CREATE TABLE placement (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    node        INTEGER NOT NULL,
    share_pct   REAL NOT NULL
) STRICT;

CREATE TABLE kernel_errors (
    id          INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    line        TEXT NOT NULL
) STRICT;

-- What the observers saw of a profiled measurement. store/record.h describes the columns.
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

-- The time of all the workload's sessions on each wait event.
CREATE TABLE waits (
    id           INTEGER PRIMARY KEY,
    profile      INTEGER NOT NULL REFERENCES profiles,
    name         TEXT NOT NULL,
    microseconds REAL NOT NULL
) STRICT;

-- A stack is the first `shared_frames` of the profile's previous stack, and then its own `frames`.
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

-- The proof of a boot, of a start or of a measurement.
CREATE TABLE checks (
    id          INTEGER PRIMARY KEY,
    boot        INTEGER REFERENCES boots,
    start       INTEGER REFERENCES starts,
    measurement INTEGER REFERENCES measurements,
    subject     TEXT,
    expected    TEXT,
    observed    TEXT,
    passed      INTEGER NOT NULL,
    CHECK ((boot IS NOT NULL) + (start IS NOT NULL) + (measurement IS NOT NULL) = 1)
) STRICT;

-- For each table, the CRC-32 of its rows up to `last_id`: see checksums.c.
CREATE TABLE checksums (
    table_name TEXT PRIMARY KEY,
    last_id    INTEGER NOT NULL,
    crc32      INTEGER NOT NULL
) STRICT;

-- Every figure that counts, one to a row, for people who query the database.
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
