#!/usr/bin/env bats
# The manual pages, held against what the program itself says.

load ../helpers

COMMANDS_PAGE=$PROJECT/docs/man/labrun.1.scd
MATRIX_PAGE=$PROJECT/docs/man/labrun-matrix.5.scd

# terms PAGE HEADING: the bold words that head the entries below each heading that matches.
terms() {
	awk -v heading="^#+ ($2)\$" '
		/^#/ { inside = $0 ~ heading }
		inside && /^\t/ && previous ~ /^\*/ { print previous }
		{ previous = $0 }' "$1" | grep -oE '\*[^*]+\*' | tr -d '*' | sort
}

commands() {
	labrun --help | sed -En '/^commands:/,/^$/s/^  ([a-z]+( [a-z]+)?)  .*/\1/p' | sort
}

# The keys that labrun lists where the given matrix has an unknown one.
known_keys() {
	echo "$1" >m.yaml
	labrun --matrix m.yaml --dry-run 2>&1 | sed -n 's/^hint: the keys here are: //p' |
		tr -s ', ' '\n' | sort
}

# assert_keys HEADING MATRIX
assert_keys() {
	local keys
	keys=$(known_keys "$2")
	[ -n "$keys" ] || fail "labrun listed no keys for $1"
	diff <(echo "$keys") <(terms "$MATRIX_PAGE" "$1" | uniq)
}

@test "labrun(1) has every command and option of --help, and no other" {
	mapfile -t names < <(commands)
	[ "${#names[@]}" -ge 14 ]
	diff <(printf '%s\n' "${names[@]}") \
		<(sed -En 's/^## ([a-z]+( [a-z]+)?).*/\1/p' "$COMMANDS_PAGE" | sort)
	for name in "${names[@]}"; do
		echo "$name"
		# shellcheck disable=SC2086 # a command is one word or two
		diff <(labrun $name --help | sed -En 's/^  (--[a-z-]+).*/\1/p' | sort) \
			<(terms "$COMMANDS_PAGE" "OPTIONS|$name( .*)?" | grep -vxe -h -e --version)
	done
}

@test "labrun(1) has every variable that the source reads by name" {
	variables=$(grep -rhoP 'getenv\("\K\w+' "$PROJECT/runner")
	[[ $variables == *LABRUN_MIRROR* ]]
	output=$(sed -n '/^# ENVIRONMENT/,/^# FILES/p' "$COMMANDS_PAGE")
	# Slurm sets its own.
	for variable in $variables; do
		[[ $variable == SLURM_* ]] || assert_output_has "$variable"
	done
}

@test "labrun-matrix(5) has every key of a matrix, and no other" {
	factors='factors: {f: {a: {}}}'
	assert_keys 'KEYS AT THE TOP|SETTINGS' "{$factors, qqqqqqqq: 1}"
	assert_keys SETTINGS 'factors: {f: {a: {qqqqqqqq: 1}}}'
	assert_keys VM "{$factors, vm: {qqqqqqqq: 1}}"
	assert_keys BUILD "{$factors, build: {qqqqqqqq: 1}}"
	assert_keys WORKLOADS "{$factors, workloads: {w: {qqqqqqqq: 1}}}"
}

@test "the example in labrun-matrix(5) is sound" {
	# shellcheck disable=SC2016 # the backquotes are scdoc's
	sed -n '/^```/,/^```/{/^```/!p}' "$MATRIX_PAGE" >example.yaml
	run --separate-stderr labrun --matrix example.yaml --dry-run --accel emulated --format json
	assert_json '.variants == ["4k", "2m"]'
}

@test "man shows both pages without a warning" {
	for page in "$COMMANDS_PAGE" "$MATRIX_PAGE"; do
		scdoc <"$page" >roff
		run --separate-stderr env MANWIDTH=80 man --warnings --local-file roff
		assert_output_has "SEE ALSO"
		assert_equal "${stderr-}" ""
	done
}
