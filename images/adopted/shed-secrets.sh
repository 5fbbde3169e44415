#!/bin/sh
# Removes from the copy of an adopted disk what would let its reader into the original, or pass for
# it. A trial uses none of this. Runs inside the copy, where no link can lead out of it.
#
# usage: shed-secrets.sh ROOT
set -eu
cd "$1"

# The machine's own keys and identity.
rm -rf etc/ssh/ssh_host_* etc/dropbear* etc/ssl/private/* etc/letsencrypt etc/krb5.keytab \
	etc/wireguard etc/NetworkManager/system-connections etc/cryptsetup-keys.d etc/munge/munge.key \
	etc/credstore* var/lib/systemd/credential.secret var/lib/dbus/machine-id \
	var/lib/systemd/random-seed var/lib/urandom/random-seed boot/efi/loader/random-seed
[ ! -e etc/machine-id ] || : >etc/machine-id

# What provisioned it, with the passwords and keys that it was given.
rm -rf var/lib/cloud etc/cloud/cloud.cfg.d var/lib/waagent var/log/installer \
	var/cache/debconf/passwords.dat* etc/apt/auth.conf* etc/pgbouncer/userlist.txt

# Password hashes, with their backups. An "x" only points to the shadow file.
for table in etc/passwd etc/shadow etc/group etc/gshadow; do
	[ ! -e $table ] || sed -i -E '/^[^:]*:x:/! s/^([^:]*):[^:]*:/\1:*:/' $table
	rm -f $table- "var/backups/${table#etc/}.bak"
done
rm -f etc/security/opasswd*

# The disk's own clusters hold their roles' passwords.
for control in var/lib/postgresql/*/*/global/pg_control; do
	[ ! -e "$control" ] || find "${control%/global/pg_control}/" -mindepth 1 -delete
done

# Users' keys, stored passwords and histories.
{
	cut -d : -f 6 etc/passwd
	printf '/%s\n' home/*
} | while IFS= read -r home; do
	(
		cd "./$home" 2>/dev/null || exit 0
		rm -rf .ssh .gnupg .pgpass .pg_service.conf .postgresql .my.cnf .netrc .git-credentials \
			.aws .azure .config/gcloud .config/gh .docker .kube .vault-token \
			.*history .*history-* .lesshst .viminfo .local/share/fish/fish_history
	)
done

# Logs quote commands with their passwords, and a swap file holds anything.
find var/log -type f -exec truncate --size=0 {} +
[ ! -e etc/fstab ] || awk '$1 ~ "^/" && $1 !~ "^/dev/" && $3 == "swap" { print "." $1 }' etc/fstab |
	xargs -r -d '\n' rm -f
