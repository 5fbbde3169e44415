#!/bin/sh
# Builds the kernel of a commit in WORK/objects. WORK is kept from one commit to the next, so make
# compiles only what has changed. Exit code 65 blames the source.
#
# usage: build-kernel.sh REPOSITORY COMMIT WORK CONFIG SUFFIX MACHINE CROSS_COMPILE
#
# If CONFIG does not exist, the kernel gets its own defaults for a VM. SUFFIX ends its release.
# MACHINE is as `uname -m` prints it, and CROSS_COMPILE is empty if that is this machine's.
set -eu
repository=$1 commit=$2 work=$3 config=$4 suffix=$5 machine=$6 cross_compile=$7
case $machine in
aarch64) arch=arm64 ;;
*) arch=$machine ;;
esac
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
mkdir -p "$work"
cd "$work"

# The make of a labrun that was killed may still be running.
exec 9>lock
flock 9

# A build that was killed may have left half an object, which make would take for a whole one.
[ ! -e unfinished ] || rm -rf objects
mkdir -p objects
touch unfinished
blame_source() {
	rm unfinished
	exit 65
}

# The clone borrows the repository's objects, and writes nothing there.
if [ ! -d source ]; then
	rm -rf cloning
	git clone --quiet --shared --no-checkout -- "$repository" cloning
	mv cloning source
fi
rm -f source/.git/index.lock
git -C source -c core.hooksPath=/dev/null checkout --quiet --force --detach "$commit"

# None of the user's variables reach the build, so a resumed bisection builds as it began.
kernel_make() {
	env -i PATH="$PATH" LC_ALL=C KBUILD_BUILD_USER=labrun KBUILD_BUILD_HOST=labrun \
		ARCH="$arch" CROSS_COMPILE="$cross_compile" \
		make --directory=source O="$work/objects" LOCALVERSION="$suffix" "$@"
}

if [ -f "$config" ]; then
	cat "$config" >objects/.config
else
	kernel_make defconfig || blame_source
	kernel_make kvm_guest.config || blame_source
fi
sed -i '/CONFIG_LOCALVERSION_AUTO[= ]/d' objects/.config
printf '\n%s\n' '# CONFIG_LOCALVERSION_AUTO is not set' >>objects/.config
kernel_make olddefconfig || blame_source
# Many compilers at once may run out of memory, which is no fault of the commit.
kernel_make --jobs="$(nproc)" || kernel_make || blame_source
rm unfinished
