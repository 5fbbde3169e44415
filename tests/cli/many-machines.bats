#!/usr/bin/env bats
# The options that share a campaign among machines, as far as they run nothing.
# shellcheck disable=SC2154 # bats's `run` sets stderr

load ../helpers

# refused TEXT ARGUMENT...
refused() {
	run --separate-stderr labrun "${@:2}"
	assert_status 2
	assert_stderr_has "$1"
	assert_stderr_has hint:
	[ ! -e out ]
}

@test "the shards' schedules add up to the whole one" {
	local plan=(labrun --matrix default --rounds 10 --seed 7 --dry-run --format json) shard
	"${plan[@]}" >whole.json
	for shard in 1/3 2/3 3/3; do "${plan[@]}" --shard $shard; done | jq --slurp >shards.json
	assert_json "map(.schedule) | add == $(jq .schedule whole.json)" shards.json
	assert_json 'map(.trials) == [24, 24, 12]' shards.json
}

@test "a shard needs a seed, and a round of its own" {
	refused '--shard needs --seed' --matrix smoke --shard 1/2 --out out
	local shard
	for shard in 0/2 3/2 1 1/2/3 a/b -1/2 ''; do
		refused 'is not valid' --matrix smoke --seed 1 --shard "$shard" --out out
	done
	refused '5 shards cannot share 4 rounds' --matrix smoke --rounds 4 --seed 1 --shard 1/5 --out out
}

@test "machines that share a campaign cannot each size its data" {
	local relative=(--local --matrix noise --set postgres.shared_buffers=1%
		--set workloads.read.size=50% --out out)
	refused 'need the same data' "${relative[@]}" --seed 1 --shard 1/2
	refused 'need the same data' "${relative[@]}" --slurm
}

@test "a Slurm folder that is not merged yet says so" {
	mkdir -p study/slurm
	touch study/slurm/submission.json
	refused 'have not been merged yet' report study
	refused 'keep the --retries' resume study --retries 5
	touch report.txt
	refused 'report.txt exists' --matrix smoke --slurm --out .
}

@test "--slurm refuses what a job cannot do" {
	mkdir -p lab/hosts && echo 'ssh: root@127.0.0.1' >lab/hosts/one.yaml
	refused 'cannot reboot its node' --host one --slurm --out out
	refused '--shards N sets' --matrix smoke --slurm --seed 1 --shard 1/2 --out out
	refused 'are for --slurm' --matrix smoke --shards 2 --out out
	refused '--shards 9 is not valid' --matrix smoke --rounds 4 --slurm --shards 9 --out out
	refused 'is no option' --matrix smoke --slurm --sbatch partition --out out
}

@test "--connect takes only a daemon on this machine, and only for VMs" {
	local uri
	for uri in qemu+ssh://127.0.0.1/system xen:///system 'qemu:///embed?root=/x' ''; do
		refused 'no QEMU daemon on this machine' --matrix smoke --connect "$uri" --dry-run
	done
	refused '--connect is for VMs' --matrix noise --local --connect qemu:///session --dry-run
	refused '4 kB backing' --matrix smoke --set vm.backing=4kB --connect qemu:///session --dry-run
}

@test "several hosts are all checked before any is changed" {
	mkdir -p lab/hosts
	printf '%s\n' 'ssh: root@127.0.0.1' 'ssh_options: [-F, /dev/null, -p, 1]' |
		tee lab/hosts/one.yaml >lab/hosts/two.yaml
	refused 'two of the hosts are named one' --host one --host lab/hosts/one.yaml --out out

	run --separate-stderr labrun --host one --host two --matrix smoke --out out
	assert_status 3
	assert_stderr_has '[one] cannot reach one'
	assert_stderr_has '[two] cannot reach two'
	assert_stderr_has 'no host was changed'
	[ ! -e out ]
}

@test "merge refuses a folder that is no shard" {
	cp -r "$PROJECT/tests/fixtures/released-0.2.0" whole
	sqlite3 -cmd 'PRAGMA synchronous = OFF' whole/results.sqlite <whole/results.sql
	refused 'not a shard' merge whole whole --out out
	refused 'no results in absent' merge absent --out out
	refused '--out is missing' merge whole
}
