#!/usr/bin/env bats
# The README and docs/, followed as far as nothing boots. tests/long/manual.bats goes on from there.
# shellcheck disable=SC2016,SC2317 # backquotes are Markdown's; the pages' commands call the functions

load ../helpers
load ../images
load ../manual

# Each shown command that is not run here, as a pattern and the reason.
NOT_RUN='
make|has built the labrun that this test runs
make setup*|installs packages; every test target runs its script
make run|installs packages and boots; tests/system/campaign.bats runs a campaign
make test|is what runs this test
make install *|installs packages; tests/long/install.bats does so in a bare tree
make deb|installs packages; tests/long/install.bats does so in a bare tree
REHEARSAL_ARCH=arm64 make *|boots; tests/long/arm64-host.bats starts and stops such a host
make rehearsal-host*|boots; tests/long/host-grub.bats starts and stops such a host
labrun image build *|boots; see recipes.bats, reproducible.bats and disks.bats in tests/long
labrun --local --matrix io-method *|needs PostgreSQL 18; tests/cli/timed-workloads.bats plans it
labrun extend *|runs trials; tests/system/sequential.bats extends a campaign
dd *|destroys a disk; tests/long/disks.bats boots the file that it would write
'

FIXTURE=$PROJECT/tests/fixtures/results-2

setup() {
	isolate
	mkdir -p "$XDG_CONFIG_HOME/labrun"
	ln -s "$PROJECT"/{lab,images,kernel-cmdlines} "$XDG_CONFIG_HOME/labrun"
	mapfile -t PAGES < <(cd "$PROJECT" && printf '%s\n' README.md CHANGELOG.md docs/*.md docs/*/*.md)
}

# The files that the pages take their reader to have.
furnish() {
	mkdir -p postgres/src/backend
	touch postgres/{configure,meson.build}
	printf "option('%s')\n" llvm blocksize >postgres/meson_options.txt
	mkdir mine
	touch mine/Makefile
	commit_all mine
	echo old >postgres/src/backend/main.c
	commit_all postgres
	git -C postgres branch my-patch
	git -C postgres tag REL_18_0
	git -C postgres tag v6.12
	touch postgres/README
	commit_all postgres
	git -C postgres tag v6.13
	git -C postgres update-ref refs/remotes/origin/master master
	ln -s postgres linux
	printf '%s\n' '--- a/src/backend/main.c' '+++ b/src/backend/main.c' '@@ -1 +1 @@' -old +new >my.patch

	cat "$FIXTURE"/trials/*-mmap/pgbench-1.log >old.txt
	cat "$FIXTURE"/trials/*-sysv/pgbench-1.log >new.txt
	echo 'SELECT 1;' | tee browse.sql order.sql >schema.sql
	echo 'work_mem = 8MB' | tee postgresql.conf >pgtune.conf
	mkdir images
	echo true | tee images/sample.sh >images/customize.sh
	cp /usr/share/keyrings/debian-archive-keyring.gpg images/vendor.asc
	qemu-img create -q -f qcow2 images/vendor.qcow2 1M
	mkdir -p lab/hosts
	echo 'ssh: root@127.0.0.1' | tee lab/hosts/baremetal01.yaml >lab/hosts/baremetal02.yaml
	(umask 077 && echo unused >lab/hosts/db3.password)
	cp /etc/ssl/certs/ca-certificates.crt lab/hosts/bmc-ca.pem

	mkdir finished
	sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' finished/results.sqlite <"$FIXTURE/results.sql"
}

# Exit code 3 is about the machine, and comes only once the command and its files were found sound.
allow_unready() {
	local status=0 reason=$1 messages
	shift
	{ messages=$(command labrun "$@" 2>&1 >&4) || status=$?; } 4>&1
	echo "$messages" >&2
	[[ $status -eq 3 && $messages =~ $reason ]] || return $status
}

# value_of OPTION ARGUMENT...
value_of() {
	printf '%s\n' "${@:2}" | sed -n "/^$1\$/{n;p;q}"
}

# A real campaign's results stand in for those that it would have left.
dry_run() {
	local out matrix
	allow_unready 'cannot reach|is too small|the backing of' "$@" --dry-run || return
	out=$(value_of --out "$@")
	[ -n "$out" ] || return 0
	mkdir -p "$(dirname "$out")"
	cp -r finished "$out"
	matrix=$(value_of --matrix "$@")
	[ -e "$matrix" ] || matrix=$PROJECT/lab/matrices/$matrix.yaml
	[ ! -f "$matrix" ] || sed "s, \./, $PWD/,g; s,\[\./,[$PWD/,g" "$matrix" >"$out/matrix.yaml"
}

labrun() {
	case "$1 ${2-}" in
	--* | 'run '* | 'bisect '*) dry_run "$@" ;;
	'shell '*) dry_run --only "${@:2}" ;;
	'host add') allow_unready 'cannot reach' "$@" && echo 'ssh: root@127.0.0.1' >"lab/hosts/$3.yaml" ;;
	'host '* | 'clean '*) allow_unready 'cannot reach' "$@" ;;
	'doctor '*) allow_unready '' "$@" ;;
	*) command labrun "$@" ;;
	esac
}

build/labrun() {
	labrun "$@"
}

try_file() {
	case $1 in
	*.sql) return 0 ;; # the matrix that names it is tried
	bisect.yaml) return 0 ;; # it has no factors, and the commands that name it are tried
	lab/hosts/*) run labrun host check "$(basename "$1" .yaml)" ;;
	images/*) run labrun --matrix smoke --set "image=$(basename "$1" .yaml)" ;;
	*) use_installed_postgres "$1" && run labrun --matrix "$1" ;;
	esac
	assert_status 0
}

try_command() {
	local pattern
	while IFS='|' read -r pattern _; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $1 != $pattern ]] || { echo "$pattern" >>"$BATS_TEST_TMPDIR/excused" && return; }
	done <<<"$NOT_RUN"
	[[ $1 =~ ^(echo\ [^|]*\|\ )?(build/)?labrun\ |^sqlite3\  ]] ||
		fail "no test runs this command; teach this one, or add it to NOT_RUN" || return

	run eval "$1"
	# The stand-in results are too few to rule a slowdown out.
	[[ $1 == *--fail-if-slower* && $status -eq 5 ]] || assert_status 0
}

# No address that a page shows is contacted, and no job is submitted.
stay_here() {
	stand_in ssh <<<'exit 255'
	stand_in sbatch <<<'exit 1'
	export GIT_ALLOW_PROTOCOL=file BMC_PASSWORD=unused
}

# Each command and each `span` of the pages, on a line of its own.
all_code() {
	cd "$PROJECT" || return
	for page in "${PAGES[@]}"; do
		page_steps "$page" "$BATS_TEST_TMPDIR" | sed -n 's/^[0-9]* command //p'
		sed '/^ *```/,/^ *```/d' "$page" | tr '\n' ' ' | grep -o '`[^`]*`' | tr -d '`'
	done
}

commands() {
	command labrun --help | sed -n '/^commands:/,/^$/s/^  \([a-z]\+\( [a-z]\+\)\?\)  .*/\1/p'
}

