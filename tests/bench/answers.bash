# What the benchmarks answers-*.sh share. Each runs under --local, once for each of the conditions.
# The server, its one client and the neighbour all run on one CPU.
# shellcheck source=tests/bench/common.bash
. "$HERE/common.bash"

CONDITIONS=${BENCH_CONDITIONS:-quiet busy}
CPU=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
SCALE=${BENCH_SCALE:-10}
# shellcheck disable=SC2034 # the benchmarks use it
BINDIR=$(printf '%s\n' /usr/lib/postgresql/*/bin/postgres | sort -V | sed -n '$s|/postgres$||p')

stop_neighbour() {
	[ -n "${neighbour-}" ] || return 0
	kill "$neighbour"
	wait "$neighbour" || true
	neighbour=
}
trap stop_neighbour EXIT

# in_each_condition FUNCTION: calls it with the name of the condition.
in_each_condition() {
	local condition
	for condition in $CONDITIONS; do
		case $condition in
		quiet) ;;
		busy)
			taskset --cpu-list "$CPU" "$HERE/neighbour" "${BENCH_SEED:-1}" &
			neighbour=$!
			;;
		*) echo "BENCH_CONDITIONS takes quiet and busy, not $condition" >&2 && return 2 ;;
		esac
		"$1" "$condition"
		stop_neighbour
	done
}

# write_matrix SECONDS: writes m.yaml, with the rest of the matrix from standard input.
write_matrix() {
	cat >m.yaml <<-END
		rounds: auto
		pin: $CPU
		postgres: {shared_buffers: 256MB}
		workloads:
		  read: {script: select-only, scale: $SCALE, protocol: prepared, clients: 1,
		         cache: prewarmed, warmup: 0s, duration: ${1}s}
	END
	cat >>m.yaml
}

# prepare ARGUMENT...: loads and caches the data, which no benchmark counts.
prepare() {
	labrun --local --out prepared "$@" --rounds 1 --duration 1s >/dev/null
}

# campaign NAME ARGUMENT...: leaves NAME.json, a report whose key `wall` has the command's seconds.
campaign() {
	local began=$EPOCHREALTIME
	labrun --local --out "$1" --format json "${@:2}" >"$1.report"
	jq ".wall = $EPOCHREALTIME - $began" "$1.report" >"$1.json"
	rm "$1.report"
}

# of NAME FILTER: prints a figure of that campaign, whose one comparison the filter has as $c.
of() {
	jq --raw-output ".comparisons[0] as \$c | $2" "$1.json"
}

# require_interval NAME: fails if the campaign was too short to have an interval.
require_interval() {
	jq --exit-status '.comparisons[0].low_pct' "$1.json" >/dev/null && return
	echo "the campaign $1 has no interval after $(of "$1" .rounds) rounds" >&2
	return 1
}

# effect_of NAME
effect_of() {
	# shellcheck disable=SC2016 # jq expands it
	of "$1" '$c | [.effect_pct, .low_pct, .high_pct] | @tsv' |
		xargs printf '%+.2f%% (%+.2f to %+.2f)'
}
