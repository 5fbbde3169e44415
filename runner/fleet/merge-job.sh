#!/bin/bash
#SBATCH --job-name=labrun-merge
# Merges the shards, if all have finished. Slurm runs it in the results folder, after the array.
# shellcheck disable=SC2154 # slurm/settings sets the variables
set -eu
# shellcheck source=/dev/null
. slurm/settings

folders=()
for number in $(seq "$shards"); do
	folders+=("shards/$number")
	[ ! -e "shards/$number/report.html" ] || continue
	tee report.txt >&2 <<-END
		Shard $number has not finished; see slurm/shard-$number.log.
		hint: \`labrun resume\` on this folder submits the unfinished shards again
	END
	exit 3
done

LABRUN_NODE_DIR=$(mktemp -d)
export LABRUN_NODE_DIR
trap 'rm -rf "$LABRUN_NODE_DIR"
	[ -s report.txt ] || echo "The merge failed; see slurm/merge.log." >report.txt' EXIT
# A merge that Slurm has requeued may have written the database already.
if [ -e results.sqlite ]; then
	"$labrun" report .
else
	"$labrun" merge "${folders[@]}" --out .
fi >report.txt
