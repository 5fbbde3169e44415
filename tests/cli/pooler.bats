#!/usr/bin/env bats
# What a dry run says of a pooler.

load ../helpers

# pooled WORKLOAD_KEYS PGBOUNCER_KEYS [OPTION...]: a dry run with and without the pooler.
pooled() {
	printf '%s\n' "workloads: {w: {$1}}" "pgbouncer: {$2}" \
		'factors: {route: {direct: {}, pooled: {pooler: pgbouncer}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run "${@:3}"
}

fake_pgbouncer() {
	mkdir -p bin
	printf '#!/bin/sh\necho PgBouncer %s\n' "$1" >bin/pgbouncer
	chmod +x bin/pgbouncer
	PATH=$PWD/bin:$PATH
}

@test "a dry run shows the settings of the variant that has a pooler" {
	pooled 'clients: 4' 'pool_mode: Transaction, log_connections: off' --format json --set vm.cpus=1
	assert_status 0
	assert_json '[.. | objects | select(has("pgbouncer")).pgbouncer] == [null, {pool_mode: "transaction",
		default_pool_size: "20", max_client_conn: "100000", log_connections: "0"}]'
	pooled 'clients: 4' 'default_pool_size: 7'
	assert_output_has 'default_pool_size=7'
}

@test "what cannot work through a pooler is refused with its line and a hint" {
	while IFS='|' read -r workload settings cause; do
		pooled "$workload" "$settings"
		assert_status 2
		assert_output_has "$cause"
		[[ $output =~ m\.yaml:[23]:\ .*hint:\  ]] || fail "no line, or no hint"
	done <<-'END'
		clients: 2|pool_mode: transactions|write session, transaction or statement
		clients: 2|default_pool_size: 0|a number of connections
		clients: 2|pool_size: 5|write default_pool_size
		clients: 2|listen_addr: "*"|labrun sets listen_addr itself
		clients: 2|auth_type: any|labrun sets auth_type itself
		clients: 2|server_reset_query: "a\nlisten_addr = *"|on one line
		clients: 21||would never serve more than 20
		clients: 8|max_client_conn: 8|admits too few
		script: tpcb-like|pool_mode: statement|forbids in statement mode
		protocol: prepared|pool_mode: transaction|which pgbouncer 1.18 of pooled loses
		clients: 2|max_prepared_statements: 100|does not know max_prepared_statements
	END
}

@test "prepared statements are judged by the version of the pgbouncer that will run" {
	pooled 'protocol: prepared' 'pool_mode: transaction' --set image=debian13-pg17
	assert_status 0
	pooled 'protocol: prepared, script: tpcb-like, clients: 30' 'pool_mode: transaction' \
		--set image=debian13-pg17
	assert_status 2
	assert_output_has 'pgbench hangs'

	fake_pgbouncer 1.22.1
	pooled 'protocol: prepared' 'pool_mode: transaction' --local
	assert_status 2
	assert_output_has 'max_prepared_statements: 200'
	pooled 'protocol: prepared' 'pool_mode: transaction, max_prepared_statements: 50' --local
	assert_status 0
}

@test "behind a pooler, the server needs connections only for the pool" {
	pooled 'clients: 500' 'pool_mode: transaction' --only pooled
	assert_status 0
	pooled 'clients: 500' 'pool_mode: transaction, default_pool_size: 150' --only pooled
	assert_status 2
	assert_output_has 'max_connections: 150'
}

@test "settings for a pooler that no variant has are refused" {
	printf '%s\n' 'factors: {size: {few: {pgbouncer: {default_pool_size: 2}}, many: {}}}' >m.yaml
	run labrun --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has 'no variant runs it'
}
