labrun(1)

# NAME

labrun - a reproducible test lab for PostgreSQL

# SYNOPSIS

*labrun* _COMMAND_ [_OPTIONS_]++
*labrun* *--matrix* _NAME_ [_OPTIONS_]++
*labrun* *--vary* _NAME_=_A_,_B_ [_OPTIONS_]++
*labrun* *--help* | *--version*++
*labrun-rehearsal-host* *start*|*stop* [_NAME_]

# DESCRIPTION

labrun tells you whether a change makes PostgreSQL faster or slower. The change
can be a server setting, a version, a patch, a kernel or a page size. labrun runs
pgbench on each configuration in turn: in fresh VMs, on a real server that it
reboots, or on this machine. It gives no number for a configuration that it has
not proven to take effect, and it gives every effect an interval.

A _matrix_ is the file that describes an experiment: see *labrun-matrix*(5). One
level of each of its factors makes a _variant_. A _trial_ is one variant's turn,
and a _round_ is one trial of every variant. A _campaign_ is all the rounds, and
leaves one results folder. A _host_ is a real server that labrun may reboot. A
_shard_ is a share of a campaign's rounds.

A command prints its result on standard output, and its progress and messages on
standard error. The VMs need no daemon and no root.

# OPTIONS

*--format* _FORMAT_
	Every command can print its result as *text* or *json*. A command that prints a
	campaign's report also has *md*, *html* and *csv*. *report* also has *folded*,
	which prints a profile's stacks for flame graph viewers.

*--help*, *-h*
	Lists the commands or, after a command, its options.

*--version*
	Prints the version. Give it in place of a command.

# COMMANDS

## run

Runs a campaign, and prints its report. The word *run* may be left out before an
option.

*--matrix* _NAME_|_FILE_|_DIR_
	The experiment to run, or a results folder to run again. With *--host* you may
	leave it out, and it is then *default*.

*--vary* _NAME_=_A_,_B_,...
	Makes a factor of these values of a server setting, or of *bindir*, *ref* or
	another setting of a level. You may repeat it. Quote a value that is empty or
	has a comma; the value *default* sets nothing. Without *--matrix*, the campaign
	runs a default workload until it has a verdict. A ref belongs to the repository
	of build.git, or else to the checkout that holds the current folder.

*--script* _NAME_|_FILE_
	The pgbench script of every workload. Repeat it for a mix.

*--query* _SQL_|_FILE_
	Makes every workload time this SQL, in place of a script.

*--setup* _FILE_
	The SQL or the dump that makes the data of every workload.

*--host* _NAME_
	Runs on this declared host in place of VMs. labrun reboots the host for every
	trial, and restores it afterwards. If you repeat the option, the hosts share
	the rounds.

*--local*
	Runs on this machine, with no boots. Settings that need a boot are refused.

*--accel* auto|kvm|emulated
	Chooses how the VMs run. By default they use KVM if a kernel really boots on it.
	Emulated timings do not carry over to hardware.

*--connect* _URI_
	Runs the VMs under this machine's libvirt daemon, such as qemu:///system.

*--out* _DIR_
	The results folder. The default is results/NAME-DATE-TIME.

*--rounds* _N_|auto
	The number of trials of each variant, in place of the matrix's. With auto, the
	campaign runs until every comparison has a verdict or the budget is spent.

*--budget* _TIME_
	The time that *--rounds* auto may take, in place of the matrix's. The default
	is 1h.

*--slice* off|auto|_TIME_
	Whether the variants of a round take turns in short slices, in place of the
	matrix's *slice*.

*--profile*
	Adds rounds that sample wait events, functions and I/O, to show where the time
	goes. No verdict rests on them. The functions need *perf* on the target.

*--profile-rounds* _N_
	The number of those rounds, in place of the matrix's *profile_rounds*. It
	implies *--profile*.

*--duration* _TIME_
	The length of each measurement, such as 30s, in place of the matrix's.

*--metric* _NAME_
	Judges every workload by this metric, in place of the matrix's.

