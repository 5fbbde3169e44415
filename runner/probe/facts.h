/* The state of a target's kernel at one moment, read in one command. Judging it is elsewhere. */
#pragma once

#include "shell/shell.h"

typedef struct {
    GPtrArray *files; /* Pair: a path and its contents */
} Facts;

#define FACT_CMDLINE "/proc/cmdline"
#define FACT_BOOT_ID "/proc/sys/kernel/random/boot_id"
#define FACT_RELEASE "/proc/sys/kernel/osrelease"
#define FACT_MEMINFO "/proc/meminfo"
#define FACT_SYSV_SEGMENTS "/proc/sysvipc/shm"
#define THP_FOLDER "/sys/kernel/mm/transparent_hugepage/"
#define FACT_THP THP_FOLDER "enabled"
#define FACT_SHMEM_THP THP_FOLDER "shmem_enabled"
#define FACT_COMPLAINTS "complaints" /* of the kernel about its cmdline; read before any server */
#define FACT_SMAPS "smaps"           /* the postmaster's shared mappings */
#define FACT_POSTMASTER "postmaster" /* the CPUs and nodes that it may use, and its numa_maps */
#define FACT_FILESYSTEM "filesystem" /* the type of the one that holds the server's data */
#define FACT_PROCESSORS "processors" /* lines of /proc/cpuinfo; read before any server */
/* A line for each of the postmaster's mappings: its range, and its file's blocks. Needs root. */
#define FACT_MAPPED_FILES "mapped files"
#define CPU_FOLDER "/sys/devices/system/cpu/"
#define NODE_FOLDER "/sys/devices/system/node/"

/* Writes each Pair's value to its path. Only facts_read shows whether that had any effect. */
bool kernel_files_write(Shell *shell, const GPtrArray *kernel_files, GError **error);

/* Also reads the paths of `kernel_files`, and the mappings of the server in `datadir`, if any. */
Facts *facts_read(Shell *shell, const char *datadir, const GPtrArray *kernel_files, GError **error);
/* The same in two halves, between which the server can be asked other things. */
Process *facts_ask(Shell *shell, const char *datadir, const GPtrArray *kernel_files,
                   GError **error);
Facts *facts_await(Shell *shell, Process *asked, GError **error);
Facts *facts_parse(const char *output);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* NULL for a file that could not be read. */
const char *facts_text(const Facts *facts, const char *path);
/* The number of huge pages in that file; 0 where it holds none that can be. */
int64_t facts_pages(const Facts *facts, const char *path);
/* A field of /proc/meminfo, such as "Shmem:"; 0 where there is none. */
int64_t facts_memory_bytes(const Facts *facts, const char *field);
/* The text on one line; of "always [never]", the choice in brackets. */
char *facts_value(const Facts *facts, const char *path);
