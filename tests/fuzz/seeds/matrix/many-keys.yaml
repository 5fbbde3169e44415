x-big: &big {shared_buffers: 25%, checkpoint_timeout: 30m}
vm: {memory: 8 GiB, numa_nodes: 2, backing: 2MB, pin: 0-1}
workloads:
  w: {script: [select-only@9, parallel-join], size: [1GB, 150%], variables: {n: 1}, transactions: 5}
factors:
  a:
    x: {postgres: {<<: *big}, sysctl: {vm.nr_hugepages: 9}}
    y: {numa: "bind:0", append: hugepages=auto, postgres: {huge_pages: on}}
exclude: {a: x}
