# shellcheck shell=sh
# Functions for scripts that fill the pool, where a package is named by its SHA-256.

# pool_has SHA256: an undamaged copy is there.
pool_has() {
	[ -f "$POOL/$1.deb" ] && [ "$(sha256sum <"$POOL/$1.deb")" = "$1  -" ] &&
		touch "$POOL/$1.deb" # the time of last use
}

# pool_add FILE
pool_add() {
	pooled=$POOL/$(sha256sum <"$1" | cut -d ' ' -f 1).deb
	cat "$1" >"$pooled.partial" && mv "$pooled.partial" "$pooled"
}

# pool_download PATH SHA256 URL...: takes a file from the first source that has these very bytes.
pool_download() {
	sought=$1 checksum=$2
	shift 2
	for url; do
		rm -f "$WORK/download"
		if /usr/lib/apt/apt-helper -o Acquire::Retries=0 download-file \
			"${url%/}/$sought" "$WORK/download" "SHA256:$checksum" >&2; then
			pool_add "$WORK/download"
			return
		fi
	done
	return 1
}
