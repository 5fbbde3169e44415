# A VM trial's overhead, against the floor, in turns.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

latest_data_set() {
	find "$XDG_CACHE_HOME/labrun/data" -name 'scale10-*.in-use' -printf '%T@ %p\n' | sort -n |
		sed -n '$s|^[^ ]* \(.*\)\.in-use$|\1/data.qcow2|p'
}

# floor NAME SETTING...: bare QEMU, with the kernel, memory and cmdline of the trial in NAME.json.
floor() {
	local cmdline data machine=(-accel tcg -cpu max)
	[ "$(jq --raw-output .accelerator "$1.json")" != kvm ] || machine=(-accel kvm -cpu host)
	cmdline=$(jq --raw-output '.trials[-1].observed.cmdline' "$1.json")
	data=$(latest_data_set)
	timed "floor-$1" timeout 300 qemu-system-x86_64 "${machine[@]}" -m 4G -smp 2 \
		-nodefaults -display none -no-reboot -serial file:floor.log \
		-kernel "$(jq --raw-output .kernel image.json)" -initrd "$initramfs" \
		-append "${cmdline/init=\/usr\/lib\/labrun\/init/init=/bin/sh} -- /dev/vdb ${*:2}" \
		-drive "if=virtio,snapshot=on,file=$disk" \
		-drive "if=virtio,readonly=on,format=raw,file=$HERE/floor-init" \
		-drive "if=virtio,snapshot=on,file=$data"
	grep -aq 'ready to accept' floor.log
}

labrun image build debian12-pg15 --format json >image.json
disk=$(jq --raw-output .image image.json) initramfs=$(jq --raw-output .initramfs image.json)
for _ in $(seq "$REPEATS"); do
	one_trial 4k 4k/mmap
	floor 4k --shared_buffers=256MB --huge_pages=off
	one_trial 1g 1g/mmap
	floor 1g --shared_buffers=256MB --huge_pages=on --huge_page_size=1GB
done
ratio_row "a trial's overhead, against the floor" 4k floor-4k s 1.5
ratio_row 'the same with a 1 GB page' 1g floor-1g s 1.5
jq '.trials[-1].phase_seconds' 4k.json >&2
