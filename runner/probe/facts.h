/*
 * Facts are the state of a target's kernel at one moment, read in one command. The proofs that
 * judge them are pure functions in the other files of this folder.
 */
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
#define CPU_FOLDER "/sys/devices/system/cpu/"
#define NODE_FOLDER "/sys/devices/system/node/"

/* These facts are read only before any server runs. */
#define FACT_COMPLAINTS "complaints" /* the kernel's complaints about its cmdline */
#define FACT_PREEMPTION "preemption" /* the mode in force, as preempt= names it; or empty */
#define FACT_PROCESSORS "processors" /* lines of /proc/cpuinfo */
#define FACT_BASE_PAGE "base page"   /* the page size of an ordinary mapping, as smaps gives it */

/* These facts are read only while a server runs. */
#define FACT_SMAPS "smaps"           /* the postmaster's shared mappings */
#define FACT_POSTMASTER "postmaster" /* the postmaster's allowed CPUs and nodes, and numa_maps */
#define FACT_FILESYSTEM "filesystem" /* the type of the filesystem under the server's data */
#define FACT_MAPPED_FILES "mapped files" /* each mapping's range and blocks; for root only */

/* Writes each Pair's value to its path. Only facts_read shows whether that had any effect. */
bool kernel_files_write(Shell *shell, const GPtrArray *kernel_files, GError **error);

/* Reads the facts and the paths in `kernel_files`. `datadir` is a running server's, or NULL. */
Facts *facts_read(Shell *shell, const char *datadir, const GPtrArray *kernel_files, GError **error);
/* These two functions are the halves of facts_read, between which the server can be queried. */
Process *facts_ask(Shell *shell, const char *datadir, const GPtrArray *kernel_files,
                   GError **error);
Facts *facts_await(Shell *shell, Process *asked, GError **error);
/* These two read the SHA-256 of the program that the server in `datadir` is running. */
Process *facts_ask_server_sha256(Shell *shell, const char *datadir, GError **error);
char *facts_await_server_sha256(Shell *shell, Process *asked, GError **error);

/* Parses text in which each fact has a heading "==> NAME <==". */
Facts *facts_parse(const char *output);
void facts_free(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_free)

/* Returns a file's contents, or NULL if the file could not be read. */
const char *facts_text(const Facts *facts, const char *path);
/* Returns a file's contents on one line. Of a list such as "always [never]", it is the choice. */
char *facts_value(const Facts *facts, const char *path);
/* Returns the count of huge pages in a file, or 0 if the file holds no valid count. */
int64_t facts_pages(const Facts *facts, const char *path);
/* Returns a field of /proc/meminfo, such as "Shmem:", or 0 if there is none. */
int64_t facts_memory_bytes(const Facts *facts, const char *field);
/* Returns the size of the kernel's base pages, or 0 if the facts lack it. */
int64_t facts_base_page_bytes(const Facts *facts);
/* Returns the size that follows `field` in text laid out like meminfo, or 0 if there is none. */
int64_t meminfo_field_bytes(const char *text, const char *field);
