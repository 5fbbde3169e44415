/* A variant: what was asked, what is applied to get it, and what must then be seen. */
#pragma once

#include "base/digest.h"
#include "config/matrix.h"
#include "kernel/cmdline_effect.h"
#include "plan/target_kind.h"

typedef enum {
    SEGMENT_MMAP,
    SEGMENT_SYSV,
} SegmentKind;

const char *segment_kind_name(SegmentKind kind);

typedef struct {
    char *cmdline;           /* the variant's own parameters, with hugepages=auto filled in */
    GPtrArray *kernel_files; /* Pair: a path under /proc/sys or /sys, and its value */
    GPtrArray *postgres;     /* Pair; always has huge_pages */
    int sysv_page_shift;     /* for the preload library: log2 of the huge page size, or 0 */
    bool sysv_lock;
    Numa numa;
} Applied;

void digest_add_applied(Digest *digest, const Applied *applied);
void digest_add_vm(Digest *digest, const VmSettings *vm);

/* In place of a pool's size: set node by node, where reading each value back is the proof. */
#define PAGES_UNKNOWN (-2)

typedef struct {
    int64_t pages[POOL_COUNT];
    int64_t default_page_kb;
    const char *thp;         /* NULL where the variant does not say */
    const char *shmem_thp;   /* likewise */
    GPtrArray *kernel_files; /* Pair: those applied, and those that the cmdline sets */
    SegmentKind segment_kind;
    int64_t segment_page_kb;
    bool segment_on_thp;
    bool segment_locked;
    Numa numa;
    int64_t bound_bytes; /* what the node of bind:N must hold in the segment's pages; else 0 */
} Expected;

struct Variant {
    const TargetKind *target_kind;
    char *name;        /* "1g/mmap" */
    GPtrArray *levels; /* a node of the matrix for each factor; its key is the level's name */
    Node *source;      /* the merged settings, for the positions in error messages */
    Settings *asked;
    int packaged_version;  /* the major version of its server, if that is Debian's own; else 0 */
    int64_t segment_bytes; /* the whole shared segment, on 4 kB pages */
    bool segment_is_estimate;
    bool on_running_kernel; /* superseded by target_kind->boots */
    Applied applied;
    Expected expected;
    GPtrArray *warnings; /* strings: what is doubtful, but no reason to refuse */
    /* Pair: its server's defaults, where the variants' servers differ. Preparation fills it. */
    GPtrArray *defaults;
};

/* The name of the variant that these levels make. */
char *variant_name(const GPtrArray *levels);

/* Reads what the variant asks, less any value that the matrix has reported as a mistake. */
Variant *variant_new(const Matrix *matrix, const TargetKind *target_kind, const GPtrArray *levels,
                     GError **error);
/* Adds each mistake of its cmdline, and is true if there is none. */
bool variant_check_cmdline(const Variant *variant, Mistakes *mistakes);
/* Resolves it with an estimate of its segment. Refuses one that cannot work. */
bool variant_resolve(Variant *variant, GError **error);
/* Resolves it again for a target that is no VM, so that sizes such as 25% are of its memory. */
bool variant_set_memory(Variant *variant, int64_t bytes, GError **error);
/* Resolves it again, with the size that its own server gave. */
bool variant_set_segment(Variant *variant, int64_t bytes, GError **error);
void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* The memory that its pools and its segment take. */
int64_t variant_memory_bytes(const Variant *variant);
/* How many 1 GB pages a VM with this much memory can reserve. */
int64_t vm_gigabyte_pages(int64_t memory_bytes);