# options_of COMMAND
options_of() {
	# shellcheck disable=SC2086 # one word or two
	command labrun $1 --help | grep -oE '^  --[a-z-]+' | tr -d ' '
}

@test "every command and file that the manual shows works, or is excused" {
	stay_here
	mkdir furnished
	(cd furnished && furnish)
	for page in "${PAGES[@]}"; do
		cp -r furnished "${page//\//-}"
		(cd "${page//\//-}" && follow_page "$page")
	done
	assert_equal "$(sort -u "$BATS_TEST_TMPDIR/excused")" "$(cut -sd '|' -f 1 <<<"$NOT_RUN" | sort)"
}

@test "a stale example fails, with its page and line" {
	stay_here
	while IFS='|' read -r language line cause; do
		printf '%s\n' "\`\`\`$language" "$line" '```' >stale.md
		PROJECT=$PWD run follow_page stale.md
		assert_status 1
		assert_output_has "$cause"
		assert_output_has 'stale.md:'
	done <<-'END'
		sh|labrun --matrix smoke --round 2|--round
		sh|labrun --matrix smoke # exits with 2|-eq 2
		sh|touch ran|no test runs this command
		yaml|factor: {run: {a: {}}}|factor
		|labrun doctor|label the block
	END
	[ ! -e ran ]
}

