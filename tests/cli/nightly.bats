#!/usr/bin/env bats
# When lab/nightly mails. Stand-ins for labrun, git and date give it the changes of each night.

load ../helpers
load ../images

setup() {
	isolate
	# bats itself needs the real date.
	local PATH=$PATH
	stand_in git </dev/null
	stand_in date <<<'cat tonight'
	stand_in labrun <<<'case $* in *json) cat changes.json ;; history*) echo mail ;; esac'
}

# mails NIGHT [AFTER:EFFECT...]: whether the job prints the history, if that has those changes.
mails() {
	echo "$1" >tonight
	jq --null-input '{changes: [$ARGS.positional[] | split(":") | {after: "nights/\(.[0])", variant: "head",
		workload: (.[2] // "read"), effect_pct: (.[1] | tonumber), level_changed: true}]}' \
		--args "${@:2}" >changes.json
	PATH=$PWD/bin:$PATH "$PROJECT/lab/nightly" . || echo failed
}

@test "a change is mailed once, even if it moves to another night or is gone for a while" {
	assert_equal "$(mails 12)" ''
	assert_equal "$(mails 13 12:-5)" mail
	assert_equal "$(mails 14 11:-4)" ''
	assert_equal "$(mails 15)" ''
	assert_equal "$(mails 16 13:-6)" ''
}

@test "a later change, a second one, an opposite one and another workload's are each mailed" {
	assert_equal "$(mails 13 12:-5)" mail
	assert_equal "$(mails 16 15:-5)" mail
	assert_equal "$(mails 17 12:-5 15:-5)" ''
	assert_equal "$(mails 18 10:-3 12:-5 15:-5)" mail
	assert_equal "$(mails 19 12:5)" mail
	assert_equal "$(mails 20 12:-5:write)" mail
}
