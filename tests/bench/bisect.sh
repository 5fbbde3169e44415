# A real bisection through --local, of 64 commits on top of PostgreSQL 18. Each changes one file.
# One brings the slowdown of slowdown.c, one a new catalog version, and four do not compile.
# POSTGRES_SOURCE may name a folder or a tarball of that source.
# shellcheck shell=bash source=tests/bench/answers.bash disable=SC2016 # jq expands these
. "$HERE/answers.bash"

PLANTED=${BENCH_SLOWDOWN_PCT:-5}
CULPRIT=41
NEW_CATALOG=20
BROKEN=' 31 32 33 48 '

commit() {
	git -C pg add --all --force
	git -C pg -c user.name=tester -c user.email=tester@localhost commit --quiet --message "$1"
}

unpack_source() {
	if [ -z "${POSTGRES_SOURCE-}" ]; then
		# shellcheck source=tests/images.bash
		. "$HERE/../images.bash"
		fetch_postgres_source 18 sid
	fi
	mkdir pg
	if [ -d "${POSTGRES_SOURCE-}" ]; then
		tar --create --exclude=.git --directory="$POSTGRES_SOURCE" . | tar --extract --directory=pg
	else
		tar --extract --file="${POSTGRES_SOURCE:-$TARBALL}" --directory=pg --strip-components=1
	fi
	git -C pg init --quiet --initial-branch=main
	commit 'Import the source'
}

# The function's name is new in each run, so that no cache has these builds already.
make_commits() {
	local files number name
	files=(pg/src/backend/{commands,executor}/*.c)
	for number in {1..64}; do
		name=unused_${number}_$$
		git -C pg checkout --quiet "main~$((number - 1))" -- src/backend/main/main.c
		[[ $BROKEN != *" $number "* ]] || echo '#error not finished' >>pg/src/backend/main/main.c
		case $number in
		"$CULPRIT")
			sed "s/getenv(\"SLOWDOWN_PCT\") ?: \"0\"/\"$PLANTED\"/" "$HERE/slowdown.c" \
				>pg/src/backend/libpq/slowdown.c
			sed -i 's/^OBJS = /&slowdown.o /' pg/src/backend/libpq/Makefile
			commit 'Spin before replying'
			;;
		"$NEW_CATALOG")
			sed -i '/define CATALOG_VERSION_NO/s/\t[0-9].*/\t202601011/' pg/src/include/catalog/catversion.h
			commit 'Raise the catalog version'
			;;
		*)
			echo "int $name(void); int $name(void) { return $number; }" >>"${files[number]}"
			commit "Add function $number"
			;;
		esac
	done
}

export GIT_CONFIG_GLOBAL=/dev/null
unpack_source
make_commits
write_matrix "${BENCH_SECONDS:-3}" <<<"build: {cflags: ${BENCH_CFLAGS:--O2}}"
labrun bisect --local --matrix m.yaml --git pg --good main~64 --bad main --out out \
	--format json >out.json

culprit=$(git -C pg rev-parse "main~$((64 - CULPRIT))")
row "64 real commits, one with a slowdown of $PLANTED%" \
	"$(jq --raw-output '"\([.culprits[].subject]) after \(.steps | length) steps, \(.skipped | length)"
		+ " of them skipped, \(.trials) trials and \(.seconds | round) s"' out.json)" '' '' \
	'that commit alone, with the true size in its interval' \
	"$(jq --arg name "$culprit" --argjson size "-$PLANTED" \
		'[.culprits[] | .name, .low_pct <= $size and $size <= .high_pct] == [$name, true]' out.json)"
