labrun(1)

# NAME

labrun - compare PostgreSQL's speed across kernel and memory configurations

# SYNOPSIS

*labrun* _COMMAND_ [_OPTIONS_]++
*labrun* *--matrix* _NAME_ [_OPTIONS_]++
*labrun* *--help* | *--version*++
*labrun-rehearsal-host* *start*|*stop* [_NAME_]

# DESCRIPTION

labrun builds an image, boots it afresh for every trial with the kernel cmdline
and the kind of shared memory under test, runs pgbench, and reports what
differs. It gives no number for a configuration that was not proven to take
effect, and gives every effect an interval.

A _matrix_ describes an experiment: see *labrun-matrix*(5). One level of each of
its factors makes a _variant_. A _trial_ is one variant's turn, a _round_ is one
trial of every variant, and a _campaign_ is all the rounds, kept in one results
folder.

Results go to standard output; progress and messages go to standard error. VMs
need no daemon and no root.

# OPTIONS

*--format* _FORMAT_
	Any command prints its result as *text* or *json*. One that prints a
	campaign's report also has *md*, *html* and *csv*.

*--help*, *-h*
	Lists the commands or, after a command, its options.

*--version*
	In place of a command, prints the version.

# COMMANDS

## run

Runs a campaign, and prints its report. The word *run* may be left out before an
option.

*--matrix* _NAME_|_FILE_|_DIR_
	The experiment, or a results folder to run again. With *--host* it may be left
	out, and is then *default*.

*--host* _NAME_
	Reboots this declared host for every trial, in place of VMs, and gives it
	back afterwards. If it is repeated, the hosts share the rounds.

*--local*
	Runs on this machine, with no boots. Factors that need one are refused.

*--accel* auto|kvm|emulated
	By default, VMs use KVM where a kernel really boots on it. Emulated timings
	do not carry over to hardware.

*--connect* _URI_
	Runs the VMs under this machine's libvirt daemon, such as qemu:///system.

*--out* _DIR_
	The results folder; by default, results/NAME-DATE-TIME.

*--rounds* _N_
	Trials of each variant, in place of the matrix's.

*--duration* _TIME_
	Of each measurement, such as 30s, in place of the matrix's.

*--metric* _NAME_
	Judges every workload by this metric, in place of the matrix's.

*--seed* _N_
	Decides the order of trials. It is random by default.

*--quick*
	Applies the matrix's *quick* section.

*--set* _KEY_=_VALUE_
	Overrides a key of the matrix, as in postgres.work_mem=64MB. May be repeated.

*--only* _VARIANT_
	Leaves the other variants out. May be repeated.

*--dry-run*
	Checks all that needs no boot, and prints the variants, the schedule, and the
	memory, disk and time needed.

*--retries* _N_
	Further attempts at a trial that crashes, hangs or does not boot: 0 to 10, and
	1 by default.

*--if-busy* wait|refuse|share
	What to do while another campaign measures on this machine. The default is to
	wait.

*--shard* _K_/_N_
	Runs only this share of the rounds, for *merge* to join. Every shard needs the
	same *--seed*.

*--slurm*
	Submits the shards as a Slurm job array, with a job that merges them, and
	returns. labrun, the results folder and the cache must be at the same paths on
	every node.

*--shards* _N_
	The tasks of that array; by default, one for each two rounds.

*--sbatch* _OPTION_
	Is passed on to *sbatch*(1), as in --sbatch=--partition=bench. May be repeated.

## resume DIR

Runs the trials that an interrupted or killed campaign still lacks, and prints
its report. Refuses if its software or its machine has changed. For a Slurm
campaign, it submits the unfinished shards again.

*--host* _NAME_
	For a shard on a host, or a campaign on several: goes on with this host in
	place of those that it had. May be repeated.

*--retries* _N_, *--if-busy* wait|refuse|share
	As for *run*. They are not remembered.

## merge DIR...

Joins the shards of one campaign, and prints the report. The shards are not
changed.

*--out* _DIR_
	The new results folder. It is required.

## report DIR

Prints the report of a results folder, even while its campaign runs.

*--baseline* _VARIANT_
	Compares with this variant in place of the first.

*--metric* _NAME_
	Judges every workload by this metric, such as latency_p99_ms.

*--fail-if-slower*
	Exits with 4 or 5: see EXIT STATUS.

## compare NAME=PATH NAME=PATH...

Gives the same verdicts for numbers that you already have. The first name is the
baseline; repeat a name to join several paths. A path holds pgbench's output, or
a table with one run in each row; or it is a results folder, or _DIR_:_VARIANT_.

*--metric* _NAME_
	Judges this metric, or this column of a table. The default is tps, or
	latency_ms under a rate limit.

*--better* higher|lower
	Says which numbers are better, where no heading tells.

*--margin* _PERCENT_
	Smaller differences do not matter. The default is 2%.

*--fail-if-slower*
	Exits with 4 or 5: see EXIT STATUS.

## init [NAME|FILE]

Writes a commented matrix to start from, as lab/matrices/NAME.yaml under the
current folder or as _FILE_. The default name is *starter*.

## shell VARIANT

