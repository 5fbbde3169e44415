#!/bin/sh
# Makes a build run on any Linux: it gets the libraries that it was compiled for, with their loader.
# This runs on the controller.
#
# usage: carry-libraries.sh BUILD LIBRARIES PLACE
#
# BUILD is the installed tree, which will lie at PLACE on the host. LIBRARIES is a copy of its
# image's folder of libraries. The programs are patched, and not wrapped, since the trial's proof
# reads /proc/PID/exe, and since a variable would reach the host's own programs too.
set -eu
build=$1 libraries=$2 place=$3
loader=ld-linux-x86-64.so.2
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

mkdir "$runtime"
dynamic_files "$build" | while IFS= read -r file; do
	# This variant of --list goes on after a library that is missing. It runs none of the file's code.
	LD_TRACE_LOADED_OBJECTS=1 "$libraries/$loader" --inhibit-cache \
		--library-path "$build/lib:$libraries" "$file"
done | sed -n 's,^\t\([^ /]*\) => /.*,\1,p' | sort -u | while read -r name; do
	[ -e "$build/lib/$name" ] || [ ! -e "$libraries/$name" ] || cp "$libraries/$name" "$runtime"
done

dynamic_files "$build" | while IFS= read -r file; do
	# The C library needs only its loader, and does not survive patching.
	[ "$file" != "$runtime/libc.so.6" ] || continue
	chmod u+w "$file"
	patchelf --set-rpath "$place/lib:$place/runtime" "$file"
	! patchelf --print-interpreter "$file" >/dev/null 2>&1 ||
		patchelf --set-interpreter "$place/runtime/$loader" "$file"
done
cp "$libraries/$loader" "$runtime"
