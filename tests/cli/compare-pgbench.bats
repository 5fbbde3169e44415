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
		old_run 520 | sed '/including/d; s/excluding connections establishing/without initial connection time/'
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
		's/threads: 2/threads: 4/' 's/duration: 10/duration: 9/' \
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

# runs EDIT TPS...: whole runs, changed by that sed script.
runs() {
	for tps in "${@:2}"; do whole_run "$tps"; done | sed "$1"
}

# judge ARGUMENT...: new against old under the gate, as JSON.
judge() {
	run --separate-stderr labrun compare old=old new=new --format json --fail-if-slower "$@"
}

@test "unlike conditions stand in the verdict's line, and the gate cannot decide" {
	runs '' 500 501 502 >old
	while IFS='|' read -r edit difference; do
		for first in 300 900; do
			runs "$edit" $first $((first + 1)) $((first + 2)) >new
			judge
			assert_status 5
			assert_json ".comparisons[0].differences == [\"$difference\"]"
		done
	done <<-'CASES'
		s/threads: 2/threads: 4/|threads 4 against 2
		s/duration: 10/duration: 1/|duration 1 s against 10 s
		s/mode: simple/mode: prepared/|protocol prepared against simple
		s/factor: 20/factor: 2/|scale 2 against 20
	CASES
	run labrun compare old=old new=new
	assert_equal "${lines[0]:0:55}" "new is faster than old, but under different conditions "
}

@test "a rate-limited run is judged by its latency, and must hold the same rate" {
	limited='/^latency average/a rate limit schedule lag: avg 0.300 (max 9.000) ms'
	runs "$limited" 1000 1003 997 >old
	runs "s/= 4.000/= 12.000/; $limited" 1001 1002 996 >new
	judge
	assert_status 4
	assert_json '.comparisons[0] | .metric == "latency_ms" and (.effect_pct | round) == 200'
	judge --metric tps
	assert_json '.comparisons[0] | .metric == "tps" and .verdict == "equivalent"'

	runs "s/= 4.000/= 2.000/; $limited" 700 703 697 >new
	judge
	assert_status 5
	assert_json '.comparisons[0] | .verdict == "inconclusive" and (.reason | contains("same rate"))'

	runs '' 1000 1003 997 >new
	judge
	assert_status 2
	assert_stderr_has 'new would be judged by "tps", but old by "latency_ms"'
}

@test "under a low rate, a run may end early" {
	summary 1 4 7 | sed '/^latency average/a rate limit schedule lag: avg 0.3 (max 9.0) ms' >runs.txt
	assert_read '[4]' 0
	summary 900 4 7 | sed '/^latency average/a rate limit schedule lag: avg 0.3 (max 9.0) ms' >runs.txt
	assert_read '[]' 1
}

@test "an old run under --connect is judged with the time to connect" {
	old_run 9000 4000 | sed 's/client: 100/client: 1000/; s|/400|/4000|; s/= 8999/= 600/' >runs.txt
	assert_read '[600]' 0
	assert_json '.groups[0].conditions | endswith("reconnect on")'
	# Ten transactions for each client: connecting once is much of such a run.
	old_run 9000 40 | sed 's/client: 100/client: 10/; s|/400|/40|; s/= 8999/= 4000/' >runs.txt
	assert_read '[9000]' 0
}

@test "a side that fails more gets no favourable verdict, though its runs count" {
	for tps in 500 501 502; do old_run $tps; done >old
	for line in 'number of errors: 8' 'number of failed transactions: 8' 'number of transactions skipped: 8'; do
		for tps in 900 901 902; do old_run $tps 392 | sed "5a $line"; done >new
		judge
		assert_status 5
		assert_json '.groups[1].values == [900, 901, 902] and (.comparisons[0].effect_pct | round) == 80'
		assert_json '.comparisons[0] | .verdict == "inconclusive" and (.reason | startswith("2% of the"))'
	done
	run labrun compare old=old new=new
	assert_equal "${lines[0]:0:46}" "The sides did not do the same work: 2% of the "

	for tps in 300 301 302; do old_run $tps 392 | sed '5a number of errors: 8'; done >new
	judge
	assert_status 4
	assert_json '.comparisons[0] | .verdict == "slower" and .fault != null'
}

@test "a side with an aborted run gets no favourable verdict" {
	runs '' 500 501 502 >old
	{ runs '' 900 901 902 903 && echo "$RUN_ABORTED"; } >new
	judge
	assert_status 1
	assert_json '.comparisons[0].verdict == "inconclusive"'
	assert_json '.comparisons[0].reason == "1 of 4 runs failed in new, against 0 of 3 in old"'
}

@test "what the server says is not taken for pgbench's words" {
	while read -r message; do
		{ start && printf '%b\n' "$message" && summary 500 && whole_run 510; } >runs.txt
		assert_read '[500, 510]' 0
		{ start && printf '%b\n' "$message" "$CLIENT_ABORTED" && summary 500 && whole_run 510; } >runs.txt
		assert_read '[510]' 1
	done <<-'CASES'
		NOTICE:  client 7 aborted in command 2
		WARNING:  no link\nDETAIL:  connection to server at "a" failed
		NOTICE:  order\nclient 7 aborted in command 2\nRun was aborted; the above is void
		NOTICE:  order\ntransaction type: refund\nduration: 3 s\ntps = 5 (without initial connection time)
		client 7 aborted the basket
	CASES
	{ start && printf 'NOTICE:  as in\n%s\n' "$RUN_ABORTED"{,,} && summary 500; } >runs.txt
	assert_read '[500]' 0
	{ start && summary 500 | sed '4a NOTICE:  late'; } >runs.txt
	assert_read '[500]' 0
}
