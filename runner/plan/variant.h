/*
 * A variant is one combination of a matrix's levels. It is resolved from what the user asked for
 * into what labrun applies to the target, and what the proof must then find there.
 */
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

/* The settings that labrun gives the kernel and the server. */
typedef struct {
    const Platform *platform;
    char *cmdline;           /* the variant's own parameters, with hugepages=auto filled in */
    GPtrArray *kernel_files; /* Pairs of a path under /proc/sys or /sys and its value */
    GPtrArray *postgres;     /* Pairs of server settings, always with huge_pages */
    int sysv_page_shift;     /* log2 of the huge page size for the preload library, or 0 */
    bool sysv_lock;
    SegmentPages segment_pages;
    Numa numa;
    char *server_cpus; /* a list such as 0-3; NULL unless the matrix pins the server */
    char *client_cpus;
    const GPtrArray *pooler; /* Pairs of pgbouncer's settings, as they were asked for; or NULL */
    int32_t layout; /* a number that a trial sets to choose the server's addresses; 0 for random */
    const char *stopwatch; /* the program on the target by which a trial times a start, or NULL */
    const GPtrArray *launcher; /* the words that an observer puts before the command, or NULL */
} Applied;

/* Tells whether the server needs the preload library. */
bool applied_preloads(const Applied *applied);
void digest_add_applied(Digest *digest, const Applied *applied);
void digest_add_vm(Digest *digest, const VmSettings *vm);

/* This value stands for the size of a pool that labrun does not set, or sets node by node. */
#define PAGES_UNKNOWN (-2)

/* The state that the proof must find on the target. */
typedef struct {
    const PageSizes *page_sizes;
    int64_t pages[POOL_COUNT];
    int64_t default_page_kb;
    const char *thp;         /* the THP mode, or NULL if the variant sets none */
    const char *shmem_thp;   /* the THP mode for shared memory, or NULL */
    GPtrArray *kernel_files; /* Pairs of the applied files and those that the cmdline sets */
    SegmentKind segment_kind;
    int64_t segment_page_kb;
    bool segment_is_in_pool; /* whether those pages come from a pool of huge pages */
    bool segment_on_thp;
    SegmentPages segment_pages; /* any but the default has all of the segment faulted in */
    bool segment_locked;
    Numa numa;
    int64_t bound_bytes; /* the part of the segment that the node of bind:N must hold, or 0 */
} Expected;

struct Variant {
    const TargetKind *target_kind;
    const Platform *platform;
    char *name;        /* the names of its levels, such as "1g/mmap" */
    GPtrArray *levels; /* the matrix's Node of one level for each factor */
    Node *source;      /* the merged settings, for the positions in error messages */
    Settings *asked;
    GPtrArray *workloads;  /* the matrix's Workloads as this variant runs them, in order */
    int packaged_version;  /* the major version of its server if that is Debian's own, or 0 */
    int64_t segment_bytes; /* the size of the whole shared segment, on base pages */
    bool segment_is_estimate;
    const PageSizes *page_sizes; /* those of its kernel */
    bool base_page_is_guess;
    Applied applied;
    Expected expected;
    GPtrArray *warnings; /* sentences about what is doubtful, but no reason to refuse */
    /* Pairs of its server's defaults, which preparation adds if the variants' servers differ. */
    GPtrArray *defaults;
};

/* Returns the name of the variant that these levels make. */
char *variant_name(const GPtrArray *levels);

/* Tells whether the levels leave both variants with the very same workloads. */
bool variants_share_workloads(const Variant *variant, const Variant *other);

/* Reads what the variant asks for, leaving out any value that the matrix has reported as a mistake.
 */
Variant *variant_new(const Matrix *matrix, const TargetKind *target_kind, const Platform *platform,
                     const GPtrArray *levels, GError **error);
/* Adds each mistake in the variant's cmdline, and returns true if there is none. */
bool variant_check_cmdline(const Variant *variant, Mistakes *mistakes);
/* Resolves the variant with an estimate of its segment's size. Refuses one that cannot work. */
bool variant_resolve(Variant *variant, GError **error);
/* Resolves the variant again, so that sizes such as 25% are shares of a machine's real memory. */
bool variant_set_memory(Variant *variant, int64_t bytes, GError **error);
/* Resolves the variant again, with the segment's size that its own server has reported. */
bool variant_set_segment(Variant *variant, int64_t bytes, GError **error);

/* Takes the size of base pages from a kernel's own file, or else guesses it from its name. */
void variant_expect_kernel(Variant *variant, const KernelChoice *kernel);
/*
 * Replaces a guess with which the variant would be refused, if another size does better, and then
 * returns a warning. The variant must be resolved afterwards. Of one that `is_flawed`, only the
 * cmdline is looked at.
 */
char *variant_revise_guess(Variant *variant, bool is_flawed);
/* Checks and resolves the variant again, with the sizes that its kernel really has. */
bool variant_set_page_sizes(Variant *variant, const PageSizes *sizes, GError **error);

void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* Returns the memory that the variant's pools and segment take. */
int64_t variant_memory_bytes(const Variant *variant);
