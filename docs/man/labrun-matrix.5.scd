labrun-matrix(5)

# NAME

labrun-matrix - the file that describes an experiment to labrun

# DESCRIPTION

A matrix is a YAML file. Its _factors_ are the things that the experiment varies,
and each factor has _levels_. One level of each factor makes a _variant_, such as
1g/mmap. A _trial_ is one variant's turn on the _target_, which is the machine that
runs PostgreSQL. The _controller_ is the machine that runs labrun.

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

An unknown key or a duplicate key is a mistake. Keys that start with x- are ignored,
so they can hold anchors. A single value may stand for a list. Sizes, durations and
percentages need their unit, as in 512MB, 30s and 2%.

Wherever a key names a file, a word with a slash or with that file's extension is a
path, relative to the matrix. Any other word is a name, which labrun looks up as
*labrun*(1) describes.

# KEYS AT THE TOP

*factors*
	A map of factors, which is required. Each factor is a map of levels, and each
	level is a map of SETTINGS. A factor's first level is its baseline. Two empty
	levels measure the noise of the machine.

*description*
	The question that the experiment asks.

*rounds*
	The number of trials of each variant. The default is 6. An even number cancels
	steady drift. With *auto*, labrun runs two rounds at a time, and stops when
	every comparison has a verdict or the budget is spent.

*budget*
	The time that *rounds: auto*, or *labrun extend*, may spend on trials. The
	default is 1h. A pair of rounds that has begun is always finished.

*slice*
	Whether the variants of a round are up together and take turns under load:
	*off*, *auto*, or the length of a turn, from 10ms to 10s. The default is *auto*
	under *rounds: auto*, and else *off*.

*profile*
	Whether profiled rounds follow the judged ones, to show where the time goes.
	The default is *false*, unless *profile_rounds* is set.

*profile_rounds*
	The number of profiled rounds, up to 100. The default is the number of
	*rounds*, up to 12, or 6 under *rounds: auto*.

*margin*
	The smallest difference that matters. The default is 2%.

*metric*
	The metric that judges every workload which does not name its own.

*workloads*
	A map of WORKLOADS by name. Every trial runs them all. By default there is one
	workload, with every key at its default.

*reboot*
	When the target boots: before every *trial*, which is the default, or before
	every *measurement*.

*exclude*
	Combinations of levels to leave out, such as [{pages: 1g, shm: sysv}].

*quick*
	The OVERRIDES that *--quick* applies, written in the shape of the matrix.

# SETTINGS

A setting at the top applies to every variant. A setting in a level applies to the
variants that have that level. The _segment_ is PostgreSQL's main area of shared
memory.

*postgres*
	A map of server settings. A size may be a share of the target's memory, such as
	25%. huge_pages is off unless you set it. With *try*, a fallback to small pages
	fails the trial. A factor whose settings would have no effect is refused.

*postgres_conf*
	A postgresql.conf to start from, with its includes and a postgresql.auto.conf
	beside it, or a file of ALTER SYSTEM commands. *postgres* outranks it. Paths,
	addresses, TLS, archiving, replication, log destinations and locales are
	dropped, and the dry run and the report list them.

*initdb*
	Options for initdb, such as --data-checksums.

*cmdline*
	A file of kernel parameters, on any number of lines, with # comments. In it,
	hugepages=auto means as many pages as the variant's whole segment needs.

*append*
	More kernel parameters, which follow those of the file. A trial fails if its
	kernel does not run in the mode that *preempt=* asks for.

*hugepages*
	The count that hugepages=auto stands for, in place of the computed one.

*sysctl*, *sysfs*
	Maps of values that labrun sets after the boot and reads back. Examples are
	{vm.swappiness: 1} and {kernel/mm/ksm/run: 0}.

*segment_pages*
	With *thp*, the segment is on transparent huge pages, which takes Linux 6.1
	but no root and no pool. With *base*, it is on base pages whatever the kernel's
	settings; *4kB*, *16kB* and *64kB* also demand that size of them.
	Both fault the whole segment in as the server starts, while
	*default* does not.

*sysv_hugetlb*
	If it is true, huge_pages=on also works for System V memory, which stock
	PostgreSQL cannot put on huge pages.

*sysv_lock*
	If it is true, a System V segment is pinned in memory.

