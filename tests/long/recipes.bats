#!/usr/bin/env bats
# Recipes with sources, files and scripts; locks; builds that are killed or run at once.
# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own cache; helpers set campaign

load ../helpers
load ../images

setup() {
	isolate
	export GNUPGHOME=$BATS_TEST_TMPDIR/gnupg
	mkdir -m 700 "$GNUPGHOME"
}

teardown() {
	end_campaign
	gpgconf --kill gpg-agent
}

# make_key NAME: its public half is NAME.asc.
make_key() {
	gpg --quiet --batch --passphrase '' --quick-generate-key "$1" ed25519 sign never
	gpg --armor --export "$1" >"$1.asc"
}

# An unsigned repository with the package `greeting`, and mine.yaml, which takes that.
make_repository() {
	mkdir -p package/DEBIAN package/opt repository
	chmod -R 755 package
	echo hello >package/opt/greeting
	printf '%s\n' 'Package: greeting' 'Version: 1:1.0~a+b' 'Architecture: all' \
		'Maintainer: nobody' 'Description: a test' >package/DEBIAN/control
	dpkg-deb --root-owner-group --build package repository/greeting.deb >/dev/null
	{
		cat package/DEBIAN/control
		echo 'Filename: ./greeting.deb'
		echo "Size: $(stat -c %s repository/greeting.deb)"
		echo "SHA256: $(sha256sum <repository/greeting.deb | cut -d ' ' -f 1)"
	} >repository/Packages
	printf 'Date: %s\nSHA256:\n %s %s Packages\n' "$(LC_ALL=C date -u -R)" \
		"$(sha256sum <repository/Packages | cut -d ' ' -f 1)" \
		"$(stat -c %s repository/Packages)" >repository/Release

	make_key ours
	cat >mine.yaml <<-END
		suite: bookworm
		postgres: 15
		packages: [greeting]
		sources: {mine: {url: "file://$PWD/repository", suite: ./, key: ours.asc}}
	END
}

sign_repository() {
	gpg --batch --yes --local-user "$1" --clearsign --output repository/InRelease repository/Release
}

@test "a source that is unsigned, or signed with another key, is refused" {
	make_repository
	run labrun image build mine.yaml
	assert_status 3
	assert_output_has "is not signed"

	make_key theirs
	sign_repository theirs
	run labrun image build mine.yaml
	assert_status 3
	assert_output_has "$(gpg --list-keys --with-colons theirs | awk -F : '$1 == "pub" { print $5 }')"
}

@test "a locked package that cannot be had is named, never replaced, and found in a snapshot" {
	lock=$(default_lock)
	genuine=$(pooled_package "$lock" '^postgresql-15$')
	path=$(jq --raw-output '.packages[] | select(.name == "postgresql-15").path' "$lock")
	seed_cache cache
	export XDG_CACHE_HOME=$PWD/cache LABRUN_MIRROR=file://$PWD/snapshot
	rm "$(pool)/${genuine##*/}"

	install -D "$(pooled_package "$lock" '^apt$')" "snapshot/$path"
	run labrun image build debian12-pg15 --locked "$lock"
	assert_status 3
	assert_output_has "| postgresql-15 15."
	assert_output_has "LABRUN_MIRROR to the URL of a snapshot"

	# It need only get as far as installing.
	cp "$genuine" "snapshot/$path"
	start_campaign image build debian12-pg15 --locked "$lock"
	await 120 grep -q 'installing packages' log
	cmp "$genuine" "$(pool)/${genuine##*/}"
}

@test "a recipe's source, files, script and .deb arrive, past a killed build and a rival" {
	make_repository
	sign_repository ours
	cp "$(pooled_package "$(default_lock)" '^linux-image-[0-9]')" kernel.deb
	echo world >word
	printf '#!/bin/sh\ncat /opt/greeting "/etc/my folder/word"\n' >greet
	chmod 700 greet
	echo 'greet >/opt/result' >finish.sh
	cat >>mine.yaml <<-END
		kernel: kernel.deb
		files: {/etc/my folder/word: word, /usr/local/bin/greet: greet}
		script: finish.sh
	END
	seed_cache cache
	export XDG_CACHE_HOME=$PWD/cache

	start_campaign image build mine.yaml
	await 300 grep -q 'installing packages' log
	kill -KILL "$campaign"
	await_campaign
	run labrun image list --format json
	assert_json '.images == []'

	rm log
	start_campaign image build mine.yaml --format json
	await 60 grep -qs 'building the image' log
	run --separate-stderr labrun image build mine.yaml --format json
	assert_status 0
	assert_stderr_has "waiting for another labrun"
	[[ $stderr != *"building the image"* ]]
	built=$output
	await_campaign
	assert_status 0
	assert_equal "$(<report)" "$built"

	unpack_image "$(jq --raw-output .image report)" root
	assert_equal "$(<root/opt/result)" $'hello\nworld'
	assert_equal "$(stat -c %a root/usr/local/bin/greet "root/etc/my folder/word")" $'755\n644'
	assert_json '.packages | any(.name == "greeting" and .version == "1:1.0~a+b")
		and any(.path == "kernel.deb")' "$(jq --raw-output .lock report)"
	run labrun image list --format json
	assert_json '[.images[].name] == ["mine"]'
}

@test "a recipe's script that fails is quoted" {
	echo 'echo no such luck; exit 7' >finish.sh
	echo '{suite: bookworm, postgres: 15, script: finish.sh}' >mine.yaml
	run labrun image build mine.yaml
	assert_status 3
	assert_output_has "script: no such luck"
	assert_output_has "exited with 7"
}
