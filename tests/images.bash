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

# Prints the mirror that this machine's apt uses.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands this
	echo "${LABRUN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}"
}

# fetch_postgres_source [MAJOR SUITE]: sets TARBALL. Its apt has lists of its own.
fetch_postgres_source() {
	local major=${1-15} suite=${2-bookworm}
	mirror=$(debian_mirror)
	mkdir -p lists/partial none
	echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
		>sources.list
	apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/none"
		-o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
	"${apt[@]}" update
	"${apt[@]}" source --download-only "postgresql-$major"
	TARBALL=$(realpath "postgresql-$major"_*.orig.tar.bz2)
	export TARBALL
}

# make_stand_in_source [FOLDER]: stands in for PostgreSQL's source. It installs the programs of
# Debian's package, which lie in that folder.
# shellcheck disable=SC2016,SC2120 # $ is for make, and the folder is optional
make_stand_in_source() {
	local from=${1-/usr/lib/postgresql/15}
	mkdir -p source/src/backend source/contrib source/{bin,lib}
	touch source/src/backend/main.c
	cp "$from"/bin/{postgres,initdb,pgbench,psql} source/bin
	cp "$from"/lib/{plpgsql,dict_snowball}.so source/lib
	printf '%s\n' '#!/bin/sh' "PACKAGE_VERSION='${from##*/}.0'" >source/configure
	chmod +x source/configure
	printf '%s\n' 'all:' 'install:' $'\tinstall -D -t $(DESTDIR)/opt/labrun/postgres/bin bin/*' \
		$'\tinstall -D -t $(DESTDIR)/opt/labrun/postgres/lib lib/*' >source/Makefile
	echo 'all install:' >source/contrib/Makefile
}
