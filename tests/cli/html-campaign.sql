-- A made-up campaign of @variants variants and @rounds rounds, with two scales and two client
-- counts. Every name ends in @name, and the last variant is interrupted in round 1.

CREATE TEMP VIEW numbers AS
WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 1000)
SELECT n FROM counted;

BEGIN;

INSERT INTO campaign (matrix, description, target, seed, rounds, margin_pct, quick)
VALUES ('matrix' || @name, 'description' || @name, 'target' || @name, 7, @rounds, 2, 0);
INSERT INTO warnings (campaign, message) VALUES (1, 'warning' || @name);

INSERT INTO variants (campaign, name, system, preloads_hugetlb)
SELECT 1, 'v' || n || @name, 'image' || @name, 0 FROM numbers WHERE n <= @variants;
INSERT INTO levels (variant, factor, level) SELECT id, 'factor' || @name, name FROM variants;

INSERT INTO trials (campaign, variant_name, round, round_attempt, attempt, status, seconds)
SELECT 1, name, n, 1, 1, 'ok', 20 FROM numbers, variants WHERE n <= @rounds ORDER BY n, id;
UPDATE trials SET status = 'interrupted', reason = 'Kernel panic' || @name,
    folder = 'folder' || @name
WHERE id = @variants;

INSERT INTO boots (trial, kernel) SELECT id, 'kernel' || @name FROM trials;
INSERT INTO checks (boot, subject, expected, observed, passed)
SELECT id, 'subject' || @name, 'asked' || @name, 'observed' || @name, id != @variants FROM boots;
INSERT INTO starts (boot, page_size_kb, segment_bytes) SELECT id, 4, 1 FROM boots;

INSERT INTO measurements (start, workload, scale, clients, threads, cpus, writes)
SELECT id, 'read' || @name, column1, column2, 1, 8, 0
FROM starts, (VALUES (10, 1), (10, 4), (100, 1), (100, 4));

-- Each variant gains 10% of the first one's tps, under noise of up to 2%.
INSERT INTO metrics (measurement, name, value)
SELECT id, 'tps', clients * (1000 + 100 * ((start - 1) % @variants) + id * id % 1009 / 50.0)
FROM measurements;
INSERT INTO metrics (measurement, name, value)
SELECT measurement, column1, column2 / value
FROM metrics, (VALUES ('latency_p50_ms', 900), ('latency_p99_ms', 5000));
INSERT INTO progress (measurement, seconds, tps)
SELECT measurement, column1, value FROM metrics, (VALUES (1), (2), (3)) WHERE name = 'tps';

COMMIT;
