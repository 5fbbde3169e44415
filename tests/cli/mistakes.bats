#!/usr/bin/env bats
# What is refused before anything is built or booted, and how it is told.

load ../helpers

# check OPTION...: a dry run of m.yaml, for VMs unless an option says otherwise.
check() {
	run labrun --matrix m.yaml --dry-run "$@"
}

# assert_places PLACE...: the mistakes stand at exactly these places, in this order.
assert_places() {
	assert_status 2
	assert_equal "$(grep -oP '^(labrun: )?(\./)?\K[\w.]+:\d+(?=: )' <<<"$output" | xargs)" "$*"
}

with_script() {
	cat >s.sql
	printf '%s\n' 'workloads: {w: {script: s.sql}}' \
		'factors: {memory: {usual: {}, more: {postgres: {work_mem: 32MB}}}}' >m.yaml
}

@test "a misspelt setting and a bad value are refused, in VMs and locally" {
	cat >m.yaml <<-'END'
		postgres:
		  shared_bufers: 64MB
		  full_page_writes: perhaps
		  wal_level: minmal
		  work_mem: 5s
		  jit: off
		  app.tenant: 7
		factors: {run: {a: {}, b: {}}}
	END
	for target in --accel=emulated --local; do
		check "$target"
		assert_places m.yaml:2 m.yaml:3 m.yaml:4 m.yaml:5
		assert_output_has 'did you mean "shared_buffers"?'
		assert_output_has 'minimal, replica, logical'
	done
}

@test "only the controller's server of the same version speaks for an image" {
	echo 'factors: {run: {a: {postgres: {wal_compression: brotli}}}}' >m.yaml
	check
	assert_places m.yaml:1
	assert_output_has 'pglz, lz4, zstd'
	echo '{suite: sid, postgres: 40}' >future.yaml
	check --set image=future.yaml
	assert_status 0
	assert_output_has 'PostgreSQL 40 has never been asked for its settings'
}

@test "the controller's server does not judge what an image may have of its own" {
	echo 'factors: {run: {a: {postgres: {lc_messages: tlh_QO.UTF-8}}}}' >m.yaml
	check
	assert_status 0
	check --local
	assert_places m.yaml:1
}

@test "a server that is newer than labrun gives its own hints" {
	mkdir future
	ln -s /usr/lib/postgresql/15/bin/{initdb,pgbench,psql} future
	cat >future/postgres <<-'END'
		#!/bin/sh
		case $* in
		--version) echo 'postgres (PostgreSQL) 40.1' ;;
		--describe-config) printf '%s\tuser\tAll\tINTEGER\t0\t0\t9\tText.\t\n' warp_factor work_mem_budget ;;
		*warp_facter* | *work_mem\ * | *work_mem=*) echo 'FATAL:  no such parameter' >&2 && exit 1 ;;
		esac
	END
	chmod +x future/postgres
	echo 'factors: {run: {a: {postgres: {warp_factor: 3}}}}' >m.yaml
	check --local --set "bindir=$PWD/future"
	assert_status 0
	check --local --set "bindir=$PWD/future" --set postgres.warp_facter=3 --set postgres.work_mem=4MB
	assert_status 2
	assert_output_has 'did you mean "warp_factor"?'
	assert_output_has 'the nearest that this server has: work_mem_budget;'
}

@test "a server that labrun cannot know is not judged by what it knows" {
	printf '%s\n' '\newcommand' | with_script
	mkdir -p source/src/backend
	install /dev/null source/configure
	touch source/src/backend/Makefile
	echo '{suite: sid, postgres: 40}' >future.yaml
	for server in image=future.yaml bindir=/opt/fork/bin build.source=source; do
		check --set "$server" --set postgres.work_mem2=1 --set postgres.wal_level=newer
		assert_status 0
	done
}

@test "a name like no known setting may come from a minor release" {
	echo 'factors: {run: {a: {postgres: {restrict_something_new: on}}}}' >m.yaml
	check
	assert_status 0
	assert_output_has 'PostgreSQL 15 seems to have no setting named restrict_something_new'
	check --local
	assert_places m.yaml:1
}

@test "every setting of the real server passes for its image, with its own default" {
	local server=/usr/lib/postgresql/15/bin/postgres
	"$server" --describe-config | cut -f 1 | while read -r name; do
		# labrun sets these itself.
		[[ $name =~ ^(listen_addresses|port|unix_socket_.*|logging_collector|restart_after_crash)$ ]] ||
			[[ $name =~ ^(data_directory|config_file|hba_file)$ ]] || echo "$name"
	done >names
	[ "$(wc -l <names)" -gt 250 ]
	{
		echo 'factors: {run: {a: {}}}'
		echo 'postgres:'
		sed -nE "s/^#?([a-z_]+) = ('[^']*'|[^[:space:]#]+).*/\1 \2/p" \
			/usr/share/postgresql/15/postgresql.conf.sample | grep -wFf names |
			sed -E 's/^([a-z_]+) /  \1: /'
	} >m.yaml
	[ "$(wc -l <m.yaml)" -gt 250 ]
	check
	assert_status 0
	assert_output_lacks 'seems to have no setting'
}

@test "a broken script is refused at its own line, in VMs and locally" {
	for target in --accel=emulated --local; do
		printf '%s\n' 'SELECT 1;' '\setrandom n 1 9' | with_script
		check "$target"
		assert_places s.sql:2
		printf '%s\n' '-- why' '' '\set n random(1, 9' | with_script
		check "$target"
		assert_places s.sql:3
		assert_output_has 'syntax error'
		printf '%s\n' '\if true' 'SELECT 1;' | with_script
		check "$target"
		assert_status 2
		assert_output_has 's.sql: pgbench cannot read this script'
	done
}

