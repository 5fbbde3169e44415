#!/bin/sh
# Installs the Debian packages that are missing, and says which.
#
# usage: setup.sh run [test] [long] [rehearsal] [lint] [fuzz] [bench]
set -eu

has_kernel() {
	for kernel in /boot/vmlinuz-*; do
		[ ! -d "/lib/modules/${kernel#/boot/vmlinuz-}" ] || return 0
	done
	return 1
}

has_postgres() {
	for server in /usr/lib/postgresql/*/bin/postgres; do
		[ ! -x "$server" ] || return 0
	done
	return 1
}

packages_for() {
	case $1 in
	run)
		echo gcc libc6-dev pkgconf libglib2.0-dev libvirt-dev libguestfs-dev libpq-dev
		echo libyaml-dev libjansson-dev libsqlite3-dev libgsl-dev libcurl4-openssl-dev
		echo libvirt-daemon-driver-qemu qemu-system-x86 qemu-utils openssh-client
		echo git patch bzip2 ipmitool
		echo mmdebstrap debian-archive-keyring gpg uidmap e2fsprogs xfsprogs mount xz-utils
		# libguestfs boots its appliance from a kernel that is installed here.
		has_kernel || echo linux-image-amd64
		# For root, libvirt's driver wants this package's user, even with no daemon running.
		[ "$(id -u)" -ne 0 ] || echo libvirt-daemon-system
		;;
	test)
		echo bats jq sqlite3 procps chromium fonts-liberation cmark-gfm openipmi python3 openssl
		has_postgres || echo postgresql
		;;
	long) echo iproute2 libfaketime gpg-agent && packages_for rehearsal ;;
	rehearsal) echo openipmi ipmitool ovmf ;;
	lint) echo clang-format clang-tidy shellcheck ;;
	fuzz) echo clang libclang-rt-dev llvm ;;
	bench) echo strace time busybox-static python3-argcomplete python3-requests python3-setuptools ;;
	esac
}

wanted=$(for purpose; do packages_for "$purpose"; done | xargs)

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian. If the build fails, install the equivalents of: $wanted" >&2
	exit 0
fi

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
set --
for package in $wanted; do
	echo "$installed" | grep -qxF "installed $package" || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
	as_root=
	echo "Installing: $*" >&2
elif command -v sudo >/dev/null; then
	as_root=sudo
	echo "Installing through sudo: $*" >&2
else
	echo "Packages are missing, and so is sudo. As root, run:" >&2
	echo "  apt-get install --no-install-recommends $*" >&2
	exit 3
fi

# The tests start servers of their own, so none may be created and left running here.
case " $* " in *" postgresql "*)
	no_cluster=/etc/postgresql-common/createcluster.d/labrun-setup.conf
	trap '$as_root rm -f $no_cluster' EXIT
	echo 'create_main_cluster = false' | $as_root install -D -m 644 /dev/stdin $no_cluster
	;;
esac

# One unreachable third-party source fails the update, yet need not stop the installation.
$as_root apt-get -qq update >&2 || echo "apt-get update failed; trying with the lists at hand" >&2
$as_root env DEBIAN_FRONTEND=noninteractive \
	apt-get -qq install --no-install-recommends --no-remove -o Dpkg::Use-Pty=0 "$@" >&2

# These bring services for this machine's own BMC, which labrun never uses, and which fail where
# there is none. A package that was there before is left as it was.
for package; do
	case $package in
	ipmitool) service=ipmievd ;;
	openipmi) service=openipmi ;;
	*) continue ;;
	esac
	if [ -d /run/systemd/system ]; then
		$as_root systemctl --quiet disable --now "$service"
	else
		$as_root update-rc.d "$service" disable
	fi >&2 || echo "The service $service is still enabled; labrun does not need it." >&2
done
