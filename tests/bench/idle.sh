# Commands that have nothing to do.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

# idle WHAT NAME COMMAND...
idle() {
	"${@:3}" >&2
	for _ in $(seq "$REPEATS"); do timed "$2" "${@:3}"; done
	bound_row "$1" "$(median "$2")" s 1

	strace --follow-forks --output="$2.trace" --trace=execve,openat "${@:3}" >&2
	local count
	count=$(grep -cE 'execve\("[^"]*qemu|openat\(.*\.qcow2"' "$2.trace" || true)
	row "$1: VMs started, and images opened" "$count" '' '' 0 "$count == 0"
}

# shellcheck disable=SC2016 # Markdown
{
	idle '`make images` with nothing to do' images make -C "$HERE/../.." BUILD="$BUILD" images
	idle '`--dry-run`' dry-run labrun --matrix default --dry-run
}
