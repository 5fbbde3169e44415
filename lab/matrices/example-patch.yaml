# An example to copy: does a patch change throughput? Both sides are compiled from one source with
# the same flags, so the patch is all that differs, and both run the first side's pgbench.
# It runs in VMs, or with --local at native speed. docs/guides/patch.md has the rest.
#
# The patch here makes every query sleep for 10 ms, so the answer is known: far slower.
description: Does the patch change throughput?
rounds: 6
build:
  git: https://git.postgresql.org/git/postgresql.git # or the path of your own clone
  ref: REL_15_STABLE
  # In place of those two, a tarball or a folder:
  # source: ../../postgresql-15.8.tar.bz2
postgres:
  shared_buffers: 512MB
workloads:
  read: {script: select-only, scale: 20, clients: [1, 4], cache: prewarmed, duration: 30s}
factors:
  code:
    stock: {}
    patched:
      build: {patches: [sleepy-executor]} # a name in lab/patches/, or a path such as ./mine.patch
quick:
  rounds: 2
  workloads:
    read: {scale: 1, clients: 2, warmup: 1s, duration: 2s}
