#!/bin/sh
# Installs packages, but no PostgreSQL cluster, no service, and nothing that changes how this host
# boots.
#
# usage: install-packages.sh NO_CLUSTER_FILE DEBS_FOLDER 'PACKAGE...'
#
# With an empty DEBS_FOLDER, the packages come from this host's own sources. Exit code 69 says that
# those sources could not supply them.
set -eu
no_cluster=$1 debs=$2 packages=$3
export PATH="$PATH:/usr/sbin:/sbin" LC_ALL=C DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

apt_get() {
	apt-get -q --yes --no-install-recommends --no-remove -o Dpkg::Use-Pty=0 \
		-o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-confold -o Acquire::Retries=0 \
		-o Acquire::http::Timeout=15 -o Acquire::https::Timeout=15 "$@" </dev/null
}

if [ -n "$debs" ]; then
	set -- -o APT::Sandbox::User=root -o Dir::Etc::SourceList=/dev/null \
		-o Dir::Etc::SourceParts=/dev/null install "$debs"/*.deb
else
	# shellcheck disable=SC2086 # a list of names
	set -- install $packages
	apt_get update || echo "apt-get update failed; trying with the lists at hand"
	apt_get --download-only "$@" || { echo "the host's apt cannot fetch the packages" && exit 69; }
fi

if apt_get --simulate "$@" | grep -E '^Inst (linux-image|grub|shim|initramfs-tools|dracut)'; then
	echo "installing the packages would change how this host boots"
	exit 1
fi

settings=/etc/postgresql-common/createcluster.conf
if [ -e $settings ] && ! grep -qE '^(include_dir|create_main_cluster *= *false)' $settings; then
	echo "$settings would create a cluster"
	exit 1
fi
mkdir -p "${no_cluster%/*}"
echo 'create_main_cluster = false' >"$no_cluster"
case $packages in
# By default, kexec-tools turns every reboot into a kexec.
*kexec-tools*) echo 'kexec-tools kexec-tools/load_kexec boolean false' | debconf-set-selections ;;
esac

# Debian starts pgbouncer as a service, now and at every boot. labrun runs one of its own.
stop_pooler() {
	update-rc.d pgbouncer disable || true
	systemctl disable --now pgbouncer.service || invoke-rc.d pgbouncer stop
}
case $packages in *pgbouncer*) trap stop_pooler EXIT ;; esac

apt_get "$@"
