/* The keys that may stand at the top of a matrix or in a level: what a variant asks for. */
#pragma once

#include "config/build_settings.h"
#include "config/kernel_choice.h"
#include "kernel/cmdline.h"
#include "kernel/cpu_list.h"
#include "kernel/numa.h"

/* The key `vm.client`: a second VM, in which the clients run. */
typedef struct {
    int cpus; /* 0 if there is no such VM */
    int64_t memory_bytes;
} ClientVmSettings;

/* The key `vm`: the virtual machine, and the controller's resources behind it. */
typedef struct {
    int64_t memory_bytes;
    int cpus;
    int numa_nodes;
    bool pin;
    cpu_set_t pin_cpus;     /* the controller's CPUs to pin to; empty to let labrun choose */
    int64_t backing_kb;     /* the controller's page size behind the memory; 0 for its default */
    const char *filesystem; /* the filesystem of the data disk */
    const char *disk_cache; /* the cache mode of the data disk, as QEMU names it */
    ClientVmSettings client;
} VmSettings;

/* Returns the memory of each NUMA node, rounded down to whole megabytes. */
int64_t vm_node_bytes(const VmSettings *vm);

/* The key `segment_pages`: the pages of a segment that lies outside the pools of huge pages. */
typedef enum {
    SEGMENT_PAGES_DEFAULT, /* whatever the kernel's shmem_enabled gives, as the pages are touched */
    SEGMENT_PAGES_BASE,    /* base pages, all faulted in as the server starts */
    SEGMENT_PAGES_THP,     /* transparent huge pages, all faulted in as the server starts */
} SegmentPages;

const char *segment_pages_name(SegmentPages pages);

/* The keys `pin`, `server_cpus` and `client_cpus`, which apply under --local. */
typedef struct {
    bool chooses;     /* whether labrun chooses CPUs for a side whose own list is empty */
    cpu_set_t among;  /* the CPUs from which it chooses; empty for all that it may use */
    cpu_set_t server; /* empty if the matrix names none */
    cpu_set_t client;
} PinSettings;

typedef struct {
    Cmdline *cmdline;    /* `cmdline`, then `append` */
    int hugepages;       /* what hugepages=auto stands for; -1 to compute it */
    GPtrArray *sysctl;   /* Pair: a path under /proc/sys, and its value */
    GPtrArray *sysfs;    /* Pair: a path under /sys, and its value */
    GPtrArray *postgres; /* Pair: a name in lower case, and a value as the server spells it */
    GPtrArray *shares;   /* Pair: the settings given as a share of memory, as written */
    GPtrArray *initdb;   /* initdb's arguments */
    GPtrArray *pooler;   /* Pair: the settings of pgbouncer; NULL if the variant has no pooler */
    bool sysv_hugetlb;
    bool sysv_lock;
    SegmentPages segment_pages;
    int64_t segment_page_kb; /* the size by which `segment_pages` names the base pages, or 0 */
    Numa numa;
    PinSettings pin;
    char *recipe;        /* the path of the image's recipe; NULL for the default one */
    KernelChoice kernel; /* a kernel in place of the recipe's, unless it is unset */
    char *bindir;        /* NULL for the image's own PostgreSQL */
    VmSettings vm;
    BuildSettings *build; /* NULL unless PostgreSQL is compiled */
} Settings;

/* Reads the settings among `fields`, and leaves any error there. Never returns NULL. */
Settings *settings_read(Fields *fields);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Sets each server setting that was given as, say, 25% to that share of `memory_bytes`. */
void settings_resolve_shares(Settings *settings, int64_t memory_bytes);

/* Respells the names in a settings map, so that one setting always has one key when merged. */
bool settings_normalize_names(Node *map, GError **error);

/* Reads a server setting as bytes. A bare number counts units of `unit_bytes`. */
bool parse_postgres_size(const char *text, int64_t unit_bytes, int64_t *bytes);