*--seed* _N_
	Fixes the order of the trials, which is otherwise random.

*--quick*
	Applies the matrix's *quick* section.

*--set* _KEY_=_VALUE_
	Overrides a key of the matrix, as in postgres.work_mem=64MB. You may repeat it.

*--only* _VARIANT_
	Runs only the variants that you name. You may repeat it.

*--dry-run*
	Makes every check that needs no boot and no build. It then prints the variants,
	the workloads, the schedule, and the memory, disk and time that the campaign
	needs.

*--retries* _N_
	How often a trial is tried again if it crashes, hangs or does not boot. The
	range is 0 to 10, and the default is 1.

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
	The number of tasks in that array. The default is one for each two rounds.

*--sbatch* _OPTION_
	An option to pass on to *sbatch*(1), as in --sbatch=--partition=bench. You may
	repeat it.

## resume DIR

Runs the trials that an interrupted or killed campaign still lacks, and prints its
report. It refuses if the campaign's software or machine has changed. For a Slurm
campaign, it submits the unfinished shards again. For a bisection, it goes on with
the search.

*--host* _NAME_
	Continues with this host, in place of those that the campaign had. This works
	for a shard on a host, and for a campaign on several hosts. You may repeat it.

*--retries* _N_, *--if-busy* wait|refuse|share
	These work as for *run*. labrun does not remember their earlier values.

## extend DIR

Adds rounds to a finished campaign, and prints the report of all its rounds. The
campaign becomes sequential, so its intervals allow for your having looked at it.
It refuses a shard, and a campaign whose software or machine has changed. If it is
interrupted, *resume* finishes it. For a bisection whose ends have no verdict, it
adds the rounds to those, and goes on with the search.

*--rounds* _N_|auto
	The number of rounds to add. The default, auto, adds rounds until every
	comparison has a verdict, and so adds none if that is so already.

*--budget* _TIME_
	The time that the new rounds may take. For auto, the default is the matrix's
	*budget*. A number of rounds has no limit by default.

*--profile*
	Adds profiled rounds. Without *--rounds* or *--budget* it adds no others, and
	so leaves the verdicts and their design as they are.

*--profile-rounds* _N_
	The number of profiled rounds to add. The default is the number of *--rounds*,
	up to 12, or else 6. It implies *--profile*.

*--host* _NAME_, *--retries* _N_, *--if-busy* wait|refuse|share
	These work as for *resume*.

## merge DIR...

Joins the shards of one campaign, and prints the report. The shards are not
changed.

*--out* _DIR_
	The new results folder. It is required.

## report DIR

Prints the report of a results folder, even while its campaign or bisection runs.

*--baseline* _VARIANT_
	Compares the other variants with this one, in place of the first.

*--metric* _NAME_
	Judges every workload by this metric, such as latency_p99_ms.

*--fail-if-slower*
	Exits with 4 if something is slower than the baseline, and with 5 if a slowdown
	is not ruled out. See EXIT STATUS.

## compare NAME=PATH NAME=PATH...

Judges numbers that you already have. The first name is the baseline. Repeat a
name to join several paths.

A path is a file with pgbench's output, a table with one run in each row, or a
results folder. _DIR_:_VARIANT_ picks one variant of a results folder.

*--metric* _NAME_
	Judges this metric, or this column of a table. The default is tps, or
	latency_ms under a rate limit.

*--better* higher|lower
	Says which numbers are better, where no heading tells.

*--margin* _PERCENT_
	The smallest difference that matters. The default is 2%.

*--fail-if-slower*
	Exits with 4 if something is slower than the baseline, and with 5 if a slowdown
	is not ruled out. See EXIT STATUS.

## bisect

Finds the commit that changed a workload's speed, or the entry of a list. It first
proves that the ends differ, measures each candidate beside both of them, and
confirms the culprit against its parent. It skips what does not build or start, and
only reads the repository. Ends that do not differ are a result, with exit status 0.

