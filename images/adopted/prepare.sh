#!/bin/sh
# Runs inside the copy of an adopted disk, and makes it a labrun guest.
#
# usage: prepare.sh KIT
set -eu
export KIT="$1" PATH=/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C DEBIAN_FRONTEND=noninteractive
export SOURCE_DATE_EPOCH=1700000000
umask 022
exec >&2 # libguestfs reports only this output

if [ -d "$KIT/packages" ]; then
	mkdir -p /etc/postgresql-common/createcluster.d
	echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/labrun.conf
	# No service may start here.
	printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
	chmod 755 /usr/sbin/policy-rc.d
	apt-get -q --yes --no-install-recommends -o Dpkg::Use-Pty=0 -o APT::Sandbox::User=root \
		-o Dpkg::Options::=--force-confold -o Dir::Etc::SourceList=/dev/null \
		-o Dir::Etc::SourceParts=/dev/null install "$KIT"/packages/*.deb
fi
# After the packages, which make keys too, and before the recipe, whose files are wanted.
sh "$KIT/guest/shed-secrets.sh" /

install -D -m 755 "$KIT/guest/init.sh" /usr/lib/labrun/init
install -m 755 "$KIT/vm/init" /usr/lib/labrun/guest-init
install -m 644 "$KIT/vm/fstab" "$KIT/vm/sshd_config" /usr/lib/labrun/
# sshd admits no key to an account that is locked with "!"; "*" matches no password either.
usermod --password '*' --shell /bin/sh root

sh "$KIT/apply-recipe.sh" /
rm -r "$KIT"