*numa*
	Where the segment lies: *default*, *interleave* or *bind:*_N_.

*pin*
	Under --local, *true* pins the server and pgbench to cores that are alike. With
	a list such as 2-5, labrun chooses among those CPUs.

*pooler*
	*pgbouncer* sends the clients through a private pgbouncer. The default is *none*.

*pgbouncer*
	A map of pgbouncer's own settings, such as *pool_mode* and *default_pool_size*.

*server_cpus*, *client_cpus*
	Under --local, the CPUs of the server and of pgbench, such as 0-3,8. They
	outrank *pin*, and may overlap.

*image*
	The recipe of the disk that a VM boots. The default is debian12-pg15.

*kernel*
	A package, a .deb file or a built tree, in place of the recipe's kernel.

*bindir*
	A folder of PostgreSQL's programs that is already on the target.

*build*
	PostgreSQL compiled from source. See BUILD.

*vm*
	The VM's hardware. See VM.

*workloads*
	In a level, the keys that it changes in the matrix's workloads, as in
	{read: {protocol: prepared}}. The value null takes a key away. All variants must
	agree in the kind of workload, and in its scales, clients, repeats, reset, metric
	and any list of rates.

# VM

*memory*, *cpus*
	The VM's memory and its number of CPUs. The defaults are 4GB and 2. The memory
	must be at least 640MB.

*numa_nodes*
	The number of sockets, each with an equal share of the CPUs and the memory. The
	default is 1.

*pin*
	Gives each of the VM's CPUs one CPU of the controller. The value is a list such
	as 2-5, or *true* for cores that are alike.

*backing*
	The size of the controller's pages behind the VM's memory: *4kB*, *2MB* or
	*1GB* on x86-64, and any size of the controller's kernel on arm64. The default is
	transparent huge pages, where the controller allows them.

*filesystem*
	The filesystem of the data disk: *ext4* (the default) or *xfs*.

*client*
	Runs the clients in a second VM. Give a map with its *cpus* and *memory*, or
	*true* for 2 CPUs and 1GB.

*disk_cache*
	QEMU's cache mode for the data disk: *writeback* (the default), *writethrough*,
	*none*, *directsync* or *unsafe*.

# BUILD

*git*, *ref*
	The folder or URL of a repository, and a branch, tag or commit in it.

*source*
	A tarball or a folder, in place of *git* and *ref*.

*patches*
	Patches that labrun applies in order, with patch -p1 and no fuzz.

*system*
	*make* (the default), or *meson* for PostgreSQL 16 and later.

*configure*, *cflags*
	Options for ./configure or for meson setup, and flags for the compiler. The flags
	follow -O2. JIT needs --with-llvm, or -Dllvm=enabled.

*extensions*
	Extensions to compile with PGXS: a list of folders, or a map from a name to a
	folder or to its keys. Those are git, ref, source and patches as above, and make
	for make's variables. Under --local, a build with no other key adds them to a
	mirror of the installed server.

# WORKLOADS

A workload runs once for each of its scales, client counts and repeats. Each such run
of pgbench is a _measurement_.

*script*
	*select-only* (the default), *simple-update*, *tpcb-like*, or a pgbench script
	of your own. A list is a mix of scripts, in which @_N_ gives a weight. A script
	may not change a server setting that a factor varies.

*query*
	SQL to time, in place of *script*: a file, or the SQL itself. See TIMED OPERATIONS.

*server*
	In place of *script*, *start* times the server's start after a clean stop, and
	*recovery* its start after a crash. See TIMED OPERATIONS.

*command*
	A shell command that makes the load in place of pgbench. See OTHER DRIVERS.

*variables*
	A map of variables for the scripts, and for a setup in SQL.

*setup*
	Your own data, as SQL for psql or as a dump in pg_dump's custom format. labrun
	loads it once and caches it. An edit to it, or to a file that it reads, loads it
	anew.

*scale*
	pgbench's scale factor, or a list of them. The default is 10. Scale 100 is about
	1.5 GB.

*size*
	The size of the data, or a list of sizes, in place of *scale*. A size may be
	48GB, or a share of the baseline's shared_buffers such as 150%.

*clients*
	The number of clients, or a list of numbers. The default is 4.

*threads*
	The number of pgbench's threads. The default is one for each client, up to the
	target's CPUs.