*--matrix* _NAME_|_FILE_|_DIR_
	What to measure. The matrix needs no factors. Without it, the default workload
	runs.

*--good* _REF_, *--bad* _REF_
	A commit from before the change, and one from after it.

*--git* _DIR_|_URL_
	Their repository. The default is the current folder.

*--kernel*
	The repository is that of Linux, and not of PostgreSQL.

*--kernel-config* _FILE_
	The kernels' configuration. The default is the repository's .config, or else
	defconfig with kvm_guest.config.

*--list* _NAME_=_A_,_B_,...
	Searches these values of *bindir*, *kernel* or *image*, in place of commits. The
	first is good, and the last is bad.

*--only* _VARIANT_
	The variant to follow, if the matrix has several.

*--workload* _NAME_
	The workload to follow. The default is the one that lost most.

*--rounds* _N_|auto, *--budget* _TIME_
	The rounds of each step, and the time for which each step may measure. The
	default is auto, whatever the matrix says.

*--dry-run*
	Checks the matrix and the ends, and counts the steps. It builds nothing.

*--local*, *--host* _NAME_, *--accel* _MODE_, *--connect* _URI_, *--out* _DIR_
	These work as for *run*.

*--quick*, *--set* _KEY_=_VALUE_, *--script* _FILE_, *--query* _SQL_, *--setup* _FILE_
	These work as for *run*.

*--duration* _TIME_, *--metric* _NAME_, *--slice* _TIME_, *--seed* _N_
	These work as for *run*.

*--retries* _N_, *--if-busy* wait|refuse|share
	These work as for *run*.

## history DIR...

Lines up campaigns of one experiment in time, and finds where the level changed.
A change comes with the *bisect* command that would find it. A change of machine,
image or workload is marked as such, and is blamed on no commit.

*--metric* _NAME_
	Follows this metric in every workload.

## init [NAME|FILE]

Writes a commented matrix to start from, as lab/matrices/NAME.yaml under the
current folder or as _FILE_. The default name is *starter*.

## shell VARIANT

Boots one variant, starts PostgreSQL on the data of its first workload, and opens
a shell there. It does so even if the variant fails its proof. You can pipe
commands in. Nothing is measured or kept.

*--matrix*, *--local*, *--accel*, *--connect*, *--quick*, *--set*
	These work as for *run*.

## cmdline check FILE|NAME|-

Says what the kernel will make of a cmdline, which is a file of boot parameters,
and what is wrong with it.

*--arch* amd64|arm64
	Judges the cmdline for this architecture. The default is this machine's.

*--base-page* 4kB|16kB|64kB
	Names the size of an arm64 kernel's base pages, which decides its sizes of huge
	pages. By default, labrun takes the size with the fewest mistakes.

*--memory* _SIZE_
	Counts only the pages of 1 GB and 16 GB that fit in a VM of this size.

## image build NAME|FILE

Builds the disk that a VM boots from a recipe, unless that image is cached. A
campaign builds the images that it needs by itself.

*--out* _DIR_
	Also copies the disk, kernel, initramfs and lock into this folder.

*--locked* _FILE_
	Installs exactly the packages that this lock file records. Cached packages need
	no network.

*--kernel* _KERNEL_
	A package, a .deb file or a built tree, in place of the recipe's kernel.

*--rebuild*
	Builds the image even if it is cached. Without a lock, it takes the mirror's
	current packages.

*--arch* _amd64|arm64_
	The architecture, for a recipe that names none. The default is this
	machine's. An image for the other one is installed in an emulated VM.

*--for-host*
	Also builds the image that a host boots for a trial.

*--bootable*
	Makes a whole disk that boots a server under BIOS or UEFI.

*--ssh-key* _FILE_
	Lets this public key log in as root. It changes only the copy of the bootable
	disk that *--out* makes.

*--accel* auto|kvm|emulated
	How to run the VM that inspects the disk.

## image list

Lists the recipes that can be named, and the images in the cache.

## host add NAME USER@ADDRESS

