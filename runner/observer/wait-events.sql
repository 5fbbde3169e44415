-- Counts the workload's sessions by what each waits for. A session with the application_name $1 is
-- not the workload's, and gets a row of its own with its process id.
--
-- A session that waits for its client's next transaction is idle, and so are the server's own
-- processes for most of their time. Such waits grow with the clock and not with the work, so per
-- transaction they would rise with any slowdown, and pass for its cause. The state is read a moment
-- before the event, so an active session may show the ClientRead of the idle time that follows.
SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU'), count(*),
       CASE WHEN application_name = $1 THEN pid END
FROM pg_stat_get_activity(NULL)
WHERE backend_type IN ('client backend', 'parallel worker')
  AND pid <> pg_backend_pid()
  AND (application_name = $1
       OR wait_event IS DISTINCT FROM 'ClientRead'
       OR state LIKE 'idle in transaction%'
       OR (state = 'active' AND query ILIKE '%copy%from%stdin%'))
GROUP BY 1, 3
