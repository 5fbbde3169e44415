#!/usr/bin/env bats
# Images and kernels as factors, in real boots.

load ../helpers
load ../images

# observed VARIANT KEY
observed() {
	jq --raw-output --arg variant "$1" --arg key "$2" \
		'.trials[] | select(.variant == $variant and .status == "ok").observed[$key]' <<<"$output"
}

# lay_out_tree DEB FOLDER: a packaged kernel's files, placed as a build leaves them.
lay_out_tree() {
	dpkg-deb --extract "$1" unpacked
	local modules
	modules=$(echo unpacked/lib/modules/*)
	mv "$modules/kernel" "$2"
	install -D unpacked/boot/vmlinuz-* "$2/arch/x86/boot/bzImage"
	mkdir -p "$2/include/config"
	basename "$modules" >"$2/include/config/kernel.release"
	sed 's|^kernel/||; s|\.ko$|.o|' "$modules/modules.order" >"$2/modules.order"
	cp "$modules"/modules.builtin{,.modinfo} "$2"
}

@test "two releases of Debian and PostgreSQL are levels of a factor" {
	tiny_matrix m.yaml <<<'factors: {release: {old: {}, new: {image: debian13-pg17}}}'
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	[[ $(observed old postgres_version) == 15.* && $(observed new postgres_version) == 17.* ]]

	# What the campaign saved is enough to ask for the very image again.
	lock=$(find out -name debian13-pg17.lock)
	run --separate-stderr labrun image build out/inputs/debian13-pg17.yaml --locked "$lock" \
		--format json
	assert_json ".sha256 == $(jq .image_sha256 "$lock")"
}

@test "a built tree and a backported package are levels of a factor" {
	lock=$(default_lock)
	lay_out_tree "$(pooled_package "$lock" '^linux-image-[0-9]')" linux
	tiny_matrix m.yaml <<-END
		factors: {kernel: {tree: {kernel: ./linux},
		  backport: {kernel: linux-image-cloud-amd64/bookworm-backports}}}
	END
	run --separate-stderr labrun --matrix m.yaml --out out --format json
	assert_status 0
	assert_equal "$(observed tree kernel)" "$(jq --raw-output .kernel_release "$lock")"
	[[ $(observed tree kernel) == 6.1.* && $(observed backport kernel) == 6.12.* ]]
	assert_json 'all(.packages[]; .name | startswith("linux-image") | not)' \
		"$(find out -name 'debian12-pg15+linux.lock')"
	labrun --matrix out/matrix.yaml --dry-run
}
