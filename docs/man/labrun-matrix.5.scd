labrun-matrix(5)

# NAME

labrun-matrix - the file that describes an experiment to labrun

# DESCRIPTION

A matrix is a YAML file. Its _factors_ have _levels_, and one level of each factor
makes a _variant_, such as 1g/mmap.

```
description: Do 2 MB pages help a read-only load?
postgres:
  shared_buffers: 1GB
workloads:
  read: {scale: 50, clients: [4, 16], duration: 2min}
factors:
  pages:
    4k: {cmdline: no-hugepages}
    2m: {cmdline: hugetlb-2m, postgres: {huge_pages: on}}
```

Unknown and duplicate keys are mistakes, but keys that start with x- are ignored,
so they can hold anchors. A single value may stand for a list. Sizes, durations and
percentages need their unit: 512MB, 30s, 2%.

A word with a slash or its kind's extension is a path, relative to the file that
holds it. Any other word is a name, which is looked up as *labrun*(1) says.

# KEYS AT THE TOP

*factors*
	Required. A map of factors, each a map of levels, each a map of SETTINGS. The
	first level of each is its baseline. Two empty levels measure the lab's noise.

*description*
	The question that the experiment asks.

*rounds*
	Trials of each variant; 6 by default. An even number cancels steady drift.

*margin*
	Smaller differences do not matter; 2% by default.

*metric*
	The metric by which every workload is judged, unless it names its own.

*workloads*
	A map of WORKLOADS by name. Every trial runs them all. By default there is
	one, with every key at its default.

*reboot*
	With *measurement* in place of *trial*, there is a fresh boot before every run
	of pgbench.

*exclude*
	Combinations of levels to leave out: [{pages: 1g, shm: sysv}].

*quick*
	OVERRIDES that *--quick* applies, in the shape of the matrix.

# SETTINGS

These stand at the top, for all variants, or in a level.

*cmdline*
	A file of kernel parameters, over any number of lines, with # comments. There,
	hugepages=auto means as many pages as the variant's whole segment needs.

*append*
	Kernel parameters to put after those.

*hugepages*
	The count that hugepages=auto stands for, in place of the computed one.

*sysctl*, *sysfs*
	Maps of values that are set after the boot, and read back: {vm.swappiness: 1};
	{kernel/mm/ksm/run: 0}.

*postgres*
	A map of server settings. huge_pages is off unless set; with *try*, a fallback
	fails the trial. A size may be a share of the target's memory, such as 25%.

*initdb*
	Options for initdb.

*sysv_hugetlb*
	If true, serves huge_pages=on for System V memory, which stock PostgreSQL
	cannot do.

*sysv_lock*
	If true, pins a System V segment in memory.

*numa*
	The segment's placement: *default*, *interleave* or *bind:*_N_.

*image*
	The recipe of the guest's image; debian12-pg15 by default.

*kernel*
	A package, a .deb file or a built tree, in place of the recipe's.

*bindir*
	A folder of PostgreSQL's programs that is already on the target.

*build*
	PostgreSQL from source: see BUILD.

*vm*
	The guest's hardware: see VM.

# VM

*memory*, *cpus*
	4GB and 2 by default. The least memory is 640MB.

*numa_nodes*
	Sockets, each with an equal share of the CPUs and the memory; 1 by default.

*pin*
	One CPU of the controller for each of the VM's: a list such as 2-5, or *true*
	for the last ones.

*backing*
	The controller's pages behind the memory: *4kB*, *2MB* or *1GB*. By default,
	transparent huge pages where it allows them.

*filesystem*
	Of the data disk: *ext4* (the default) or *xfs*.

*disk_cache*
	QEMU's mode for the data disk: *writeback* (the default), *writethrough*,
	*none*, *directsync* or *unsafe*.

# BUILD

*git*, *ref*
	A repository's folder or URL, and a branch, tag or commit.

*source*
	In place of those, a tarball or a folder.

*patches*
	Files or names, applied in order with patch -p1 and no fuzz.

*configure*, *cflags*
	Options for ./configure, and flags for the compiler, which follow -O2.

# WORKLOADS

Each scale, client count and repeat is one measurement.

*script*
	*select-only* (the default), *simple-update*, *tpcb-like*, or a pgbench script
	of your own. A list is a mix, with @_N_ for a weight other than 1.

*variables*
	A map, set for the scripts and for a setup in SQL.

*setup*
	Your own data: SQL for psql, or a dump in pg_dump's custom format. It is loaded
	once, and cached.

*scale*
	A list of pgbench scales; 10 by default.

*size*
	In place of that, a list of sizes: 48GB, or 150% of the baseline's
	shared_buffers.

*clients*
	A list of client counts; 4 by default.

*threads*
	By default, one for each client, up to the target's CPUs.

*duration*
	In whole seconds; 10s by default.

*transactions*
	In place of that, a count for each client.

*warmup*
	A run before each measurement, which is not counted; 2s by default.

*protocol*
	*simple* (the default), *extended* or *prepared*.

*rate*
	A limit on transactions a second, of all clients together.

*metric*
	The metric by which the workload is judged. The default is tps, or latency_ms
	under a *rate*.

*reconnect*
	If true, each transaction gets a new connection.

*cache*
	*warm* (the default) has only the warm-up. *prewarmed* reads every table and
	index first. *cold* evicts them, and has no warm-up.

*repeats*
	Measurements of each scale and client count; 1 by default. They are averaged,
	and never count as rounds.

*reset*
	A workload that may write gets fresh data for each *measurement* (the default),
	or for each *trial*.

*before*, *during*, *after*
	Scripts for sh -e, run on the target around each measurement. One that fails,
	fails the trial. They can use psql, PGDATA, LABRUN_SERVER_PID, LABRUN_VARIANT,
	LABRUN_WORKLOAD, LABRUN_SCALE and LABRUN_CLIENTS. Their working folder is kept.

# OVERRIDES

Later wins: the top, the levels, *quick*, *--set*, then *--rounds* and
*--duration*. Maps merge by key; single values and lists replace. Two factors that
set one setting differently are an error.

An override at the top replaces that setting in every level. To change one level,
give its path: *--set* factors.pages.2m.hugepages=200. No override can add a
workload, a factor or a level.

# SEE ALSO

*labrun*(1), whose *init* writes a matrix to start from, and whose *--dry-run*
checks one. In the manual that it names, docs/reference.md has the details.
