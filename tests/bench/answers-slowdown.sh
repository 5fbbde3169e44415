# Whether `rounds: auto` finds a planted slowdown within three minutes, and at its true size.
# slowdown.c says why that size is known.
# shellcheck shell=bash source=tests/bench/answers.bash disable=SC2016 # jq expands these
. "$HERE/answers.bash"

PLANTED=${BENCH_SLOWDOWN_PCT:-3}

# Both variants run this one wrapper, so they share their programs and their data.
wrapped=$(mktemp -d)
trap 'stop_neighbour; rm -r "$wrapped"' EXIT
cc -std=gnu11 -D_GNU_SOURCE -O2 -fPIC -shared -o "$wrapped/slowdown.so" "$HERE/slowdown.c"
ln -s "$BINDIR"/* "$wrapped"
rm "$wrapped/postgres"
cat >"$wrapped/postgres" <<END
#!/bin/sh
for argument; do
	case \$argument in
	--planted.pct=*) export SLOWDOWN_PCT="\${argument#*=}" LD_PRELOAD="$wrapped/slowdown.so" ;;
	esac
done
exec "$BINDIR/postgres" "\$@"
END
chmod 755 "$wrapped" "$wrapped/postgres" "$wrapped/slowdown.so"

measure() {
	campaign "$1" --matrix m.yaml --budget "${BENCH_BUDGET:-3min}"
	require_interval "$1"
	row "a planted slowdown of $PLANTED%, $1" \
		"$(of "$1" '"\($c.verdict) after \(.rounds) rounds and \(.wall | round) s"'): $(effect_of "$1")" \
		"-$PLANTED%" '' 'slower within 180 s, with the true size in the interval' \
		"$(of "$1" '$c.verdict == "slower" and .wall <= 180
			and $c.low_pct <= -'"$PLANTED"' and -'"$PLANTED"' <= $c.high_pct')"
}

write_matrix "${BENCH_SECONDS:-3}" <<END
bindir: $wrapped
factors:
  server:
    plain: {postgres: {planted.pct: 0}}
    slowed: {postgres: {planted.pct: $PLANTED}}
END
prepare --matrix m.yaml
in_each_condition measure
