#!/usr/bin/env bats
# Completion, in real shells on a terminal.

load ../helpers
load ../install

setup_file() {
	stage_install
}

# Each line is what is typed, and what Tab makes of it.
cases() {
	cat <<-'END'
		labrun doc|labrun doctor
		labrun host re|labrun host restore
		labrun --vers|labrun --version
		labrun --matrix smo|labrun --matrix smoke
		labrun run --quick --matrix=min|labrun run --quick --matrix=mine
		labrun shell --matrix loc|labrun shell --matrix local.yaml
		labrun --host ra|labrun --host rack7
		labrun image build debian13-p|labrun image build debian13-pg17
		labrun cmdline check no-|labrun cmdline check no-hugepages
		labrun report fir|labrun report first\ run
		labrun report x --fa|labrun report x --fail-if-slower
		labrun compare old=loc|labrun compare old=local.yaml
		labrun resume x --if-busy re|labrun resume x --if-busy refuse
		labrun ext|labrun extend
		labrun extend x --rounds a|labrun extend x --rounds auto
		labrun --slice o|labrun --slice off
		labrun --rounds loc|labrun --rounds loc
	END
}

assert_completes() {
	mkdir -p lab/matrices "$XDG_CONFIG_HOME/labrun/lab/hosts" 'first run'
	touch lab/matrices/mine.yaml "$XDG_CONFIG_HOME/labrun/lab/hosts/rack7.yaml" local.yaml first.txt
	cases | cut -d '|' -f 1 | timeout 120 zsh "$BATS_TEST_DIRNAME/press-tab.zsh" "$1" "$INSTALLED" >completed
	diff <(cases | cut -d '|' -f 2) completed
}

@test "bash completes commands, options, choices, names and paths" {
	assert_completes bash
}

@test "zsh completes the same" {
	assert_completes zsh
}