@test "the commands, options, make targets and files that the manual names exist, and it names them all" {
	code=$(all_code)
	known=$(commands)
	[ "$(wc -l <<<"$known")" -gt 10 ]

	while read -r name; do
		grep -qF "\`labrun $name" "$PROJECT/docs/reference/commands.md" || fail "the reference lacks $name"
		options=$(options_of "$name")
		assert_equal "$(grep -vxFf <(grep -oE -e '--[a-z-]+' <<<"$code") <<<"$options")" ''
		[ "$name" != run ] || name='(run |-)'
		shown=$(grep -E "labrun $name" <<<"$code" | grep -oE -e ' --[a-z-]+' | tr -d ' ')
		assert_equal "$(grep -vxFe "$options" <<<"$shown")" ''
	done <<<"$known"
	assert_equal "$(grep -E '^labrun [a-z]' <<<"$code" | grep -vE "^labrun (${known//$'\n'/|})\b")" ''

	# One is a kernel tree's target, and one starts a list of packages.
	targets=$(make -s -C "$PROJECT" help | cut -d ' ' -f 1)
	assert_equal "$(sed -n 's/^\(sudo \)\?make \([a-z-]\+\).*/\2/p' <<<"$code" |
		grep -vxFe "$targets" -e bindeb-pkg -e bison)" ''

	cd "$PROJECT"
	while read -r path; do
		[ -e "$path" ] || [ -e "runner/$path" ] || fail "the manual names $path"
	done < <(grep -E '^(tests/[a-z/.-]+|[a-z/_]+/[a-z_]+\.(c|h|sh))$' <<<"$code")
}

@test "the reference has every metric and every shipped matrix" {
	names=$(sed -n 's/^#define METRIC_[A-Z0-9_]* "\(.*\)".*/\1/p' "$PROJECT/runner/base/metrics.h"
		basename --suffix .yaml "$PROJECT"/lab/matrices/*.yaml)
	[ "$(wc -l <<<"$names")" -gt 30 ]
	assert_equal "$(grep -vxFf <(all_code) <<<"$names")" ''
}

@test "the reference has an example of every key" {
	mkdir -p examples images lab/hosts
	for page in "$PROJECT"/docs/reference/*.md "$PROJECT/docs/targets/images.md"; do
		mkdir "examples/${page##*/}"
		page_steps "${page#"$PROJECT"/}" "examples/${page##*/}" >/dev/null
	done
	shown=$(cat examples/*/* | grep -oE '[a-z_]+:' | tr -d :)

	factors='factors: {f: {a: {}}}'
	recipe='suite: bookworm, postgres: 15'
	while IFS='|' read -r file text; do
		echo "{$text}" >"$file"
		case $file in
		lab/hosts/*) run command labrun host check h ;;
		images/*) run command labrun --matrix smoke --set image=r --dry-run ;;
		*) run command labrun --matrix "$file" --dry-run ;;
		esac
		keys=$(sed -n 's/^hint: the keys here are: //p' <<<"$output" | tr -s ', ' '\n')
		[ -n "$keys" ] || fail "labrun listed no keys for $text"
		assert_equal "$(grep -vxFe "$shown" <<<"$keys")" ''
	done <<-END
		m.yaml|$factors, qqqqqqqq: 1
		m.yaml|$factors, vm: {qqqqqqqq: 1}
		m.yaml|$factors, build: {qqqqqqqq: 1}
		m.yaml|$factors, workloads: {w: {qqqqqqqq: 1}}
		images/r.yaml|$recipe, qqqqqqqq: 1
		images/r.yaml|$recipe, sources: {s: {qqqqqqqq: 1}}
		lab/hosts/h.yaml|ssh: root@127.0.0.1, qqqqqqqq: 1
		lab/hosts/h.yaml|ssh: root@127.0.0.1, power: {ipmi: 127.0.0.1, qqqqqqqq: 1}
		lab/hosts/h.yaml|ssh: root@127.0.0.1, power: {redfish: "https://127.0.0.1", qqqqqqqq: 1}
	END
}

@test "links and anchors resolve, and the README leads to every page" {
	cd "$PROJECT"
	anchors=$(for page in "${PAGES[@]}"; do
		sed -n '/^ *```/,/^ *```/d; s/^#\+ //p' "$page" |
			sed "s/[^[:alnum:] _-]//g; s/ /-/g; s,.*,$page#\L&,"
	done)
	links=$(for page in "${PAGES[@]}"; do
		grep -oE '\]\([^):]+\)' "$page" | sed -E "s,^\]\(#,](${page##*/}#,; s,^\]\(|\)$,,g" |
			(cd "$(dirname "$page")" && xargs -r realpath -ms --relative-to="$PROJECT")
	done
		grep -rIohE 'docs/[a-z/-]+\.md' Makefile docs/man images lab runner tests)
	[ "$(wc -l <<<"$links")" -gt 30 ]

	assert_equal "$(grep '#' <<<"$links" | grep -vxFe "$anchors")" ''
	grep -v '#' <<<"$links" | xargs ls -d >/dev/null
	for page in CHANGELOG.md docs/*.* docs/*/*.md; do
		grep -qF "]($page" README.md || fail "the README does not link to $page"
	done
}
