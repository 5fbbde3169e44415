#!/usr/bin/env bats
# Questions that need no file: --vary, --script, --query and --setup, as far as a dry run goes.

load ../helpers
load ../outline

# plan ARGUMENT...: the dry run for VMs, which needs no PostgreSQL here.
plan() {
	run --separate-stderr labrun --dry-run --accel emulated --format json "$@"
}

# refused CAUSE ARGUMENT...
refused() {
	plan "${@:2}"
	assert_status 2
	assert_stderr_has "$1"
}

@test "each --vary makes a factor, and the campaign runs until a verdict" {
	plan --vary shared_buffers=128MB,1G --vary 'Postgres.Geqo = on, off'
	assert_json '.matrix == "vary-shared_buffers-geqo" and .design == "sequential"
		and .variants == ["128MB/on", "128MB/off", "1G/on", "1G/off"]
		and .details[3].postgres == {shared_buffers: "1GB", geqo: "off", huge_pages: "off"}
		and (.workloads | map([.name, .scripts[0].script, .scales])) == [["read", "select-only", [10]]]'
}

@test "values may hold commas, quotes, spaces and slashes, or be empty or unset" {
	plan --vary "search_path='a,b',\"it's, \"\"x\"\"\",'',default,a b/c"
	assert_json '.variants == ["a,b", "it\u0027s, \"x\"", "empty", "default", "a b-c"]
		and [.details[].postgres.search_path] == ["a,b", "it\u0027s, \"x\"", "", null, "a b/c"]'
}

@test "a level is named by what tells its path apart, and never by a secret" {
	plan --vary bindir=/usr/lib/postgresql/15/bin,/usr/lib/postgresql/18/bin/,default
	assert_json '.variants == ["15", "18", "default"]'
	plan --vary bindir=/a/old/install/bin,/a/new/install/bin
	assert_json '.variants == ["old", "new"]'
	plan --vary app.token=hunter2,swordfish
	assert_json '.variants == ["value1", "value2"]'
	assert_output_lacks hunter2
}

@test "a list that cannot be meant is refused, with its cause" {
	refused 'not NAME=A,B' --vary shared_buffers
	refused 'work_mem has 1 value' --vary work_mem=4MB
	refused 'value 3 of work_mem is missing' --vary work_mem=4MB,8MB,
	refused 'quotes are wrong' --vary "search_path=a,'b"
	refused 'values 1 and 3 of work_mem are the same' --vary work_mem=1GB,8MB,1024MB
	refused 'values 1 and 2 of jit are the same' --vary jit=on,on
	refused 'work_mem is varied twice' --vary work_mem=1MB,2MB --vary WORK_MEM=3MB,4MB
	refused 'did you mean "shared_buffers"' --vary shared_bufers=128MB,1GB
	refused 'did you mean "bindir"' --vary bin_dir=/a,/b
	refused 'refuses this setting: work_mem = lots' --vary work_mem=4MB,lots
	refused 'clients is a key of a workload' --vary clients=1,4
	refused 'labrun sets port itself' --vary port=1,2
	refused 'unknown key "memroy" in vm' --vary vm.memroy=1GB,2GB
	refused '--script does not go with --query' --vary jit=on,off --script tpcb-like --query 'SELECT 1'
	refused 'no matrix was named' --script tpcb-like
}

@test "the default workload is one that the setting can change" {
	plan --vary synchronous_commit=on,off
	assert_json '.workloads[0] | .name == "write" and .scripts[0].script == "tpcb-like"'
	plan --vary max_wal_size=64MB,1GB
	assert_json '.workloads[0].conditions.duration | contains("checkpoint")'
	plan --vary max_wal_size=64MB,1GB --duration 3s
	assert_json '.workloads[0].duration_seconds == 3'
	plan --vary shared_buffers=1GB,256MB
	assert_json '.workloads[0] | .scales[0] * 15 > 256 and .scales[0] * 15 < 1024'
	plan --vary shared_buffers=1GB,256MB --set workloads.any.scale=2
	assert_json '.workloads[0] | .name == "any" and .scales == [2]'
	plan --vary work_mem=4MB,64MB
	assert_json '.warnings[0] | contains("say little about work_mem")'
	plan --vary wal_buffers=1MB,16MB --quick
	assert_json '.rounds == 2 and .workloads[0].scales == [1]'
}

