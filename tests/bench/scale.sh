# A trial's overhead must not grow with its data.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

for _ in $(seq "$REPEATS"); do
	for scale in 10 100; do
		one_trial "scale-$scale" 4k/mmap --set "workloads.read.scale=$scale"
	done
done
ratio_row "a trial's overhead at scale 100, against 10" scale-100 scale-10 s 1.2
