# Follows a page of the manual as its reader would, in the current folder.
#
# A fenced block is `sh` (commands), `yaml` (a file, named by a comment on its first line) or `text`
# (not run). The test file defines `try_command LINE` and `try_file PATH`.

# Prints the page's steps, "LINE command TEXT" or "LINE file PATH", and leaves each file's contents
# in the folder as LINE.yaml.
page_steps() {
	awk -v folder="$2" '
		/^ *```/ {
			inside = !inside
			language = substr($1, 4)
			start = NR
			if (inside && language !~ /^(sh|yaml|text)$/)
				print NR, "unknown", language
			next
		}
		inside && language == "yaml" {
			if (NR == start + 1)
				print start, "file", (/^# [^ ]+\.yaml$/ ? $2 : "example-" start ".yaml")
			print >(folder "/" start ".yaml")
		}
		inside && language == "sh" && !/^ *(#|$)/ {
			if (sub(/\\$/, "")) {
				begun = begun $0
				next
			}
			sub(/ +# .*/, "")
			print NR, "command", begun $0
			begun = ""
		}
	' "$PROJECT/$1"
}

# follow_page PAGE: stops at the first step that fails, and names it.
follow_page() {
	local blocks steps line kind text
	blocks=$(mktemp -d -p "$BATS_TEST_TMPDIR")
	steps=$(page_steps "$1" "$blocks") || return
	while read -r line kind text; do
		case $kind in
		'') ;;
		command) try_command "$text" ;;
		file) install -D -m 644 "$blocks/$line.yaml" "$text" && try_file "$text" ;;
		*) fail "label the block sh, yaml or text" ;;
		esac </dev/null || { echo "$1:$line: $text" >&2 && return 1; }
	done <<<"$steps"
}

# commit_all FOLDER: makes it a repository with the branch master.
commit_all() {
	export GIT_CONFIG_GLOBAL=/dev/null
	git -C "$1" init --quiet --initial-branch master
	git -C "$1" add --all --force
	git -C "$1" -c user.name=tester -c user.email=tester@localhost commit --quiet --message source
}
