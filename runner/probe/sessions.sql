-- Counts the sessions whose application_name is $1.
SELECT count(*) FROM pg_stat_activity WHERE application_name = $1;
