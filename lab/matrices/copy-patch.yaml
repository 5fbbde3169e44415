# Does a patch make COPY faster? Both sides are compiled from one source with the same flags.
# It runs in VMs, or with --local at native speed. docs/guides/copy.md has the rest.
description: Does skipping plain bytes make COPY faster?
rounds: auto
budget: 20min
build:
  git: https://git.postgresql.org/git/postgresql.git # or the path of your own clone
  ref: REL_18_STABLE
postgres:
  shared_buffers: 512MB
workloads:
  load:
    setup: copy-rows # writes the file into the data directory
    variables: {rows: 1000000, file: rows.txt}
    prepare: TRUNCATE loaded
    query: COPY loaded FROM :'file'
    repeats: 3
    reset: trial
factors:
  code:
    stock: {}
    patched:
      build: {patches: [copy-skip-plain-bytes]} # a name in lab/patches/, or a path
quick:
  rounds: 6
  workloads:
    load: {variables: {rows: 100000}}
