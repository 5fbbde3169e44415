# What the tests of image builds share.

# stand_in PROGRAM: standard input becomes a script of that name, first on PATH.
stand_in() {
	mkdir -p bin
	{ echo '#!/bin/sh' && cat; } >"bin/$1"
	chmod +x "bin/$1"
	PATH=$PWD/bin:$PATH
}

pool() {
	echo "${XDG_CACHE_HOME:-$HOME/.cache}/labrun/packages"
}

# seed_cache FOLDER: a cache with no image, but with the packages of the usual one.
seed_cache() {
	mkdir -p "$1/labrun/packages"
	cp --link "$(pool)"/*.deb "$1/labrun/packages" 2>/dev/null ||
		cp "$(pool)"/*.deb "$1/labrun/packages"
}

# The lock of the default image, which is built if need be.
default_lock() {
	labrun image build debian12-pg15 --format json | jq --raw-output .lock
}

# pooled_package LOCK PATTERN: the file of the package whose name matches.
pooled_package() {
	jq --raw-output --arg pool "$(pool)" --arg pattern "$2" \
		'.packages[] | select(.name | test($pattern)) | "\($pool)/\(.sha256).deb"' "$1"
}

# unpack_image QCOW2 FOLDER: its files, and FOLDER.raw.
unpack_image() {
	qemu-img convert -O raw "$1" "$2.raw"
	mkdir "$2"
	PATH=$PATH:/usr/sbin debugfs -R "rdump / $2" "$2.raw" 2>/dev/null
}
