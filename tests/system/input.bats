#!/usr/bin/env bats
# Users' text on its way through real shells to a real server.
# shellcheck disable=SC2016 # nothing may expand these

load ../local

@test "settings, variables and names arrive as text" {
	text="a'b\"c \$(touch $PWD/ran) \`id\` \\ ; -- #"
	echo 'SELECT 1 / (:n = 7)::int' >check.sql
	jq --null-input --arg text "$text" --arg name "${text//\//}" '{
		rounds: 1, description: $text,
		workloads: {"w'"'"'; --": {script: "check.sql", variables: {n: 7, other: $text},
			transactions: 2, warmup: "0s", scale: 1, clients: 1,
			before: "psql -Atc \"SHOW archive_cleanup_command\""}},
		factors: {run: {($name[:12]): {postgres: {archive_cleanup_command: $text,
			checkpoint_timeout: "2m", work_mem: "0.5 GiB"}}}}}' >m.yaml
	run_local
	assert_status 0
	assert_json '.trials[0] | .variant == "a'"'"'b\"c $(touc" and .measurements[0].workload == "w'"'"'; --"'
	grep -rqxF -- "$text" out || fail "the server did not show the setting as it was given"
	[ ! -e ran ]
}

@test "scripts and setups saved on Windows run, from and into an awkward folder" {
	folder="$PWD/mes essais, été/$(printf %0120d 0)"
	mkdir -p "$folder"
	cd "$folder"
	export TMPDIR=$folder XDG_RUNTIME_DIR=$folder # too long for a socket
	printf '\xef\xbb\xbf\\set n 1\r\nSELECT 1 / count(*) FROM t WHERE a = '"'é'"';' >bom.sql
	printf '\xef\xbb\xbfCREATE TABLE t (a text);\r\nCOPY t FROM stdin;\r\né\r\n\\.\r\n' >bom-setup.sql
	for file in bom.sql bom-setup.sql; do
		iconv -f UTF-8 -t UTF-16LE "$file" >"${file/bom/utf16}"
	done
	for form in bom utf16; do
		one_workload "script: $form.sql, setup: $form-setup.sql, scale: 1"
		run_local
		assert_status 0
		assert_json '.trials[0].measurements[0].tps > 0'
	done
}
