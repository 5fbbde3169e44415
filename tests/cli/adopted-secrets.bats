#!/usr/bin/env bats
# The script that removes an adopted disk's secrets, on a tree of the test's own.

load ../helpers

# plant TEXT PATH...
plant() {
	local path
	for path in "${@:2}"; do
		mkdir -p "root/$(dirname "$path")"
		echo "$1" >>"root/$path"
	done
}

@test "keys, hashes, identity and histories go, and the rest of the system stays" {
	plant SECRET etc/ssh/ssh_host_rsa_key etc/ssl/private/site.key etc/machine-id etc/shadow- \
		var/lib/systemd/random-seed var/lib/cloud/instance/user-data.txt var/backups/shadow.bak \
		root/{.ssh/id_ed25519,.bash_history} 'srv/db admin'/{.pgpass,.psql_history} \
		home/gone/.aws/credentials var/log/cloud-init.log swap.img \
		var/lib/postgresql/15/main/global/{pg_control,1260}
	plant kept etc/ssh/sshd_config root/.profile var/lib/postgresql/builds/18/bin/postgres
	plant $'root:x:0:0::/root:/bin/sh\ndba:SECRET:5:5::/srv/db admin:/bin/sh\nnobody:x:9:9::/absent:' etc/passwd
	plant 'root:SECRET:19000:0:99999:7:::' etc/shadow
	plant 'sudo:SECRET::dba' etc/gshadow
	plant $'/dev/vda1 / ext4 defaults\n/swap.img none swap sw' etc/fstab

	sh "$PROJECT/images/adopted/shed-secrets.sh" root
	run grep -r SECRET root
	assert_status 1
	assert_equal "$(grep -rlx kept root | wc -l)" 3
	assert_equal "$(cut -d : -f 2 root/etc/passwd | paste -s -d ' ')" 'x * x'
	assert_equal "$(<root/etc/shadow)" 'root:*:19000:0:99999:7:::'
	[ -e root/etc/machine-id ]
}