@test "a script for a newer pgbench passes only for an image that has it" {
	printf '%s\n' '\startpipeline' 'SELECT 1;' '\syncpipeline' '\endpipeline' | with_script
	check
	assert_places s.sql:3
	check --set image=debian13-pg17
	assert_status 0
}

@test "a script may not override a setting of the matrix's" {
	printf '%s\n' 'BEGIN;' 'set local jit = off;' 'set local WORK_MEM to 4096;' 'END;' | with_script
	check
	assert_places s.sql:3
	assert_output_has 'overrides work_mem, so it would not run with the value from m.yaml:2'
	check --only usual
	assert_status 0
}

@test "a pool must hold more than shared_buffers" {
	printf '%s\n' 'cmdline: hugetlb-2m' 'postgres: {huge_pages: on, shared_buffers: 512MB}' \
		'factors: {run: {a: {}}}' >m.yaml
	for pages in 256 265; do
		check --set "hugepages=$pages"
		assert_places m.yaml:2
		assert_output_has 'is too small'
	done
	check --set hugepages=272
	assert_status 0
}

@test "wal_level minimal needs max_wal_senders" {
	echo 'factors: {wal: {usual: {}, least: {postgres: {wal_level: minimal}}}}' >m.yaml
	check
	assert_places m.yaml:1
	check --set postgres.max_wal_senders=0
	assert_status 0
}

@test "a postgresql.conf under postgres is refused, and the hint names its key" {
	echo 'factors: {run: {a: {postgres: tuned.conf}}}' >m.yaml
	check
	assert_places m.yaml:1
	assert_output_has 'postgres takes a map'
	assert_output_has 'postgres_conf: FILE'
}

@test "all mistakes are told at once, each once, by a dry run and by a real one" {
	printf '%s\n' hugepages=2G vm.swappiness=1 >boot.cmdline
	printf '%s\n' '\nosuch' >s.sql
	cat >m.yaml <<-'END'
		round: 3
		workloads:
		  w:
		    script: s.sql
		    clients: [1, many]
		    duration: 10
		factors:
		  pages:
		    odd: {cmdline: boot.cmdline}
		    unreserved: {postgres: {huge_pages: on}}
		    misread:
		      postgres:
		        huge_pages: maybe
		        work_men: 4MB
		  copy: {a: {}, b: {}, c: {}}
		quick: {rounds: 2}
	END
	local places=(boot.cmdline:{1,2} m.yaml:{1,5,6,10,13,14} s.sql:1)
	check
	assert_places "${places[@]}"
	assert_output_has 'have 9 mistakes'
	run labrun --matrix m.yaml --out results
	assert_places "${places[@]}"
	[ ! -e results ]
}

@test "no mistake is derived from another" {
	local matrix
	for matrix in \
		'{factor: {run: {a: {}}}}' \
		'{factors: 3}' \
		'{cmdlin: hugetlb-2m, factors: {run: {a: {postgres: {huge_pages: on}}}}}' \
		'{factors: {run: {a: {cmdline: missing, postgres: {huge_pages: on}}}}}' \
		'{factors: {run: {a: {append: hugepages=x, postgres: {huge_pages: on}}}}}' \
		'{factors: {run: {a: {imag: debian13-pg17, postgres: {io_combine_limit: 8}}}}}' \
		'{factors: {run: {a: {image: missing, postgres: {io_combine_limit: 8}}}}}' \
		'{factors: {run: {a: {}, b: {postgres: {huge_pages: on}}}}, exclud: {run: b}}' \
		'{factors: {run: {a: {}, b: {postgres: {huge_pages: on}}}}, exclude: {run: c}}' \
		'{factors: {run: {a: {}}}, workloads: {w: {script: {scrip: tpcb-like}}}}' \
		'{factors: {run: {a: {}}}, postgre: {max_connections: 300}, workloads: {w: {clients: 200}}}' \
		'{factors: {run: {a: {build: {sorce: .}}}}}'; do
		echo "$matrix" >m.yaml
		check
		assert_places m.yaml:1
	done
}

@test "the list of mistakes is bounded" {
	{
		echo 'factors:'
		echo '  size:'
		seq -f '    %g: {vm: {cpus: none}}' 60
	} >m.yaml
	check
	assert_places m.yaml:{3..22}
	assert_output_has 'more than these 20 mistakes'
}

@test "the listing has the workloads, their metrics and numa" {
	echo 'SELECT :rows;' >s.sql
	cat >m.yaml <<-'END'
		workloads:
		  mix: {script: [s.sql@3, tpcb-like], variables: {rows: 5}, size: 300MB, clients: [1, 8]}
		  paced: {rate: 50, transactions: 20, protocol: prepared}
		factors: {place: {any: {}, spread: {numa: interleave}}}
	END
	check
	assert_status 0
	assert_output_has 's.sql@3, tpcb-like@1'
	assert_output_has 'clients     1, 8'
	assert_output_has '20 transactions for each'
	assert_output_has 'judged by   latency_ms'
	assert_output_has 'numa        interleave'

	run --separate-stderr labrun --matrix m.yaml --dry-run --format json
	assert_json '[.details[].numa] == ["default", "interleave"]'
	assert_json '.workloads | map([.name, .metric, .scales, .duration_seconds, .transactions]) ==
		[["mix", "tps", [20], 10, null], ["paced", "latency_ms", [10], null, 20]]'
}
