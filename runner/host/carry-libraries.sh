#!/bin/sh
# Makes a build run on any Linux: it gets the libraries that it was compiled for, with their loader.
# This runs on the controller, which need not be able to run the build's programs.
#
# usage: carry-libraries.sh BUILD LIBRARIES LOADER PLACE
#
# BUILD is the installed tree, which will lie at PLACE on the host. LIBRARIES is a copy of its
# image's folder of libraries, in which LOADER is a file's name. The programs are patched, and not
# wrapped, since the trial's proof reads /proc/PID/exe, and since a variable would reach the host's
# own programs too.
set -eu
build=$1 libraries=$2 loader=$3 place=$4
runtime=$build/runtime

if ! command -v patchelf >/dev/null; then
	echo "patchelf is not installed" >&2
	exit 1
fi

# Prints the programs and libraries below a folder, which are all that have dependencies.
dynamic_files() {
	find "$1" -type f \( -perm -u+x -o -name '*.so*' \) | while IFS= read -r file; do
		[ -z "$(patchelf --print-needed "$file" 2>/dev/null)" ] || printf '%s\n' "$file"
	done
}

# Copies the image's libraries that a file needs, and those that they need in turn.
copy_needed() {
	patchelf --print-needed "$1" | while read -r name; do
		if [ ! -e "$build/lib/$name" ] && [ ! -e "$runtime/$name" ] && [ -e "$libraries/$name" ]; then
			cp "$libraries/$name" "$runtime"
			copy_needed "$libraries/$name"
		fi
	done
}

mkdir "$runtime"
cp "$libraries/$loader" "$runtime"
dynamic_files "$build" | while IFS= read -r file; do
	copy_needed "$file"
done

dynamic_files "$build" | while IFS= read -r file; do
	# The C library needs only its loader, and does not survive patching.
	[ "$file" != "$runtime/libc.so.6" ] || continue
	chmod u+w "$file"
	patchelf --set-rpath "$place/lib:$place/runtime" "$file"
	! patchelf --print-interpreter "$file" >/dev/null 2>&1 ||
		patchelf --set-interpreter "$place/runtime/$loader" "$file"
done
