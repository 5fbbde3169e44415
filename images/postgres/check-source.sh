#!/bin/sh
# Finds what would keep the source in FOLDER from being built as asked. It then prints the cause on
# one line and the fix on the next.
#
# usage: check-source.sh FOLDER extension
#        check-source.sh FOLDER make|meson ARGUMENT...
set -eu
cd "$1"
kind=$2
shift 2

refuse() {
	printf '%s\n' "$1" "$2"
	exit
}

if [ "$kind" = extension ]; then
	[ -f Makefile ] || [ -f GNUmakefile ] || [ -f makefile ] ||
		refuse 'has no Makefile' 'name the folder whose Makefile builds the extension with PGXS'
	[ ! -d src/backend/postmaster ] ||
		refuse 'is PostgreSQL itself, and not an extension' "name the extension's own folder"
	exit
fi

unclean='is not a clean source of PostgreSQL'
if [ ! -f configure ] || [ ! -d src/backend ]; then
	refuse "$unclean: it holds no configure and src/backend" \
		"name the top of PostgreSQL's tree, or a tarball with that folder in it"
fi
[ ! -e config.status ] ||
	refuse "$unclean: it holds an earlier build" "run \`make distclean\` there"

if [ "$kind" = meson ]; then
	[ -f meson.build ] ||
		refuse 'has no meson.build, which came with PostgreSQL 16' "use \`system: make\` for it"
	[ ! -e src/backend/parser/gram.c ] ||
		refuse 'holds generated files, as the tarballs of PostgreSQL 16 do, and meson refuses them' \
			"take the source from git, or use \`system: make\`"
fi

# These options belong to meson itself, which checks them as it starts.
of_meson='(b|c|cpp|backend)_.*|.*[.:].*|.*dir|.*_path|auto_features|backend|buildtype|debug'
of_meson="$of_meson|default_.*|errorlogs|force_fallback_for|install_umask|layout|optimization"
of_meson="$of_meson|prefer_static|stdsplit|strip|unity.*|warning_level|werror|wrap_mode"

# configure would only warn of an option that it lacks, and build without the feature.
for argument; do
	option=${argument%%=*}
	case $option in
	--enable-* | --disable-* | --with-* | --without-*)
		name=$(echo "${option#--}" | sed 's/^disable/enable/; s/^without/with/; s/[-+.]/_/g')
		! grep -q '^ac_user_opts=' configure || grep -qxF "$name" configure ||
			refuse "has no option $option" "\`./configure --help\` lists the options of that version"
		;;
	-D*)
		echo "${option#-D}" | grep -qxE "$of_meson" ||
			cat meson_options.txt meson.options 2>/dev/null | grep -qF "option('${option#-D}'" ||
			refuse "has no option $option" 'its meson_options.txt lists the options of that version'
		;;
	esac
done
