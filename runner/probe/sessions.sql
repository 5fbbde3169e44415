-- Lists the sessions whose application_name is $1. A new session takes several times as long to plan
-- the view pg_stat_activity as the function behind it.
SELECT pid FROM pg_stat_get_activity(NULL) WHERE application_name = $1;
