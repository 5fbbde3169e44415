#!/bin/sh
# Installs the Debian packages that are missing, and says which. If this distribution does not offer
# some of them, it lists those, so that the user can install their equivalents by hand.
#
# usage: setup.sh [--list] PURPOSE...
#
# The purposes are those of packages_for. With --list, their packages are only printed.
set -eu

case $(uname -m) in
aarch64) own=arm64 other=amd64 ;;
*) own=amd64 other=arm64 ;;
esac

# for_architecture ARCHITECTURE PART
for_architecture() {
	case $1/$2 in
	amd64/qemu) echo qemu-system-x86 ;;
	arm64/qemu) echo qemu-system-arm ;;
	amd64/firmware) echo ovmf ;;
	arm64/firmware) echo qemu-efi-aarch64 ;;
	amd64/compiler) echo gcc-x86-64-linux-gnu libc6-dev-amd64-cross ;;
	arm64/compiler) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
	esac
}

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
	build)
		echo gcc libc6-dev pkgconf libglib2.0-dev libvirt-dev libguestfs-dev libpq-dev
		echo libyaml-dev libjansson-dev libsqlite3-dev libgsl-dev libcurl4-openssl-dev zlib1g-dev libxxhash-dev
		;;
	programs) # the Debian package depends on these
		for_architecture $own qemu
		echo libvirt-daemon-driver-qemu qemu-utils openssh-client git patch bzip2 ccache
		echo mmdebstrap debian-archive-keyring gpg uidmap e2fsprogs xfsprogs mount xz-utils
		echo patchelf sbsigntool
		;;
	run)
		packages_for build
		packages_for programs
		echo ipmitool
		echo linux-perf # for --profile under --local
		# libguestfs boots its appliance from a kernel that is installed here.
		has_kernel || echo linux-image-$own
		# For root, libvirt's driver wants this package's user, even with no daemon running.
		[ "$(id -u)" -ne 0 ] || echo libvirt-daemon-system
		;;
	cross) # for targets of the other architecture
		for part in compiler qemu firmware; do for_architecture $other $part; done
		echo qemu-user
		;;
	install) echo scdoc ;;
	deb)
		echo scdoc dpkg-dev
		for_architecture $other compiler
		;;
	test)
		echo bats jq sqlite3 procps chromium fonts-liberation cmark-gfm python3 openssl
		echo pgbouncer
		echo scdoc man-db zsh bash-completion
		echo openipmi ipmitool socat cpio zstd # for a rehearsal host, which needs no UEFI firmware here
		echo bison flex meson ninja-build # the tools of a build under --local
		echo sysbench
		packages_for cross # the shipped matrices and the manual plan campaigns on arm64
		has_postgres || echo postgresql
		;;
	long)
		echo iproute2 libfaketime gpg-agent guestfish mtools
		echo slurmctld slurmd slurm-client munge libvirt-daemon libvirt-clients
		echo zlib1g-dev libicu-dev g++ clang llvm-dev postgresql-server-dev-all # for builds under --local
		echo bc libelf-dev libssl-dev # for a kernel
		packages_for deb
		packages_for rehearsal
		;;
	rehearsal)
		echo openipmi ipmitool socat cpio zstd
		for_architecture $own firmware
		;;
	lint) echo clang-format clang-tidy shellcheck ;;
	fuzz) echo clang libclang-rt-dev llvm ;;
	bench) echo strace time busybox-static python3-argcomplete python3-requests python3-setuptools ;;
	*)
		echo "setup.sh: there is no purpose \"$1\"; packages_for in $0 has them all" >&2
		exit 2
		;;
	esac
}

