# A git repository of Linux's own source, and about the smallest kernel that boots a guest.

in_linux() {
	git -C linux -c user.name=tester -c user.email=tester@localhost -c core.compression=0 \
		-c gc.auto=0 "$@"
}

# Makes the repository linux/ from Debian's package, with its one commit tagged "good".
import_linux() {
	export GIT_CONFIG_GLOBAL=/dev/null
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download linux-source-6.1
	mkdir linux
	# A third of the source describes the registers of AMD's graphics cards.
	dpkg-deb --fsys-tarfile linux-source-6.1_*.deb |
		tar --extract --to-stdout ./usr/src/linux-source-6.1.tar.xz |
		tar --extract --xz --directory=linux --strip-components=1 --exclude=asic_reg
	in_linux init --quiet --initial-branch=main
	in_linux add --all --force
	in_linux commit --quiet --message 'Import the source'
	in_linux tag good
}

# commit_to_linux SUBJECT FILE SED_SCRIPT
commit_to_linux() {
	sed -i "$3" "linux/$2"
	in_linux commit --quiet --message "$1" "$2"
}

# configure_small_kernel FOLDER: writes FOLDER/.config.
configure_small_kernel() {
	mkdir "$1"
	printf 'CONFIG_%s=y\n' EXPERT 64BIT CC_OPTIMIZE_FOR_SIZE UNWINDER_GUESS PRINTK BUG MULTIUSER FUTEX \
		EPOLL SIGNALFD EVENTFD POSIX_TIMERS FILE_LOCKING ADVISE_SYSCALLS SYSVIPC SHMEM TMPFS \
		BINFMT_ELF BINFMT_SCRIPT BLK_DEV_INITRD DEVTMPFS SYSFS PROC_FS PROC_SYSCTL PROC_PAGE_MONITOR \
		HUGETLBFS TTY UNIX98_PTYS SERIAL_8250 SERIAL_8250_CONSOLE PCI ACPI HOTPLUG_PCI \
		HOTPLUG_PCI_ACPI VIRTIO_MENU VIRTIO_PCI BLOCK BLK_DEV VIRTIO_BLK EXT4_FS NET INET UNIX \
		NETDEVICES NET_CORE VIRTIO_NET >"$1/wanted"
	make --silent --directory=linux O="$PWD/$1" KCONFIG_ALLCONFIG="$PWD/$1/wanted" allnoconfig
}