*duration*
	The length of a measurement, in whole seconds. The default is 10s. With
	{checkpoints: _N_}, it covers that many whole checkpoint cycles, and its warm-up
	goes on until a checkpoint ends.

*transactions*
	The number of transactions for each client, in place of *duration*.

*warmup*
	The length of a run before each measurement, which is not counted. The default
	is 2s. It can also be {checkpoints: _N_}.

*protocol*
	The query protocol: *simple* (the default), *extended* or *prepared*.

*rate*
	The transactions a second that all clients together try to send.
	A list of rates gives a curve of latency against offered load. Each rate is
	then judged as a workload of its own, named like read@1000.

*metric*
	The metric by which the workload is judged. The default is tps, or latency_ms
	under a *rate*.

*max_tries*
	How often a transaction is tried after serialization failures or deadlocks. The
	default is 1, and 0 sets no limit.

*latency_limit*
	The time after which a transaction counts as late. Under a *rate*, pgbench skips
	a transaction that is that late before it begins.

*partitions*
	The number of partitions of pgbench_accounts.

*options*
	More options for pgbench, such as --fillfactor=90. labrun refuses those for which
	it has a key, and those that would break its reading of the results.

*reconnect*
	If it is true, each transaction gets a new connection.

*cache*
	What is in memory when a measurement starts. With *warm*, the default, only the
	warm-up runs. With *prewarmed*, labrun first reads every table and index. With
	*cold*, it evicts them from the kernel's cache, and there is no warm-up.

*repeats*
	How often each measurement runs within a trial. The default is 1. Repeats are
	averaged, and never count as rounds.

*reset*
	When a workload that may write gets fresh data: before each *measurement* (the
	default), or once in each *trial*.

*before*, *during*, *after*
	Commands that sh -e runs on the target, around each measurement. A command that
	fails also fails the trial. The commands can use psql and the variables PGDATA,
	LABRUN_SERVER_PID, LABRUN_VARIANT, LABRUN_WORKLOAD, LABRUN_SCALE and
	LABRUN_CLIENTS. labrun keeps their working folder with the trial.

# TIMED OPERATIONS

A workload with *query* or *server* runs its operation once in each measurement, and is
judged by time_ms. It has no clients, duration or warm-up, but has these keys.

*prepare*
	SQL that runs before a query and is not timed: a file, or the SQL itself.

*compare_answers*
	If it is true, as by default, variants whose query gives different answers get no
	verdict.

*writes*
	What one client runs before the crash of a recovery: a map of *script*, by default
	tpcb-like, and *transactions*, by default 10000. Every trial replays that WAL.

# OTHER DRIVERS

A workload's *command* runs in sh -e on the target, with PGHOST, PGPORT, PGUSER and
PGDATABASE set. LABRUN_SCALE, LABRUN_CLIENTS and LABRUN_DURATION hold the values of
*scale*, *clients* (1 by default) and *duration*, and LABRUN_SEED holds the round's
seed. There is no *warmup* by default. Such a workload also has these keys:

*metrics*
	A map of names to the figures that the command prints. The first is judged. Each
	has a *pattern*, which is a regular expression with one group, and *better*,
	which is *higher*, *lower* or *neither*. It may have a *unit*, and for several
	matches a *take* of *first*, *last*, *sum* or *mean*. A pattern that does not
	match fails the trial.

*setup_command*
	A shell command that loads the data. It runs once, and labrun caches the data.

*files*
	Files to bring to the commands' working folder. A file beside the matrix that a
	command names as ./_NAME_ is brought too.

*timeout*
	The time after which the command is ended. The default is an hour more than
	*duration*.

# OVERRIDES

labrun applies values in this order, and a later value wins: the top of the matrix,
the levels, *quick*, *--set*, and then options such as *--rounds*. Maps
are merged key by key. A single value or a list replaces the earlier one. It is an
error for two factors to give one setting different values.

An override at the top replaces that setting in every level. To change only one
level, give its path, as in *--set* factors.pages.2m.hugepages=200. An override
cannot add a workload, a factor or a level.

# SEE ALSO

*labrun*(1). Its command *init* writes a matrix to start from, and its option
*--dry-run* checks one.

The manual has the details, starting at docs/reference/matrix.md in
PREFIX/share/doc/labrun/.
