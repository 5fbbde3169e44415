-- A parallel hash join. Its hash table is in dynamic shared memory, made afresh for each query.
-- The matrix dsm has the planner settings that make it parallel at any scale.
\set first random(1, 100000 * :scale - :rows + 1)
SELECT count(*)
FROM pgbench_accounts AS a JOIN pgbench_accounts AS b USING (aid)
WHERE a.aid BETWEEN :first AND :first + :rows - 1
  AND b.aid BETWEEN :first AND :first + :rows - 1;
