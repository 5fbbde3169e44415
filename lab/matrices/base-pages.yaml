# On arm64 the size of the base page is chosen as the kernel is compiled. Debian builds these two
# kernels from one source, and changes only that size and what follows from it.
#
# The pool has pages of the kernel's default huge size: 2 MB over base pages of 4 kB, and 32 MB over
# those of 16 kB. Every trial proves both sizes. THP is off, since its size differs too.
description: Do base pages of 16 kB beat those of 4 kB on arm64, with and without huge pages?
image: debian13-arm64
vm: {memory: 4GB, cpus: 2}
rounds: 6
cmdline: no-hugepages
postgres:
  shared_buffers: 1GB
workloads:
  read: {script: select-only, scale: 50, clients: [4, 16], cache: prewarmed, warmup: 10s, duration: 1min}
factors:
  base:
    4k: {kernel: linux-image-arm64}
    16k: {kernel: linux-image-arm64-16k}
  pool:
    none: {}
    huge: {append: hugepages=auto, postgres: {huge_pages: on}}
quick:
  rounds: 2
  vm: {memory: 1GB}
  postgres: {shared_buffers: 128MB}
  workloads:
    read: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