@test "--script and --setup change the workloads, with a matrix or without" {
	echo 'CREATE TABLE t (n int);' >schema.sql
	echo 'SELECT * FROM t;' >'[my] read.sql'
	plan --vary work_mem=4MB,64MB --script '[my] read.sql@3' --script select-only --setup schema.sql
	assert_json '.warnings == [] and (.workloads[0] | .setup == "schema.sql" and .scripts
		== [{script: "[my] read.sql", weight: 3}, {script: "select-only", weight: 1}])'
	plan --matrix smoke --script simple-update
	assert_json 'all(.workloads[]; .scripts[0].script == "simple-update" and .duration_seconds < 10)'
}

@test "with a matrix, --vary adds a factor or replaces one, and outranks --set" {
	echo '{rounds: 3, postgres: {work_mem: 1MB}, factors: {geqo: {a: {}}, run: {x: {}, y: {}}}}' >m.yaml
	plan --matrix m.yaml --vary geqo=on,off --vary work_mem=default,2MB --set postgres.geqo=off
	assert_json '.matrix == "m" and .rounds == 3 and (.variants | length) == 8
		and (.details[0] | .variant == "on/x/default" and .postgres.geqo == "on"
			and .postgres.work_mem == "1MB")'
	echo 'workloads: {w: {scale: 3}}' >bare.yaml
	plan --matrix bare.yaml --vary vm.cpus=1,2
	assert_json '.variants == ["1", "2"] and .workloads[0].scales == [3]'
	refused 'two factors set huge_pages differently' --matrix default --vary huge_pages=on,off
}

@test "a ref belongs to the matrix's repository, or else to the checkout around" {
	commit_version postgres one
	git -C postgres branch topic/mine
	refused '--set build.git=' --vary ref=main,topic/mine
	plan --vary ref=main,topic/mine --set build.git=postgres
	assert_json '.variants == ["main", "topic-mine"]'
	cd postgres/src
	plan --vary ref=main,topic/mine
	assert_status 0
	refused "cannot get nothing from ${PWD%/src}" --vary ref=main,nothing
}

@test "--query replaces a script, and a key of the workload can vary too" {
	plan --vary work_mem=4MB,64MB --query 'SELECT count(*) FROM pgbench_accounts' --quick
	assert_json '.warnings == [] and (.workloads[0] | .metric == "time_ms" and .scales == [1])'
	plan --matrix smoke --query 'SELECT 1'
	assert_json 'all(.workloads[]; .metric == "time_ms")'
	plan --vary workloads.any.protocol=simple,prepared
	assert_json '.variants == ["simple", "prepared"] and .workloads[0].name == "any"'
}

@test "a workload that --vary or --set makes of another kind gets none of pgbench's keys" {
	plan --vary 'workloads.q.query=SELECT 1,VALUES (1)' --vary wal_compression=off,on --quick
	assert_json '.workloads[0] | .metric == "time_ms" and .scales == [1]'
	plan --vary max_wal_size=64MB,1GB --set workloads.w.server=start
	assert_json '.workloads[0].kind == "server"'
	plan --vary wal_compression=off,on --set 'workloads.w={scale: 2, server: recovery}'
	assert_json '.workloads[0] | .kind == "server" and .scales == [2]'
}

@test "a question's defaults leave it a way to an answer" {
	plan --vary max_wal_size=1GB,4GB
	assert_json '.budget_seconds == 6 * 3600'
	plan --vary max_wal_size=1GB,4GB --duration 3s
	assert_json '.budget_seconds == 3600'
	plan --vary shared_buffers=128MB,1GB --query 'TABLE pgbench_accounts'
	assert_json '.workloads[0].conditions.cache == "prewarmed"'
	echo 'CREATE TABLE t (n int);' >schema.sql
	plan --vary geqo=on,off --setup schema.sql
	assert_json '.warnings[0] | contains("no others that the setup makes")'
}
