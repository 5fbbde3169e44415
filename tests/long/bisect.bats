#!/usr/bin/env bats
# Bisections and a nightly history through --local, on the outline source.
# shellcheck disable=SC2154,SC2016 # the helpers set campaign; make expands

load ../local
load ../commits

# server NAME FIGURE: an installation in $SERVERS/NAME/bin, where the server's user can reach it.
server() {
	commit_version source "$2"
	make -s -C source DESTDIR="$SERVERS/$1" install
	mv "$SERVERS/$1"/postgres/* "$SERVERS/$1"
	chmod -R a+rX "$SERVERS"
}

teardown() {
	[ -z "${cron-}" ] || kill "$cron"
	end_campaign
	[ -z "${SERVERS-}" ] || rm -rf "$SERVERS"
}

@test "a search follows a merge into its branch, and survives kills" {
	commit_figure 100 good
	in_pg checkout --quiet -b side
	commit_figure 100 parent
	commit_figure 70 culprit
	commit_broken broken 'all: ; false'
	in_pg checkout --quiet main
	echo 1 >pg/README
	in_pg add README
	in_pg commit --quiet --message beside
	in_pg merge --quiet --no-commit side
	in_pg checkout --quiet culprit -- Makefile version
	in_pg commit --quiet --message merge
	figure_matrix "before: '[ ! -e $PWD/hang ] || exec sleep 600'"

	start_campaign bisect --local --if-busy share --matrix m.yaml --git pg --good good --bad main --out out
	await 60 test -e out/bisection.json
	kill -KILL "$campaign"
	await_campaign
	start_campaign resume out --if-busy share
	await 300 grep -q 'step 2 .*trial 4' log
	touch hang
	run labrun resume out
	assert_status 3
	kill -KILL "$campaign"
	await_campaign
	rm hang m.yaml

	cd /
	run --separate-stderr labrun resume "$OLDPWD/out" --if-busy share --format json
	cd "$OLDPWD"
	assert_status 0
	[[ $stderr != *'[step 1 '* ]]
	assert_json "[.culprits[] | .name, .merge] == [\"$(hash_of culprit)\", \"$(hash_of main)\"]"
	assert_json 'all(.steps[]; .rounds == 4 or .outcome == "skipped") and [.skipped[].subject] == ["broken"]'
}

@test "a list has two culprits, beside a server that does not start and one that is missing" {
	SERVERS=$(mktemp -d)
	server a 100
	server b 80
	server d 81
	server e 60
	server c 1
	printf '%s\n' '#!/bin/sh' 'exit 1' >"$SERVERS/c/bin/postgres"
	figure_matrix
	bisect_local --rounds 2 --list "bindir=$(printf "$SERVERS/%s/bin," a b c missing d)$SERVERS/e/bin"
	assert_status 0
	assert_json '[.culprits[].name | split("/")[-2]] == ["b", "e"]'
	assert_json '[.skipped[].name | split("/")[-2]] | sort == ["c", "missing"]'
}

@test "a passing fault in the confirmation stops the search, which then resumes" {
	commit_figure 100 good
	commit_figure 100 parent
	commit_figure 80 culprit
	figure_matrix "before: '[ -e $PWD/repaired ] || ! ls $PWD/pg/results/*/steps | grep -q confirm'"
	cd pg/src
	run labrun bisect --local --if-busy share --matrix ../../m.yaml --good good --bad main --rounds 2 \
		--out ../results/out
	cd ../..
	assert_status 3
	assert_output_has 'what worked before no longer does'
	assert_equal "$(in_pg status --porcelain)" ''
	touch repaired
	run --separate-stderr labrun resume pg/results/out --if-busy share --format json
	assert_json '[.culprits[].subject] == ["culprit"] and .skipped == []'
}

@test "a commit whose trials fail is skipped, and what it hides is given as a range" {
	commit_figure 100 good
	commit_figure '1; exit 1' failing
	commit_figure 80 bad
	figure_matrix
	bisect_local --git "file://$PWD/pg" --good good --bad bad
	assert_status 0
	assert_json '.culprits == [] and [.unresolved[] | .confirmed, .suspects[].subject] == [true, "failing", "bad"]'
	assert_json '.skipped[0].reason | startswith("every trial of")'
}

@test "a gain that only the good end's branch has is found, in the workload that it changes" {
	commit_figure 80 fork
	in_pg checkout --quiet -b stable
	commit_figure 100 fix
	in_pg checkout --quiet main
	commit_figure 80 later
	figure_matrix
	echo "  steady: {command: echo 5, scale: 1, metrics: {speed: {pattern: '(\d+)', better: higher}}}" >>m.yaml
	bisect_local --git pg --good stable --bad main --rounds 2
	assert_status 0
	assert_json '[.workload, (.culprits[] | .subject, .lacking, (.effect_pct | round))] == ["w", "fix", true, -20]'
	run ! grep -q steady out/steps/02-*/matrix.yaml
}

