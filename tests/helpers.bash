# What every bats file loads. tests/run puts the labrun under test on PATH.
# shellcheck disable=SC2154 # bats's `run` sets status, output and stderr

bats_require_minimum_version 1.5.0

PROJECT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
export PROJECT
export PATH="${LABRUN_BUILD:-$PROJECT/build}:$PATH"

# An empty folder and private XDG folders. A file with a setup() of its own calls this first.
isolate() {
	case $BATS_TEST_DIRNAME in
	# Real boots share the user's cache, so that the image is built once.
	*/system | */long) ;;
	*) export XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache ;;
	esac
	export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/config
	export XDG_DATA_HOME=$BATS_TEST_TMPDIR/data
	export XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

setup() {
	isolate
}

# Fails the test with a reason, and with what the last `run` printed.
fail() {
	printf '%s\n' "$1" "-- status: ${status-}" "-- output:" "${output-}" >&2
	[ -z "${stderr-}" ] || printf '%s\n' "-- stderr:" "$stderr" >&2
	return 1
}

assert_status() {
	[ "$status" -eq "$1" ] || fail "expected exit code $1"
}

# assert_equal OBSERVED EXPECTED
assert_equal() {
	[ "$1" = "$2" ] || fail "expected '$2', observed '$1'"
}

assert_output_has() {
	[[ $output == *"$1"* ]] || fail "expected in the output: $1"
}

assert_output_lacks() {
	[[ $output != *"$1"* ]] || fail "not expected in the output: $1"
}

# After `run --separate-stderr`.
assert_stderr_has() {
	[[ $stderr == *"$1"* ]] || fail "expected on stderr: $1"
}

# assert_json FILTER [FILE]: the jq filter is true of the file, or else of the output.
assert_json() {
	local document=${output-}
	[ $# -lt 2 ] || document=$(<"$2")
	# jq 1.6 accepts any filter when there is no input.
	if [ -z "$document" ] || ! jq --exit-status "$1" <<<"$document" >/dev/null; then
		output=$document fail "expected of the JSON: $1"
	fi
}

# tiny_matrix FILE: one short round, with the rest of the matrix from standard input.
tiny_matrix() {
	{
		echo 'rounds: 1'
		echo 'workloads: {read: {scale: 1, clients: 2, warmup: 0s, duration: 1s}}'
		cat
	} >"$1"
}

# await SECONDS COMMAND...: waits until the command succeeds.
await() {
	local deadline=$((SECONDS + $1))
	shift
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || fail "gave up waiting for: $*" || return
		sleep 0.2
	done
}

# start_campaign ARGUMENT...: in the background, with its id in $campaign and its messages in log.
start_campaign() {
	# Without job control, a background job would start with SIGINT ignored.
	set -m
	labrun "$@" >report 2>log 3>&- &
	campaign=$!
	set +m
}

# For the teardown of a test that starts one.
end_campaign() {
	if [ -n "${campaign-}" ] && kill "$campaign" 2>/dev/null; then
		wait "$campaign" || true
	fi
	labrun clean >/dev/null
}

# Sets $status to its exit code.
await_campaign() {
	status=0
	wait "$campaign" || status=$?
	campaign=
	output=$(cat log report)
}

# The folders that the campaign's undo journal names, and the process id of its VM or server.
campaign_folders() {
	jq --raw-output 'select(.undo == "folder").path' "$XDG_STATE_HOME"/labrun/undo/*/*.jsonl
}

campaign_vm() {
	cat "$(jq --raw-output --slurp 'map(select(.undo != "folder"))[-1].path' \
		"$XDG_STATE_HOME"/labrun/undo/*/*.jsonl)"
}

# A zombie that waits for a slow init to reap it counts as gone.
is_running() {
	grep -qs . "/proc/$1/cmdline"
}
