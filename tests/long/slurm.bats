#!/usr/bin/env bats
# --slurm against a real slurmctld, two slurmds and munge.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../local
load ../outline
load ../slurm

setup_file() {
	start_cluster
}

teardown_file() {
	stop_cluster
}

setup() {
	isolate
	export LABRUN_NODE_DIR=$CLUSTER/node
}

teardown() {
	tail -n 20 -- */slurm/*.log || true
	cancel_jobs
	labrun clean >/dev/null
}

# submit ARGUMENT...: sets $array and $merge to the jobs' ids.
submit() {
	run --separate-stderr labrun "$@" --format json
	assert_status 0
	array=$(jq --raw-output .array_job <<<"$output") merge=$(jq --raw-output .merge_job <<<"$output")
}

# hanging_matrix N: two variants, whose Nth measurement of all hangs.
hanging_matrix() {
	one_workload "scale: 1, before: 'echo >>$PWD/count; [ \$(wc -l <$PWD/count) != $1 ] ||
		{ touch $PWD/hangs; exec sleep 600; }'"
	sed -i 's/{a: {}}/{a: {}, b: {}}/' m.yaml
}

@test "the shards run on exclusive nodes, and a dependent job merges and reports" {
	one_workload 'scale: 1' 'quick: {rounds: 4}'
	sed -i 's/{a: {}}/{a: {}, b: {}}/' m.yaml
	submit --slurm --local --matrix m.yaml --quick --out 'my out' --sbatch=--comment=passed-on
	rm m.yaml
	run scontrol show job "${array}_1"
	assert_output_has OverSubscribe=NO
	assert_output_has MinMemoryNode=0
	assert_output_has Comment=passed-on
	run scontrol show job "$merge"
	assert_output_has "Dependency=afterany:${array}_"

	await 300 queue_is_empty
	grep -q '^Machines' 'my out/report.txt'
	run --separate-stderr labrun report 'my out' --format json
	assert_status 0
	assert_json '.matrix == "m" and .quick and .good_trials == 8 and .factor_effects[0].n == 4'
	assert_json '(.machines | map(.name)) == ["east", "west"]
		and (.machines | map(.rounds) | sort) == [[1, 2], [3, 4]]'
}

@test "a requeued task resumes on another node, and its live database is on the node" {
	hanging_matrix 4
	submit --slurm --local --matrix m.yaml --rounds 2 --out out
	await 120 test -e hangs
	local node finished live=("$LABRUN_NODE_DIR"/live-*.sqlite)
	finished=$(sqlite3 "${live[0]}" 'SELECT uuid FROM trials ORDER BY id' | xargs)
	assert_equal "$(wc -w <<<"$finished")" 3
	node=$(squeue --noheader --format=%N --job "${array}_1")
	scontrol update NodeName="$node" State=DRAIN Reason=test
	scontrol requeue "${array}_1"
	await 400 queue_is_empty
	scontrol update NodeName="$node" State=RESUME

	run --separate-stderr labrun report out --format json
	assert_status 0
	assert_equal "$(ask 'SELECT uuid FROM trials ORDER BY id LIMIT 3')" "$finished"
	assert_json "[.trials[] | [.round, .machine == \"$node\", .status, .superseded]] == [
		[1, true, \"ok\", false], [1, true, \"ok\", false],
		[2, true, \"ok\", true], [2, true, \"interrupted\", true],
		[2, false, \"ok\", false], [2, false, \"ok\", false]]"
}

@test "after a cancelled task, resume submits only what is unfinished" {
	hanging_matrix 4
	submit --slurm --local --matrix m.yaml --rounds 2 --shards 2 --out out
	await 120 test -e hangs
	run --separate-stderr labrun resume out
	assert_status 3
	assert_stderr_has 'still queued or running'
	scancel "$array"
	await 120 queue_is_empty
	grep -q 'has not finished' out/report.txt

	submit resume out
	assert_equal "$(squeue --noheader --array --job "$array" | wc -l)" 1
	await 300 queue_is_empty
	run --separate-stderr labrun report out --format json
	assert_status 0
	assert_json '.good_trials == 4 and (.trials | length) == 5'
}

@test "every task builds the source as it was submitted, and private inputs stay private" {
	commit_version pg one
	one_workload 'scale: 1, after: version'
	sed -i "s|{a: {}}|{ref: {build: {git: ./pg, ref: main}}, folder: {build: {source: ./pg}},\\
		url: {build: {git: 'file://$PWD/pg', ref: main}}}|" m.yaml
	chmod 600 m.yaml
	submit --slurm --local --matrix m.yaml --rounds 2 --shards 2 --if-busy share --out out --sbatch=--hold
	local commit
	commit=$(git -C pg rev-parse HEAD)
	rm -rf pg
	commit_version pg two
	scontrol release "$array,$merge"

	await 300 queue_is_empty
	run --separate-stderr labrun report out --format json
	assert_json '.good_trials == 6'
	assert_equal "$(versions_in out)" one
	assert_json "[.builds.ref.commit, .builds.url.commit] == [\"$commit\", \"$commit\"]" out/builds.json
	assert_equal "$(find out -type f -perm /077)" ''
}

@test "jobs boot VMs" {
	tiny_matrix m.yaml <<<'factors: {pages: {2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}}}'
	submit --slurm --matrix m.yaml --out out
	await 900 queue_is_empty
	run --separate-stderr labrun report out --format json
	assert_status 0
	assert_json '.target == "vm" and .trials[0].observed.page_size_kb == 2048'
}

@test "what sbatch refuses leaves nothing behind" {
	run --separate-stderr labrun --slurm --local --matrix noise --sbatch=--partition=absent --out out
	assert_status 3
	assert_stderr_has 'nvalid partition'
	[ ! -e out ]
	queue_is_empty
}

@test "a user's own request for memory replaces the request for all of it" {
	one_workload 'scale: 1'
	submit --slurm --local --matrix m.yaml --out out --sbatch=--mem-per-cpu=300M --sbatch=--hold
	run scontrol show job "${array}_1"
	scancel "$array" "$merge"
	assert_output_has MinMemoryCPU=300M
}
