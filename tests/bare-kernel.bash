# Boots Debian's kernels in QEMU with no disk, to see what they make of a cmdline.

# Runs apt's PROGRAM on a suite and an architecture of this machine's mirror, with lists of its own.
apt_in() {
	local program=$1 lists=$BATS_FILE_TMPDIR/apt-$2-$3 architecture=$3
	shift 3
	"$program" -qq -o Dir::Etc::SourceList="$lists/sources.list" -o Dir::Etc::SourceParts="$lists/none" \
		-o Dir::State::Lists="$lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$lists/partial" \
		-o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
		-o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

# fetch_kernel SUITE ARCHITECTURE PATTERN: writes the newest such package's kernel to ./kernel.
fetch_kernel() {
	local lists=$BATS_FILE_TMPDIR/apt-$1-$2 mirror package
	if [ ! -d "$lists" ]; then
		mkdir -p "$lists/partial" "$lists/none"
		# shellcheck disable=SC2016 # apt expands this
		mirror=${LABRUN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$lists/sources.list"
		apt_in apt-get "$1" "$2" -o APT::Get::List-Cleanup=false update
	fi
	package=$(apt_in apt-cache "$1" "$2" pkgnames linux- | grep -Ex "$3" | sort -V | tail -n 1)
	apt_in apt-get "$1" "$2" download "$package"
	dpkg-deb --fsys-tarfile "$package"_*.deb 2>/dev/null |
		tar --extract --to-stdout --occurrence=1 --wildcards '*/vmlinuz*' >kernel
	make_initramfs "$2"
}

make_initramfs() {
	architecture=$1
	local compiler=x86_64-linux-gnu-gcc
	[ "$1" = amd64 ] || compiler=aarch64-linux-gnu-gcc
	"$compiler" -static -s -o init "$PROJECT/tests/fixtures/show-pages.c"
	echo init | cpio --quiet --create --format=newc >initramfs
}

# boot_kernel MEMORY CMDLINE: writes the console to console.log, and what it shows to booted.json.
boot_kernel() {
	local qemu=(qemu-system-x86_64 -machine pc -cpu 'qemu64,+pdpe1gb') console=ttyS0
	[ "$architecture" = amd64 ] || qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1) console=ttyAMA0
	timeout 120 "${qemu[@]}" -accel tcg -m "$1" -nodefaults -display none -no-reboot -serial file:console.log \
		-kernel kernel -initrd initramfs \
		-append "console=$console loglevel=5 panic=-1 nokaslr cryptomgr.notests $2" </dev/null
	jq --raw-input --slurp '{
		base_page_kb: (capture("base_page_kb (?<n>\\d+)").n | tonumber),
		pools: ([scan("hugepages-(\\d+)kB/nr_hugepages (\\d+)") | {(.[0]): (.[1] | tonumber)}] | add),
		default_page_size_kb: (capture("Hugepagesize: +(?<n>\\d+)").n | tonumber),
		thp: capture("/enabled .*\\[(?<mode>\\w+)\\]").mode,
		thp_kb: (capture("hpage_pmd_size (?<n>\\d+)").n | tonumber / 1024),
		rejects_thp_sizes: test("thp_(anon|shmem)=.*error parsing")
	}' console.log >booted.json
	[ -s booted.json ] || fail "the kernel did not come up with $2: $(tail console.log)"
}

# assert_predicted MEMORY CMDLINE [OPTION...]: `cmdline check` says what the kernel then does.
assert_predicted() {
	local memory=$1 cmdline=$2
	shift 2
	boot_kernel "$memory" "$cmdline"
	labrun cmdline check - --arch "$architecture" --memory "$memory" --format json "$@" \
		<<<"$cmdline" >predicted.json || [ $? -eq 1 ]
	jq --exit-status --slurp '.[0] as $said | .[1] | .base_page_kb == $said.base_page_kb and
		.pools == $said.pools and .default_page_size_kb == $said.default_page_size_kb and
		.thp == ($said.thp // .thp) and
		.rejects_thp_sizes == any($said.problems[]; test("thp_(anon|shmem)="))' \
		predicted.json booted.json >/dev/null ||
		fail "$cmdline: labrun says $(jq -c . predicted.json), and the kernel has $(jq -c . booted.json)"
}
