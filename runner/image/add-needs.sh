#!/bin/sh
# Adds to a list of requests what they depend on, and apt will not find by itself.
#
# usage: add-needs.sh REQUESTS    (in WORK, under with-apt.sh, once the indexes are there)
#
# apt considers one version of each package, so it never turns to backports or experimental for a
# dependency. Preferring such a suite would take its C library and all else too. A package that no
# index has comes from KIT/unlisted, whose lines are "name sha256 path".
set -euf
# shellcheck source=runner/image/pool.sh
. "$KIT/pool.sh"
requests=$1

# Prints "name [relation version]" for each dependency of the requests on standard input.
dependencies() {
	xargs -r -d '\n' apt-cache show --no-all-versions | sed -En 's/^(Pre-)?Depends: //p' |
		tr , '\n' | sed '/|/d; s/:any//; s/[()]//g; s/^ //' | sort -u
}

# Prints "name candidate version..." for each name on standard input that an index has.
versions() {
	xargs -r apt-cache policy | awk '
		/^[^ ]/ { name = substr($1, 1, length($1) - 1) }
		$1 == "Candidate:" && $2 != "(none)" { offered[name] = $2 }
		/^ (   |\*\*\*) [^ ]/ && name in offered { offered[name] = offered[name] " " $(NF - 1) }
		END { for (name in offered) print name, offered[name] }'
}

# add REQUEST
add() {
	grep -qxF -- "$1" "$requests" || echo "$1" | tee -a "$requests"
}

# add_unlisted NAME: fails if the recipe does not have it.
add_unlisted() {
	[ -e "$KIT/unlisted" ] || return 1
	awk -v name="$1" '$1 == name { print $2, $3 }' "$KIT/unlisted" >entry
	read -r sha256 path <entry || return 1
	# shellcheck disable=SC2016,SC2046 # apt expands this, and prints one word for each source
	if ! pool_has "$sha256" && ! pool_download "$path" "$sha256" \
		$(apt-get indextargets --format '$(REPO_URI)' | sort -u); then
		echo "E: no source has $path with the SHA-256 that \`unlisted\` gives" >&2
		echo "E: set LABRUN_MIRROR to the URL of a snapshot of the archive that has it" >&2
		exit 1
	fi
	ln -sf "$POOL/$sha256.deb" "$WORK/$1.deb"
	echo "$WORK/$1.deb $path" >>files
	add "$WORK/$1.deb"
}

# meet NAME [RELATION VERSION]: prints the request that meets a dependency.
meet() {
	offered=$(awk -v name="$1" '$1 == name { $1 = ""; print }' offers)
	if [ -z "$offered" ]; then
		add_unlisted "$1" || case $1 in
		linux-base-* | linux-binary-* | linux-modules-*)
			echo "E: the kernel's package is only a stub, and no index has its part $1" >&2
			echo "E: add the part's suite to the recipe's \`suites\`, or its file to \`unlisted\`" >&2
			exit 1
			;;
		esac
		return
	fi
	is_candidate=true
	for version in $offered; do
		if [ $# -eq 1 ] || dpkg --compare-versions "$version" "$2" "$3"; then
			if $is_candidate; then echo "$1"; else add "$1=$version"; fi
			return
		fi
		is_candidate=false
	done
}

# A request for a package that only the recipe has becomes one for its file.
sed -n 's|^\([a-z0-9][^/=]*\).*|\1|p' "$requests" >names
versions <names >offers
cut -d ' ' -f 1 offers | grep -vxFf - names | while read -r name; do
	if add_unlisted "$name" >/dev/null </dev/null; then
		awk -F '[/=]' -v name="$name" '$1 != name' "$requests" >others
		mv others "$requests"
	fi
done

: >seen
cp "$requests" next
while [ -s next ]; do
	cat next >>seen
	dependencies <next >needs
	cut -d ' ' -f 1 needs | uniq | versions >offers
	while read -r need; do
		# shellcheck disable=SC2086 # a need has one word or three
		meet $need </dev/null
	done <needs >met
	sort -u met | grep -vxFf seen >next || break
done