Boots one variant, starts PostgreSQL on the data of its first workload, and opens
a shell there, also where a proof fails. Commands can be piped in. Nothing is
measured or kept.

*--matrix*, *--local*, *--accel*, *--connect*, *--quick*, *--set*
	As for *run*.

## cmdline check FILE|NAME|-

Says what the kernel will make of a cmdline, and what is wrong with it.

*--memory* _SIZE_
	Counts only the 1 GB pages that fit in a VM of this size.

## image build NAME|FILE

Builds a guest image from a recipe, unless it is cached. A campaign builds those
that it needs by itself.

*--out* _DIR_
	Also copies the disk, kernel, initramfs and lock into this folder.

*--locked* _FILE_
	Installs exactly this lock's packages. Cached ones need no network.

*--kernel* _KERNEL_
	A package, a .deb file or a built tree, in place of the recipe's kernel.

*--rebuild*
	Builds it even if it is cached; with no lock, from the mirror's current
	packages.

*--bootable*
	Makes a whole disk that boots a server under BIOS or UEFI.

*--ssh-key* _FILE_
	Lets this public key log in as root to the copy of the bootable disk.

*--accel* auto|kvm|emulated
	How to run the VM that inspects the disk.

## image list

Lists the recipes that can be named, and the images in the cache.

## host add NAME USER@ADDRESS

Declares a machine that labrun may reboot: logs in, says what would work, and
writes lab/hosts/NAME.yaml. Changes nothing on the host.

*--ssh-options* _WORDS_
	More arguments for ssh, as one word.

## host check NAME

Says what would work on a declared host, and changes nothing.

## host restore NAME

Undoes what a killed campaign changed on a host, reboots it as it was, and
unlocks it.

*--force*
	Also where another user or controller holds the host.

## doctor

Says what this machine can and cannot do, with the fix for each lack.

## clean

Removes the VMs and files that killed campaigns left, and cache entries not used
for 30 days. Results stay, and so does what a running labrun uses.

*--all*
	Removes recently used cache entries too.

# A HOST TO REHEARSE ON

*labrun-rehearsal-host start* boots an emulated server with a BMC, reachable only
on 127.0.0.1, and declares it in lab/hosts/ under the current folder. *stop*
removes it. It needs the packages openipmi and socat, and with
REHEARSAL_FIRMWARE=uefi, ovmf.

# EXIT STATUS

*0*
	Done.

*1*
	A planned trial has no good attempt, *compare* rejected a run, *cmdline check*
	found a mistake, or a proof failed under *shell*. The result is still printed.

*2*
	Wrong usage or input.

*3*
	This machine or the host is not ready. The message gives the fix.

*4*
	Under *--fail-if-slower*, something is slower than the baseline.

*5*
	Under *--fail-if-slower*, a slowdown beyond the margin is not ruled out, or a
	verdict is withheld.

*130*, *143*
	Interrupted by SIGINT or SIGTERM, after cleaning up.

# ENVIRONMENT

*LABRUN_MIRROR*
	The URL of a Debian mirror to build images from, in place of the one in this
	machine's apt sources.

*LABRUN_MACHINE*
	The name that this machine has in results, in place of its host name.

*LABRUN_NODE_DIR*
	A folder on a Slurm node's own disk, for the live database, the data sets and
	the VMs' disks. By default, a job uses labrun-node-UID in SLURM_TMPDIR or in
	/var/tmp.

*http_proxy*, *https_proxy*, *no_proxy*
	Apply to the packages of an image, as apt's own proxy settings do.

*NO_COLOR*
	If it is not empty, labrun writes no escape sequence, and each step of its
	progress is a line of its own. TERM=dumb does the same.

*XDG_CONFIG_HOME*, *XDG_CACHE_HOME*, *XDG_STATE_HOME*
	Replace ~/.config, ~/.cache and ~/.local/state below.

A host file can name one more, which holds the password of its BMC.

# FILES

A name is looked up under the current folder, then under ~/.config/labrun/, then
among the shipped files in PREFIX/share/labrun/, where labrun is PREFIX/bin/labrun.

lab/matrices/NAME.yaml
	A matrix.

lab/hosts/NAME.yaml
	A host. The shipped host.yaml.example shows each key.

lab/scripts/NAME.sql, lab/patches/NAME.patch
	A pgbench script or a setup; a patch for PostgreSQL.

images/NAME.yaml
	The recipe of an image.

kernel-cmdlines/NAME.cmdline
	Kernel parameters.

labrun writes to these:

results/
	A folder for each campaign, with results.sqlite, report.html and every log.

~/.cache/labrun/
	Images, packages, builds and data sets.

~/.local/state/labrun/
	The records by which a killed campaign is undone.

/tmp/
	A private folder for a campaign's keys and sockets.

# EXAMPLES

See that the lab works, and then compare 4 kB, 2 MB and 1 GB pages:

```
labrun --matrix smoke
labrun --matrix default
```

Ask a question of your own:

```
labrun init mine
labrun --matrix mine --dry-run
labrun --matrix mine --out first
labrun report first --format md
```

# SEE ALSO

*labrun-matrix*(5), *pgbench*(1)

The whole manual starts at PREFIX/share/doc/labrun/README.md.
