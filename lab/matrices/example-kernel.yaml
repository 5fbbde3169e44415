# An example to copy: does another kernel change throughput? Each kernel gets an image of its own
# with the same packages, built once, and every trial proves the release that it booted.
# docs/guides/kernel.md has the rest.
description: Do Debian's cloud and generic kernels differ in throughput?
rounds: 6
cmdline: no-hugepages # kernels differ in their default for THP
postgres:
  shared_buffers: 512MB
workloads:
  read: {script: select-only, scale: 20, clients: [1, 16], cache: prewarmed, duration: 30s}
factors:
  kernel:
    cloud: {} # the recipe's own
    generic: {kernel: linux-image-amd64} # a package of the image's Debian release
    # Or a kernel of your own, as a package or as the tree that you built it in:
    # mine: {kernel: ../../linux-image-6.12.0_amd64.deb}
    # tree: {kernel: ../../linux}
quick:
  rounds: 2
  workloads:
    read: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
