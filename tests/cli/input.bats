#!/usr/bin/env bats
# Files as people save them, through each command that reads one.

load ../helpers

FORMS=(crlf bom utf16 no_final_newline trailing_space)

crlf() { sed 's/$/\r/'; }
bom() { printf '\xef\xbb\xbf' && cat; }
utf16() { crlf | bom | iconv -f UTF-8 -t UTF-16LE; }
no_final_newline() { printf %s "$(cat)"; }
trailing_space() { sed 's/$/ \t/'; }

setup() {
	isolate
	ln -s "$PROJECT"/{lab,images,kernel-cmdlines} .
}

plan() {
	labrun --dry-run --accel emulated --seed 1 --format json --matrix "$@"
}

# reads_alike FILE COMMAND...: in each form, the file gives the command's present output.
reads_alike() {
	local file=$1 form clean
	shift
	cp "$file" clean.copy
	clean=$("$@" 2>&1) || true
	for form in "${FORMS[@]}"; do
		"$form" <clean.copy >"$file"
		run "$@"
		[ "$output" = "$clean" ] || fail "as $form, $file does not give: $clean"
	done
}

@test "a matrix, and the recipe and cmdline that it names, read alike in every form" {
	cp images/debian12-pg15.yaml recipe.yaml
	cp kernel-cmdlines/no-hugepages.cmdline mine.cmdline
	printf '%s\n' '# Größe' 'image: recipe.yaml' '' 'factors:' '  pages:' '    groß:' \
		'      cmdline: mine.cmdline' >m.yaml
	for file in m.yaml recipe.yaml mine.cmdline; do
		reads_alike "$file" plan m.yaml
		assert_json '.variants == ["groß"] and .details[0].cmdline == "transparent_hugepage=never"'
	done
}

@test "numbers and pgbench's output read alike in every form" {
	printf '%s\n' tps 1834,5 1901,25 >old.txt
	printf 'tps = %s (without initial connection time)\n' 1900.5 1950.5 >new.txt
	for file in old.txt new.txt; do
		reads_alike "$file" labrun compare old=old.txt new=new.txt --format json
		assert_json '[.groups[].values] == [[1834.5, 1901.25], [1900.5, 1950.5]]'
	done
}

@test "a host file is read to its last line in every form" {
	printf '%s\n' 'ssh: nobody@127.0.0.1' 'turbo: OFF' 'boot_timeout: 1 s' >mine.yaml
	reads_alike mine.yaml labrun host check ./mine.yaml
	assert_output_has 'mine.yaml:3: boot_timeout: no machine reboots in 1 s'
}

@test "a lock is read in every form, and one that is cut short names its line" {
	jq --arg hash "$(printf %064d 0)" '.recipe_sha256 = $hash' \
		"$PROJECT/tests/fuzz/seeds/lock/one-package.json" >a.lock
	head -n 4 a.lock >short.lock
	reads_alike a.lock labrun image build debian12-pg15 --accel emulated --locked a.lock
	assert_output_has 'locks another recipe'
	run labrun image build debian12-pg15 --accel emulated --locked short.lock
	assert_status 2
	assert_output_has 'line 5'
}

@test "paths with spaces, commas and accents work in any locale" {
	mkdir 'mes essais, été'
	echo nosmt >'mes essais, été/à moi.cmdline'
	echo "factors: {run: {a: {cmdline: 'à moi.cmdline'}}}" >'mes essais, été/é.yaml'
	for locale in C C.UTF-8; do
		LC_ALL=$locale run plan 'mes essais, été/é.yaml' --set description=é
		assert_json '.matrix == "é" and .details[0].cmdline == "nosmt"'
	done
}

@test "a locale with a decimal comma changes no number" {
	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' \
		'END LC_NUMERIC' >comma.locale
	localedef --force --inputfile=comma.locale ./comma 2>/dev/null || true
	# glibc leaks its copy of LOCPATH.
	in_comma() { env -u LC_ALL LOCPATH="$PWD" LC_NUMERIC=comma LSAN_OPTIONS=detect_leaks=0 "$@"; }
	[ "$(in_comma printf %.1f 1)" = 1,0 ] || skip "localedef cannot make a locale here"

	printf '%s\n' 100.5 101.5 >a.txt
	run in_comma labrun compare a=a.txt b=a.txt --margin 2.5%
	assert_equal "$output" "$(labrun compare a=a.txt b=a.txt --margin 2.5%)"
}

@test "a pasted cmdline says what it dropped, wherever it stands" {
	pasted='GRUB_CMDLINE_LINUX="root=UUID=1 ro console=ttyS0 nosmt"'
	run labrun cmdline check - --format json <<<"$pasted"
	assert_json '.parameters == ["nosmt"] and .dropped == ["root=UUID=1", "ro", "console=ttyS0"]'

	echo "$pasted" >pasted.cmdline
	for key in 'cmdline: pasted.cmdline' "append: $pasted"; do
		printf '%s\n' "$key" 'factors: {run: {a: {}}}' >m.yaml
		run --separate-stderr plan m.yaml
		assert_json '.details[0].cmdline == "nosmt"'
		assert_stderr_has 'm.yaml:1: left out, as each target boots in its own way: root=UUID=1 ro'
	done
}

@test "an endless file is refused by every reader" {
	for command in '--dry-run --matrix ' 'cmdline check ' 'compare a=/dev/zero b=' 'host check ' \
		'image build ' 'image build debian12-pg15 --accel emulated --locked '; do
		# shellcheck disable=SC2086 # a command is several words
		run labrun $command/dev/zero
		assert_status 2
		assert_output_has 'larger than the limit of 16 MB'
	done
}

@test "a pipe is read to its end, however long its writer pauses" {
	run labrun compare a=<(echo 1 && sleep 0.3 && echo 2) b=<(sleep 2.5 && seq 3 4) --format json
	assert_json '[.groups[].values] == [[1, 2], [3, 4]]'
}

@test "a signal ends the wait for a pipe" {
	mkfifo pipe
	labrun cmdline check pipe 3>&- &
	reader=$!
	exec {writer}>pipe
	kill "$reader"
	status=0
	wait "$reader" || status=$?
	exec {writer}>&-
	assert_status 143
}

@test "compare refuses more runs, or longer lines, than a person has" {
	seq 5 >a.txt
	seq 10001 >numbers.txt
	sed 's/^/tps = /' numbers.txt >runs.txt
	for file in numbers.txt runs.txt; do
		run labrun compare a=a.txt b=$file
		assert_status 2
		assert_output_has "$file holds more than 10000 runs"
	done
	printf '1%3000000s\n' x >wide.txt
	run labrun compare a=a.txt b=wide.txt
	assert_output_has 'wide.txt:1: the line is too long'
}
