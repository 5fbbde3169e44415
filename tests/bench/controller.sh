# What labrun and its ssh clients use while a VM measures.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

span=30

nanoseconds_on_cpu() {
	for pid in "${pids[@]}"; do cat "/proc/$pid"/task/*/schedstat; done |
		awk '{ sum += $1 } END { printf "%.0f", sum }'
}

labrun --matrix default --only 4k/mmap --rounds 1 --set workloads.read.clients=4 \
	--duration $((span + 10))s --out out >report 2>progress &
campaign=$!
until grep -q measuring progress; do
	kill -0 "$campaign"
	sleep 1
done
sleep 3

mapfile -t pids < <(echo "$campaign" && pgrep --parent "$campaign" --exact ssh)
before=$(nanoseconds_on_cpu)
sleep "$span"
after=$(nanoseconds_on_cpu)
kilobytes=$(for pid in "${pids[@]}"; do cat "/proc/$pid/status"; done |
	awk '$1 == "VmRSS:" { sum += $2 } END { print sum }')
wait "$campaign"

bound_row 'the controller in a measurement: CPU' "$(calculate "($after - $before) / 1e7 / $span")" % 1
bound_row 'the same: resident memory' "$(calculate "$kilobytes / 1024")" MB 100
