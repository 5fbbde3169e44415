#!/bin/sh
# PID 1 in the image. It gives the host its address back, and leaves sshd running.
set -eu
# shellcheck source=images/host-boot/common.sh
. /run/labrun-boot/common.sh
trap await_guard EXIT

# card NAME MAC
card() {
	step "waiting for the network card $2"
	until found=$(grep -lsx "$2" /sys/class/net/*/address); do
		pause
	done
	step "setting up the network"
	found=${found#/sys/class/net/}
	ip link set dev "${found%%/*}" name "$1"
}

# lease LINK ADDRESS CLIENT_ID: the client stays, to renew the lease in a long trial.
lease() {
	step "waiting for the DHCP server to lease $2"
	WANTED=$2 busybox udhcpc -f -i "$1" -r "$2" -s $BOOT/dhcp.sh -T 1 -A 1 ${3:+-x "0x3d:$3"} &
	until [ -e "$BOOT/leased-$1" ]; do
		sleep 0.1
	done
	step "setting up the network"
}

# host_key HostKey|HostCertificate FILE: the host keeps its identity, and its keys stay on its disk.
host_key() {
	install -D -m 600 "$HOST$2" "$BOOT/keys$2"
	echo "$1 \"$BOOT/keys$2\"" >>$BOOT/sshd_config
}

# admit USER ADDRESS:PORT: whoever the controller logs in as is root here.
admit() {
	[ "$1" = root ] || printf '%s:*:0:0::/root:/bin/sh\n' "$1" | sed -i '1r /dev/stdin' /etc/passwd
	echo "ListenAddress $2" >>$BOOT/sshd_config
}

step "loading the drivers"
mount -t tmpfs -o mode=1777,X-mount.mkdir tmpfs /dev/shm
mount -t devpts -o gid=5,mode=620,X-mount.mkdir devpts /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
install -d -m 755 /run/sshd
install -d -m 1777 /run/lock
install -m 755 $BOOT/end-boot.sh /usr/sbin/reboot
hostname labrun
rm $BOOT/tried
load_drivers

step "setting up the network"
ip link set lo up
# shellcheck source=/dev/null
. $BOOT/network

step "starting sshd"
# shellcheck source=/dev/null
. $BOOT/login
# The kernel's own limit on open files would not do for thousands of clients.
prlimit --nofile=1024:524288 env -i /usr/sbin/sshd -D -e -f $BOOT/sshd_config &
echo $! >$BOOT/sshd.pid
step "waiting for the controller to log in"
wait $!
