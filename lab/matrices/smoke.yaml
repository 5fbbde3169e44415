# The whole chain in about two minutes, once the image is built. It shows that the lab works;
# its runs are too short to say anything about huge pages.
description: Does the lab work on this machine?
image: debian12-pg15
vm: {memory: 1GB, cpus: 2}
rounds: 2
postgres:
  shared_buffers: 128MB
workloads:
  read:
    script: select-only
    scale: 1
    clients: 2
    warmup: 1s
    duration: 2s
factors:
  pages:
    4k: {cmdline: no-hugepages, postgres: {huge_pages: off}}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
