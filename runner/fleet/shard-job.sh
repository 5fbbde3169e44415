#!/bin/bash
#SBATCH --job-name=labrun
# Begins one shard or, after a requeue, resumes it. Slurm runs it in the results folder.
# shellcheck disable=SC2154 # slurm/settings sets the variables
set -eu
# shellcheck source=/dev/null
. slurm/settings

export LABRUN_MACHINE=$SLURMD_NODENAME
export LABRUN_NODE_DIR=${LABRUN_NODE_DIR:-${SLURM_TMPDIR:-/var/tmp}/labrun-node-$UID}
(umask 077 && mkdir -p "$LABRUN_NODE_DIR")
if [ ! -O "$LABRUN_NODE_DIR" ] || [ -L "$LABRUN_NODE_DIR" ]; then
	echo "$LABRUN_NODE_DIR is a link, or someone else's folder" >&2
	echo "hint: set LABRUN_NODE_DIR to a folder of yours on the nodes' own disks" >&2
	exit 3
fi

shard=shards/$SLURM_ARRAY_TASK_ID
# With exec, Slurm's SIGTERM leaves labrun the time to clean up.
[ ! -e "$shard/results.sqlite" ] || exec "$labrun" resume "$shard" "${always[@]}"
exec "$labrun" run "${to_begin[@]}" "${always[@]}" \
	--shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$shard"