Declares a machine that labrun may reboot. It logs in, says what would work, and
writes lab/hosts/NAME.yaml. It changes nothing on the host.

*--ssh-options* _WORDS_
	More arguments for ssh, as one word.

## host check NAME

Says what would work on a declared host, and changes nothing.

## host restore NAME

Undoes what a killed campaign changed on a host, reboots it as it was, and
unlocks it.

*--force*
	Restores the host even if another user or controller holds it.

## doctor

Says what this machine lacks, and how to fix each lack.

## clean

Removes the VMs and files that killed campaigns left, and cache entries not used
for 30 days. It also removes such images and data sets from the hosts that
campaigns have used. Results stay, and so does what a running labrun uses.

*--all*
	Removes recently used cache entries too.

*--host* _NAME_
	Cleans only this declared host, and not this machine's cache. You may repeat
	it.

# A HOST TO REHEARSE ON

*labrun-rehearsal-host start* boots an emulated server with a BMC, which is
reachable only on 127.0.0.1. It declares that host in lab/hosts/ under the current
folder. The command *stop* removes it. The script needs the packages openipmi,
socat, cpio and zstd. With REHEARSAL_FIRMWARE=uefi it also needs ovmf. Two such
hosts that name each other in REHEARSAL_PEER share a network, so that one can be a
client_host.

With REHEARSAL_POSTGRES=no, the host has no PostgreSQL. REHEARSAL_DISKS gives it up
to four empty NVMe disks. REHEARSAL_KIND=secure gives
it Secure Boot. REHEARSAL_KIND=lvm gives it systemd-boot, a root on LVM, and a VLAN
behind a jump host. Those two kinds need ovmf, guestfish and mtools.
REHEARSAL_ARCH=arm64 makes an arm64 host, which needs qemu-system-arm and
qemu-efi-aarch64.

# EXIT STATUS

*0*
	The command succeeded.

*1*
	A planned trial has no good attempt, *compare* rejected a run, *cmdline check*
	found a mistake, or a proof failed under *shell*. So too if a bisection is
	unfinished, or cannot compare its ends. The result is still printed.

*2*
	The usage or the input is wrong.

*3*
	This machine or the host is not ready. The message gives the fix.

*4*
	Under *--fail-if-slower*, something is slower than the baseline.

*5*
	Under *--fail-if-slower*, a slowdown beyond the margin is not ruled out, or a
	verdict is withheld.

*130*, *143*
	The command was interrupted by SIGINT or SIGTERM, and has cleaned up.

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
	These apply when labrun fetches the packages of an image, as apt's own proxy
	settings do.

*SUPERMIN_KERNEL*
	The kernel that libguestfs boots. Unless it is set, labrun chooses the newest one
	that this user can read.

*SBATCH_MEM_PER_NODE*, *SBATCH_MEM_PER_CPU*, *SBATCH_MEM_PER_GPU*
	If one of these is set, a Slurm task does not ask for all of its node's memory.

*NO_COLOR*
	If it is not empty, labrun writes no escape sequence, and each step of its
	progress is a line of its own. TERM=dumb does the same.

*XDG_CONFIG_HOME*, *XDG_CACHE_HOME*, *XDG_STATE_HOME*
	These replace ~/.config, ~/.cache and ~/.local/state below.

A host file can name one more variable, which holds the password of the host's
management controller (BMC).

# FILES

labrun looks for a name under the current folder, then under ~/.config/labrun/,
and then among its own files in PREFIX/share/labrun/. PREFIX is where you
installed labrun. The names stand for these files:

lab/matrices/NAME.yaml
	A matrix.

lab/hosts/NAME.yaml
	A host. The shipped host.yaml.example shows each key.

lab/scripts/NAME.sql, lab/patches/NAME.patch, lab/confs/NAME.conf
	The first is a pgbench script or a setup. The second is a patch for PostgreSQL.

images/NAME.yaml
	The recipe of an image.

kernel-cmdlines/NAME.cmdline
	Kernel parameters.

labrun writes to these folders:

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