installed_packages() {
	dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

# without LIST OTHERS: prints the lines of LIST that OTHERS lacks.
without() {
	echo "$1" | grep -vxF -e "$2" -e '' || true
}

# Prints the packages of a list that apt has a version of.
offered_among() {
	echo "$1" | LC_ALL=C xargs apt-cache policy | awk '
		/^[^ ]/ { sub(/:$/, ""); name = $0 }
		$1 == "Candidate:" && $2 != "(none)" { print name }'
}

# apt has its lists if it knows libc6, which every distribution's own archive has.
has_package_lists() {
	apt-cache madison libc6 | grep -q .
}

# ask_for_equivalents CAUSE LIST
ask_for_equivalents() {
	echo "$1"
	echo "Unless you have them already, install its equivalents of these packages of Debian:"
	echo "$2" | xargs | fold -s -w 76 | sed 's/^/  /; s/ $//'
	echo "\`make\` then names any library that is still missing, and \`labrun doctor\` any program."
} >&2

report_unknown() {
	unknown=$(without "$missing" "$offered")
	[ -z "$unknown" ] || ask_for_equivalents \
		"This distribution's apt does not offer every package under Debian's name." "$unknown"
}

become_root() {
	if [ "$(id -u)" -eq 0 ]; then
		as_root=
	elif command -v sudo >/dev/null; then
		as_root=sudo
	else
		if has_package_lists; then report_unknown; else offered=$missing; fi
		echo "Packages are missing, and so is sudo. As root, run:" >&2
		echo "  apt-get install --no-install-recommends $(echo "$offered" | xargs)" >&2
		exit 3
	fi
}

update_package_lists() {
	# One unreachable third-party source fails the update, yet need not stop the installation.
	$as_root apt-get -qq update >&2 || echo "apt-get update failed; trying with the lists at hand" >&2
	has_package_lists && return
	echo "apt has no list of this distribution's packages, so it cannot install:" >&2
	echo "  $(echo "$missing" | xargs)" >&2
	echo "hint: check the network and the sources in /etc/apt, until \`apt-get update\` works" >&2
	exit 3
}

install_packages() {
	# The tests start servers of their own, so none may be created and left running here.
	if echo "$1" | grep -qx postgresql; then
		no_cluster=/etc/postgresql-common/createcluster.d/labrun-setup.conf
		trap '$as_root rm -f $no_cluster' EXIT
		echo 'create_main_cluster = false' | $as_root install -D -m 644 /dev/stdin $no_cluster
	fi
	# shellcheck disable=SC2086 # a word for each package
	$as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq install --no-install-recommends --no-remove -o Dpkg::Use-Pty=0 $1 >&2
}

# Stops and disables every service of a package, under systemd and under SysV init.
disable_services() {
	files=$(dpkg-query --listfiles "$1")
	units=$(echo "$files" | sed -En 's,.*/systemd/system/([^/@]+\.(service|socket))$,\1,p')
	scripts=$(echo "$files" | sed -n 's,^/etc/init\.d/,,p')
	for script in $scripts; do
		# update-rc.d complains, yet succeeds, where a script has no systemd unit.
		$as_root update-rc.d "$script" disable 2>/dev/null || return
		$as_root invoke-rc.d --quiet "$script" stop || return
	done
	[ -n "$units" ] && command -v systemctl >/dev/null || return 0
	now=
	[ ! -d /run/systemd/system ] || now=--now
	# shellcheck disable=SC2086 # a word for each unit
	$as_root systemctl --quiet disable $now $units
}

# labrun needs no daemon, its tests start their own, and the services for this machine's own BMC
# fail where there is none. A package that was there before is left as it was.
disable_new_services() {
	for package in $(without "$(installed_packages)" "$installed"); do
		case $package in
		ipmitool | openipmi | pgbouncer | munge | slurmctld | slurmd | libvirt-daemon*)
			disable_services "$package" >&2 ||
				echo "A service of $package is still enabled; labrun does not need it." >&2
			;;
		esac
	done
}

only_list=false
if [ "${1-}" = --list ]; then
	only_list=true
	shift
fi
wanted=$(for purpose; do packages_for "$purpose"; done)
wanted=$(echo "$wanted" | tr ' ' '\n' | sort -u)
if $only_list; then
	echo "$wanted"
	exit 0
fi

# Without apt, this script cannot tell whether the equivalents are installed, so it does not fail.
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	ask_for_equivalents "This distribution has no apt, so nothing was installed." "$wanted"
	exit 0
fi

installed=$(installed_packages)
missing=$(without "$wanted" "$installed")
[ -n "$missing" ] || exit 0
offered=$(offered_among "$missing")
if [ -n "$offered" ] || ! has_package_lists; then
	become_root
	echo "Installing${as_root:+ through $as_root}: $(echo "$missing" | xargs)" >&2
	update_package_lists
	offered=$(offered_among "$missing")
	[ -z "$offered" ] || install_packages "$offered"
	disable_new_services
fi
report_unknown
