# Reports of large campaigns, made by repeating the rounds of a real one.
# shellcheck shell=bash source=tests/bench/common.bash
. "$HERE/common.bash"

# enlarge TRIALS: a folder of that name. A copy's ids and rounds are those of its original, shifted.
enlarge() {
	cp -R real "$1"
	sqlite3 real/results.sqlite "
		SELECT printf('INSERT INTO %s SELECT %s FROM copies, %s;', tables.name, group_concat(CASE
			WHEN columns.name IN ('id', 'trial', 'boot', 'start', 'measurement')
				THEN columns.name || ' + 10000 * copy'
			WHEN columns.name = 'round' THEN 'round + 2 * copy'
			WHEN columns.name = 'uuid' THEN 'uuid || copy'
			ELSE columns.name END), tables.name)
		FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
		WHERE tables.type = 'table' AND tables.name NOT IN
			('campaign', 'warnings', 'report_warnings', 'variants', 'levels', 'settings', 'defaults',
			'software', 'workloads', 'workload_conditions', 'conditions', 'checksums')
		GROUP BY tables.name" >copy.sql
	sqlite3 -bail "$1/results.sqlite" \
		"CREATE TEMP TABLE copies AS SELECT value AS copy FROM generate_series(1, $1 / 8 - 1)" \
		'.read copy.sql' "UPDATE campaign SET rounds = $1 / 4" \
		"UPDATE metrics SET value = value * (1 + id * id % 1009 / 20000.0)" 'DELETE FROM checksums'
	# With no trial left to run, this only writes the checksums, which a report then verifies.
	labrun resume "$1" >/dev/null 2>&1
}

opens_in_browser() {
	local flags=()
	[ "$(id -u)" -ne 0 ] || flags=(--no-sandbox)
	timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "${flags[@]}" \
		--disable-background-networking --disable-component-update --disable-sync \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/browser" \
		--screenshot=report.png "file://$PWD/10000.html"
}

cat >m.yaml <<'END'
rounds: 2
workloads: {read: {scale: 1, clients: [1, 4], warmup: 0s, duration: 3s}}
factors:
  buffers: {small: {postgres: {shared_buffers: 32MB}}, large: {postgres: {shared_buffers: 64MB}}}
  shm: {mmap: {postgres: {shared_memory_type: mmap}}, sysv: {postgres: {shared_memory_type: sysv}}}
END
labrun --local --matrix m.yaml --out real >&2
enlarge 1000
enlarge 10000

for format in text html json; do
	for _ in $(seq "$REPEATS"); do
		for trials in 1000 10000; do
			timed "$format-seconds-$trials" sh -c \
				"/usr/bin/time -o peak -f %M labrun report $trials --format $format >$trials.$format"
			calculate "$(<peak) / 1024" >>"$format-memory-$trials"
		done
	done
	ratio_row "a report as $format on 10,000 trials, against 1,000" "$format"-seconds-{10000,1000} s 12
	ratio_row 'the same: peak memory' "$format"-memory-{10000,1000} MB 12
done
timed browser-seconds opens_in_browser
row "Chromium draws that HTML file of $(du -h 10000.html | cut -f 1)B" \
	"$(printf '%.1f s' "$(<browser-seconds)")" '' '' 'it opens' "$(stat -c %s report.png) > 0"