@test "equal ends name nothing, and an end that does not build leaves no folder" {
	commit_figure 100 good
	commit_figure 50
	commit_figure 100 same
	commit_broken broken 'all: ; false'
	figure_matrix
	bisect_local --git pg --good good --bad same
	assert_status 0
	assert_json '[.verdict, .culprits, .trials] == ["equivalent", [], 8]'

	bisect_local --git pg --good good --bad broken
	assert_status 2
	assert_stderr_has 'does not compile'
	[ ! -e out ]
}

@test "ends that are not shown to differ are extended, and so is each later step" {
	commit_figure 100 good
	commit_figure 100 parent
	# Each run of this commit gives the next of three figures, which two rounds cannot tell from 100.
	commit_figure '$((50 + $(wc -l <"$RUNS") % 3 * 10)); echo >>"$RUNS"' culprit
	SERVERS=$(mktemp -d)
	chmod 755 "$SERVERS"
	install -m 666 /dev/null "$SERVERS/runs"
	figure_matrix
	sed -i "s|command: version|command: RUNS=$SERVERS/runs version|" m.yaml
	bisect_local --git pg --good good --bad main --rounds 2
	assert_json '[.verdict, .culprits] == ["inconclusive", []]'
	run labrun extend out --profile
	assert_status 2

	run --separate-stderr labrun extend out --if-busy share --format json
	assert_status 0
	assert_json '[.culprits[].subject] == ["culprit"] and .steps[0].rounds > 2 and .steps[-1].rounds > 2'
	json=$output
	run --separate-stderr labrun report out --format json
	assert_equal "$(jq -c '[.steps[].rounds]' <<<"$output")" "$(jq -c '[.steps[].rounds]' <<<"$json")"
	run labrun extend out
	assert_status 2
	assert_output_has 'have their verdict'
}

# Starts Debian's cron with the manual's two lines, for the next minute. In its mount namespace,
# labrun is installed, the machine has no jobs of its own, and mail goes to the file "mail".
start_cron() {
	apt-get -qq -o APT::Sandbox::User=root download cron
	dpkg-deb --extract cron_*.deb cron
	mkdir -p layer/{etc/cron.d,usr/sbin} local/{bin,share/labrun} spool/cron/crontabs
	cp "$(command -v labrun)" local/bin
	cp -R "$PROJECT/lab" local/share/labrun
	touch layer/etc/crontab
	printf '%s\n' '#!/bin/sh' "cat >$PWD/letter && mv $PWD/letter $PWD/mail" >layer/usr/sbin/sendmail
	chmod +x layer/usr/sbin/sendmail
	grep -oE '`(PATH=|0 2 )[^`]*' "$PROJECT/docs/guides/history.md" |
		sed "s/^.//; s|^0 2|$(date --date='70 seconds' '+%-M %-H')|; s|~/watch.*|& --if-busy share|; s|~/watch|$PWD|" |
		install -m 600 /dev/stdin spool/cron/crontabs/root
	unshare --mount sh -ec '
		mount -t overlay -o "lowerdir=$PWD/layer/etc:/etc" overlay /etc
		mount -t overlay -o "lowerdir=$PWD/layer/usr/sbin:/usr/sbin" overlay /usr/sbin
		mount -t tmpfs tmpfs /etc/cron.d
		mount -t tmpfs -o mode=755 tmpfs /run
		mkdir -m 1777 /run/lock
		mount --bind local /usr/local
		mount --bind spool /var/spool
		exec env -i cron/usr/sbin/cron -f' 3>&- &
	cron=$!
}

@test "under cron, the manual's nightly job mails a change once, whose command finds the commit" {
	[ "$(id -u)" -eq 0 ] || skip 'cron needs root'
	commit_figure 100 REL_18_0
	in_pg branch --move master
	git clone --quiet pg postgres
	figure_matrix
	cat >>m.yaml <<-END
		rounds: 1
		build: {git: ./postgres}
		factors: {code: {release: {build: {ref: REL_18_0}}, head: {build: {ref: origin/master}}}}
	END
	mv m.yaml nightly.yaml
	for night in 1 2 3 4 5; do
		[ "$night" != 3 ] || commit_figure 80 culprit
		commit_figure $((night < 3 ? 100 : 80))
		if [ "$night" = 4 ]; then
			start_cron
			await 400 test -e mail
		else
			assert_equal "$("$PROJECT/lab/nightly" . --local --if-busy share)" ''
		fi
	done
	grep -q '^Subject: Cron .*/usr/local/share/labrun/lab/nightly' mail
	grep -q 'labrun bisect' mail
	grep -q '<svg' history.html

	run --separate-stderr labrun history nights/* --format json
	assert_json '[.changes[] | .variant, .reference, .cause, (.effect_pct | round)] == ["head", "release", null, -20]'
	run --separate-stderr eval "$(jq -r '.changes[0].bisect' <<<"$output") --if-busy share --rounds 2 --format json"
	assert_status 0
	assert_json '[.culprits[].subject] == ["culprit"]'
}
