# Linux 7.0 dropped the preemption modes `none` and `voluntary`, on which most servers ran. A process
# can now lose its CPU while it holds a spinlock. The middle level tells the mode's effect from that
# of the release. Use many more clients than CPUs. docs/guides/kernel.md has the rest.
description: Is PostgreSQL as fast on Linux 7.0 as on 6.19?
rounds: 6
image: debian13-linux7
cmdline: no-hugepages
postgres:
  shared_buffers: 512MB
workloads:
  write: {script: simple-update, scale: 20, clients: 64, protocol: prepared, duration: 30s}
factors:
  linux:
    6.19-none: {kernel: linux-image-6.19.14+deb13-cloud-amd64, append: preempt=none}
    6.19-lazy: {kernel: linux-image-6.19.14+deb13-cloud-amd64, append: preempt=lazy}
    7.0-lazy: {append: preempt=lazy} # the recipe's own kernel
quick:
  rounds: 2
  workloads:
    write: {scale: 1, clients: 4, warmup: 1s, duration: 2s}
