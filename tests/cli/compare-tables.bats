#!/usr/bin/env bats
# labrun compare on tables: separators, headings, and which column means what.

load ../helpers

# judge OLD NEW ARGUMENT...: two tables, written as for printf's %b, under the gate and as JSON.
judge() {
	printf '%b\n' "$1" >old
	printf '%b\n' "$2" >new
	run --separate-stderr labrun compare old=old new=new --format json --fail-if-slower "${@:3}"
}

@test "a table is read by its columns, whatever separates them" {
	for separator in ',' ', ' ';' '\t' ' ' '   ' ' | '; do
		old='run:clients:tps\n1:16:700.5\n2:16:701.5\n3:16:702.5'
		new='clients:tps\n16.0:350.25\n16:350.75\n16:351.25'
		judge "${old//:/$separator}" "${new//:/$separator}"
		assert_status 4
		assert_json '[.groups[].values] == [[700.5, 701.5, 702.5], [350.25, 350.75, 351.25]]'
		assert_json '.comparisons[0] | .clients == 16 and .metric == "tps" and (.effect_pct | round) == -50'
	done
}

@test "tables are read as spreadsheets, psql and people write them" {
	while read -r table; do
		judge "$table" "$table"
		assert_json '.groups[0].values == [1834.5, 1900]'
	done <<-'CASES'
		Results;;\n;;\n"Clients";"TPS";\n8;1.834,5;\n8;1.900;\n;;
		,clients,tps\n0,8,"1,834.5"\n1,8,"1,900"
		clients | tps\n--------+------\n 8 | 1834.5\n 8 | 1900\n(2 rows)
		| date | tps | latency (ms) |\n|---|---|---|\n| 2024-05-06 | 1834.5 | 4.4 |\n| 2024-05-07 | 1900 | 4.2 |
		clients tps latency (ms)\n8 1834.5 4.4\nclients tps latency (ms)\n8 1900 4.2
		8\t1834.5\n8\t1900
		1 1834.5\n2 1900
		8,1834.5\n8,1900
		tps\n1,834.5\n1,900
		1834,5\n1900,0
	CASES
}

@test "other columns are conditions: like is compared with like" {
	judge 'clients,tps\n1,100\n1,101\n8,800\n8,801' 'clients,tps\n8,400\n8,401\n1,100\n1,101'
	assert_status 4
	assert_json '[.comparisons[] | [.clients, (.effect_pct | round)]] == [[8, -50], [1, 0]]'
	judge 'fillfactor,tps\n90,100\n90,101' 'fillfactor,tps\n100,200\n100,201'
	assert_status 5
	assert_json '.comparisons[0].differences == ["fillfactor 100 against 90"]'
	judge 'time,tps\n60,100\n60,101' 'time,tps\n1,200\n1,201'
	assert_status 5
}

@test "--metric names a column, by its heading or its number" {
	old='tps,lat_ms,p99 (us)\n100,10.0,5000\n101,10.1,5010'
	new='tps,lat_ms,p99 (us)\n200,5.0,9000\n201,5.1,9010'
	judge "$old" "$new"
	assert_json '.comparisons[0] | .metric == "tps" and .verdict == "faster"'
	for name in lat_ms latency_ms 2; do
		judge "$old" "$new" --metric $name
		assert_status 0
		assert_json '.comparisons[0] | .metric == "latency_ms" and .verdict == "faster" and .effect_pct < -49'
	done
	judge "$old" "$new" --metric 'p99 (us)'
	assert_status 4
	judge "$old" "$new" --metric p50
	assert_status 2
	assert_stderr_has 'one of these: tps, lat_ms, p99 (us)'
}

@test "times are better when lower, by their heading or by --better" {
	for heading in 'Planning time' elapsed_s 'latency average' 'mean (ms)'; do
		judge "$heading\n20\n21\n20" "$heading\n40\n41\n40"
		assert_status 4
		assert_json ".comparisons[0] | .metric == \"$heading\" and .effect_pct > 90"
	done
	judge 'queries per second\n20\n21\n20' 'queries per second\n40\n41\n40'
	assert_json '.comparisons[0].verdict == "faster"'
	judge '20\n21\n20' '40\n41\n40' --better lower
	assert_status 4
	judge '40\n41\n40' '20\n21\n20' --metric latency_ms
	assert_status 0
	judge 'time_s\n20\n21' 'time_ms\n40\n41' --better lower
	assert_status 2
}

@test "a column of rates makes latency the metric" {
	judge 'rate,tps,latency_ms\n500,499,2.0\n500,501,2.1' 'rate,tps,latency_ms\n500,500,9.0\n500,501,9.1'
	assert_status 4
	assert_json '.comparisons[0].metric == "latency_ms"'
}

@test "a column of failures withholds a favourable verdict" {
	judge 'tps,failed\n100,0\n101,0' 'tps,failed\n200,70\n201,75'
	assert_status 5
	assert_json '.comparisons[0] | .verdict == "inconclusive" and .reason != null'
	judge 'tps,failed,transactions\n100,10,1000\n101,11,1010' 'tps,failed,transactions\n200,21,2000\n201,20,2010'
	assert_status 0
}

@test "three decimals are taken as such, unless the other side makes them thousands" {
	judge '1.250\n1.251' '0.98\n0.99' --better lower
	assert_json '.groups[0].values == [1.25, 1.251]'
	judge '1.250\n1.251' '981,5\n990,5'
	assert_status 2
	assert_stderr_has 'write it as 1.2500 or as 1250'
}

@test "the means that are printed give the effect that is printed" {
	printf '%s\n' 10 1000 >old
	printf '%s\n' 199 201 >new
	run labrun compare old=old new=new
	assert_output_has '+100.00%'
	assert_output_has '100.00 tps'
	assert_output_has '200.00 tps'
}

@test "a side's own name and a rounded share of the CPU are no conditions" {
	for heading in 'branch,tps,cpu' 'version,tps,cpu_pct' 'name,tps,CPU %'; do
		judge "$heading\nmaster,700.5,97\nmaster,701.5,98\nmaster,702.5,97\nmaster,701.0,98" \
			"$heading\npatched,770.5,99\npatched,771.5,99\npatched,772.5,99"
		assert_status 0
		assert_json '[.comparisons[].verdict] == ["faster"] and (.groups[0].values | length) == 4'
	done
	# Two branches in one file are never pooled.
	judge 'branch,tps\na,700.5\na,701.5\nb,900.5\nb,901.5' 'branch,tps\na,700.0\na,702.0\nb,900.0\nb,902.0'
	assert_json '[.groups[].values | length] == [2, 2, 2, 2]'
}
