# Follows a page of the manual as its reader would, in the current folder.
#
# A fenced block is `sh` (commands), `yaml` or `sql` (a file, named by a comment on its first line)
# or `text` (not run). A command that must fail ends in a comment such as `# exits with 2`.
# The test file defines `try_command LINE` and `try_file PATH`.

# Prints the page's steps, "LINE command TEXT" or "LINE file PATH", and leaves each file's contents
# in the folder under the name LINE.
page_steps() {
	awk -v folder="$2" '
		/^ *```/ {
			inside = !inside
			language = substr($1, 4)
			start = NR
			if (inside && language !~ /^(sh|yaml|sql|text)$/)
				print NR, "unknown", language
			next
		}
		inside && language ~ /^(yaml|sql)$/ {
			if (NR == start + 1)
				print start, "file", (/^(#|--) [^ ]+\.(yaml|sql)$/ ? $2 : "example-" start "." language)
			print >(folder "/" start)
		}
		inside && language == "sh" && !/^ *(#|$)/ {
			if (sub(/\\$/, "")) {
				begun = begun $0
				next
			}
			if (/ # exits with [0-9]$/)
				sub(/ +# .*/, "; [ $? -eq " $NF " ]")
			sub(/ +# .*/, "")
			print NR, "command", begun $0
			begun = ""
		}
	' "$PROJECT/$1"
}

# follow_page PAGE: stops at the first step that fails, and names it. A guide shows its command
# before the files that the command reads, so all files are saved and tried first.
follow_page() {
	local blocks steps line kind text
	blocks=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	steps=$(page_steps "$1" "$blocks") || return
	while read -r line kind text; do
		[ "$kind" != file ] || install -D -m 644 "$blocks/$line" "$text" || return
	done <<<"$steps"
	while read -r line kind text; do
		case $kind in
		'') ;;
		command) try_command "$(with_installed_postgres "$text")" ;;
		file) try_file "$text" ;;
		*) fail "label the block sh, yaml, sql or text" ;;
		esac </dev/null || { echo "$1:$line: $text" >&2 && return 1; }
	done < <(sort --stable --key 2,2r <<<"$steps") # "command" then comes last
}

# use_installed_postgres MATRIX: this machine's server stands in for each version that it names.
use_installed_postgres() {
	local servers=(/usr/lib/postgresql/*/bin/postgres)
	sed -i "s,/usr/lib/postgresql/[0-9]*/bin,${servers[-1]%/*}," "$1"
}

# with_installed_postgres COMMAND: prints it with this machine's server on both sides of a --vary.
with_installed_postgres() {
	local servers=(/usr/lib/postgresql/*/bin/postgres)
	echo "${1/--vary bindir=\/usr\/lib\/postgresql\/*\/bin/--vary bindir=default,${servers[-1]%/*}}"
}

# commit_all FOLDER: makes it a repository with the branch master.
commit_all() {
	export GIT_CONFIG_GLOBAL=/dev/null
	git -C "$1" init --quiet --initial-branch master
	git -C "$1" add --all --force
	git -C "$1" -c user.name=tester -c user.email=tester@localhost commit --quiet --message source
}
