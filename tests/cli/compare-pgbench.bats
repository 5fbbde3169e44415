#!/usr/bin/env bats
# labrun compare on pgbench's output, in its layouts and as people paste it.

load ../helpers

# summary TPS [CLIENTS [SECONDS_REALLY_RUN]]: of ten seconds, as from version 15.
summary() {
	cat <<-TEXT
		transaction type: <builtin: select only>
		scaling factor: 20
		query mode: simple
		number of clients: ${2:-4}
		number of threads: 2
		maximum number of tries: 1
		duration: 10 s
		number of transactions actually processed: $(($1 * ${3:-10}))
		number of failed transactions: 0 (0.000%)
		latency average = 4.000 ms
		initial connection time = 9.000 ms
		tps = $1.000000 (without initial connection time)
	TEXT
}

start() {
	printf '%s\n' 'pgbench (16.2)' 'starting vacuum...end.'
}

whole_run() {
	start
	summary "$@"
}

# old_run TPS [PROCESSED]: as up to version 8.3.
old_run() {
	cat <<-TEXT
		transaction type: SELECT only
		scaling factor: 20
		number of clients: 4
		number of transactions per client: 100
		number of transactions actually processed: ${2:-400}/400
		tps = $(($1 - 1)).000000 (including connections establishing)
		tps = $1.000000 (excluding connections establishing)
	TEXT
}

CLIENT_ABORTED='pgbench: error: client 1 script 0 aborted in command 1 query 0: FATAL:  terminating'
RUN_ABORTED='pgbench: error: Run was aborted; the above results are incomplete.'

# assert_read VALUES REJECTED: what counts in runs.txt, and how many runs do not.
assert_read() {
	run labrun compare a=runs.txt b=runs.txt --format json
	assert_status $(($2 > 0))
	assert_json "[.groups[] | select(.name == \"a\").values] == [$1]"
	assert_json "(.rejected | length) == 2 * $2"
}

@test "old and new layouts of one script are one group" {
	{
		old_run 500
		old_run 510 | sed 's/SELECT only/<builtin: select only>/; 2a query mode: simple'
		whole_run 520
	} >runs.txt
	assert_read '[500, 510, 520]' 0
	assert_json '.groups[0] | .workload == "select-only" and .scale == 20 and .clients == 4'
}

@test "the tps lines alone are enough" {
	{ old_run 500 && old_run 510 && summary 520; } | grep ^tps >runs.txt
	assert_read '[500, 510, 520]' 0
	{ old_run 500 && old_run 510; } | grep including >runs.txt
	assert_read '[499, 509]' 0
	printf 'tps = %s\n' 7.5 8,5 >runs.txt
	assert_read '[7.5, 8.5]' 0
}

@test "quote marks, timestamps, colours and CRLF change nothing" {
	for edit in 's/^/> > /' 's/^/2024-05-06T07:08:09.1Z db-1 | /' 's/^/INFO - /' \
		's/.*/\x1b[32m&\x1b[0m/' 's/$/\r/' 's/ /\xc2\xa0/g' 's/connection time)/\n&/'; do
		{ whole_run 500 && whole_run 510 4 3 && whole_run 520; } | sed "$edit" >runs.txt
		assert_read '[500, 520]' 1
	done
}

@test "a run that a reply quotes counts once" {
	{ whole_run 500 && whole_run 510 && whole_run 500 | sed 's/^/> /'; } >runs.txt
	assert_read '[500, 510]' 0
}

@test "the lines of each script are no runs, and weights tell mixes apart" {
	for weight in 1 1 9; do
		summary 600 | sed 's/<builtin: select only>/multiple scripts/'
		printf '%s\n' 'SQL script 1: a.sql' " - weight: $weight (targets 50.0% of total)" \
			' - 3000 transactions (50.0% of total, tps = 300.000000)' \
			' - latency average = 1.000 ms' 'SQL script 2: b.sql' ' - weight: 1' \
			' - number of transactions actually processed: 3000 (tps = 300.000000)'
	done >runs.txt
	assert_read '[600, 600], [600]' 0
	assert_json '.groups[1].workload == "a.sql@9 + b.sql@1"'
}

@test "an abort costs its own run, wherever stderr lands" {
	on_a_terminal() { start && echo "$CLIENT_ABORTED" && summary 510 && echo "$RUN_ABORTED"; }
	in_a_pipe() { start && echo "$CLIENT_ABORTED" && echo "$RUN_ABORTED" && summary 510; }
	afterwards() { whole_run 510 && echo "$CLIENT_ABORTED"; }
	of_old() { echo 'Client 2 aborted in state 1: ERROR' && old_run 510; }
	for aborted_run in on_a_terminal in_a_pipe afterwards of_old; do
		{ whole_run 500 && "$aborted_run" && whole_run 520; } >runs.txt
		assert_read '[500, 520]' 1
		assert_json '.rejected[0].reason | startswith("aborted: ")'
	done
}

@test "incomplete runs are rejected with their lines" {
	{
		old_run 500 399
		whole_run 510 4 8
		whole_run 520 | head -n 6
		whole_run 530
		start
		whole_run 540
		whole_run 550 | sed 's/^tps = 550.*/tps = 55/'
	} >runs.txt
	assert_read '[530, 540]' 5
	assert_json '[.rejected[0:5][].line] == [7, 21, 22, 42, 58]'
	assert_json '.rejected[0].reason == "incomplete: 399 of 400 transactions"'
}

@test "a .stderr file beside the runs is heeded" {
	{ summary 500 && summary 510; } >runs.txt
	printf '%s\n' 'starting vacuum...end.' 'starting vacuum...end.' >runs.stderr
	assert_read '[500, 510]' 0
	echo "$CLIENT_ABORTED" >>runs.stderr
	assert_read '[500]' 1
	echo "$CLIENT_ABORTED" >runs.txt.stderr
	assert_read '[]' 2
	assert_json '.groups[0].mean == null and .comparisons[0].effect_pct == null'
}

@test "failed transactions count towards -t, with a warning" {
	old_run 500 300 | sed '5a number of failed transactions: 100 (25.000%)' >runs.txt
	assert_read '[500]' 0
	assert_json 'any(.warnings[]; contains("25% of the transactions failed"))'
}

@test "runs under different conditions are kept apart" {
	for edit in 's/clients: 4/clients: 8/' 's/factor: 20/factor: 30/' 's/select only/simple update/' \
		's/mode: simple/mode: prepared/' 's/without initial connection time/including reconnection times/'; do
		{ summary 500 && summary 900 | sed "$edit" && summary 510; } >runs.txt
		assert_read '[500, 510], [900]' 0
	done
}

@test "like is compared with like, and the rest is named" {
	{ summary 100 1 && summary 101 1 && summary 400 4 && summary 401 4 && summary 800 8; } >old
	{ summary 440 4 && summary 441 4 && summary 100 1 && summary 101 1; } >new
	run labrun compare old=old new=new --format json
	assert_json '[.comparisons[] | [.clients, (.effect_pct | round)]] == [[4, 10], [1, 0]]'
	assert_json 'any(.warnings[]; contains("8 clients) has no counterpart in new"))'
	run labrun compare old=old new=new --fail-if-slower --margin 10%
	assert_status 5

	summary 100 16 >other
	run labrun compare old=old other=other
	assert_status 2
	run labrun compare a=- b=other < <(summary 100 4)
	assert_status 0
	assert_output_has "conditions, which alone may explain"
}
