# A VM trial's overhead, against a boot by virtme-ng, in turns.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

# Debian 13's package, unpacked here. It is Python, and runs on this machine's QEMU and kernel.
fetch_virtme() {
	mkdir -p lists/partial none
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror) trixie main" >sources
	local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources" -o "Dir::Etc::SourceParts=$PWD/none"
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
	"${apt[@]}" update
	"${apt[@]}" download virtme-ng/trixie
	dpkg-deb --extract virtme-ng_*.deb virtme-ng
}

# It wants a terminal.
virtme() {
	local kernels=(/boot/vmlinuz-*) emulated=--disable-kvm
	[ "$(jq --raw-output .accelerator 4k.json)" != kvm ] || emulated=
	PYTHONPATH=$PWD/virtme-ng/usr/lib/python3/dist-packages PATH=$PWD/virtme-ng/usr/bin:$PATH \
		HOME=$PWD timeout 300 script --quiet --return --command \
		"vng --run ${kernels[-1]} $emulated --memory 4G --cpus 2 --exec true" /dev/null
}

fetch_virtme
for _ in $(seq "$REPEATS"); do
	one_trial 4k 4k/mmap
	timed virtme virtme
done
ratio_row "a trial's overhead, against virtme-ng" 4k virtme s 0.33
