/* What gets booted. A trial is the same sequence of these operations on every kind of target. */
#pragma once

#include "base/json_values.h"
#include "plan/plan.h"
#include "shell/shell.h"

typedef struct {
    const Variant *variant;  /* chooses the system and the machine's size */
    const char *cmdline;     /* the parameters under test; may be empty */
    const char *token;       /* goes on the cmdline as labrun.trial=TOKEN; see `boot` */
    const char *console_log; /* a file on the controller, written as the boot goes */
    /*
     * The boot before has not been stopped, though its server has. Its data is written out, kept,
     * and back at the site's datadir.
     */
    bool keeps_data;
} BootRequest;

/* The token of a boot in which nothing is measured. */
#define PREPARATION_TOKEN "preparation"

/* The software that a variant runs on. The target owns it. */
typedef struct System {
    const char *name;
    const char *id; /* a hash that changes whenever the software does */
    /* The part of that which must be equal on all the machines of a campaign. */
    const char *shared_id;
    const char *kernel_release;
    const char *filesystem;      /* under its data; NULL where labrun does not choose it */
    const char *lock;            /* the file that lists its packages */
    json_t *build;               /* how its PostgreSQL was compiled; NULL for one that was there */
    const struct System *client; /* whose pgbench it runs; NULL for its own */
    PgPaths paths;
    const GPtrArray *software; /* Pair: programs and libraries, with their hashes; may be NULL */
} System;

typedef struct {
    /* Does what is slow and needs no boot, such as building images. Called once, first. */
    bool (*prepare)(Target *target, const Plan *plan, GError **error);
    const System *(*system_of)(Target *target, const Variant *variant);
    /* Refuses a variant that the machine is too small for, now that its segment is known. */
    bool (*check_fits)(Target *target, const Variant *variant, GError **error);

    /*
     * Boots a fresh kernel and returns a root shell, which the target owns until `stop`. For
     * PREPARATION_TOKEN, a boot that is running already will do.
     */
    Shell *(*boot)(Target *target, const BootRequest *request, GError **error);
    /* Sets Pairs that only the outside knows of the boot that runs. May be NULL. */
    void (*describe_boot)(Target *target, GPtrArray *machine);
    /* Sets `error` to why the shell of this boot was lost. NULL where the outside cannot tell. */
    void (*explain_silence)(Target *target, GError **error);
    /* Ends the boot, also after a failed one or a signal. Harmless when nothing runs. */
    void (*stop)(Target *target);

    /*
     * Data sets, by key. `claim_data` needs no boot: it keeps the set from being cleaned away,
     * and reads it through to tell whether it exists undamaged. If not, `blank_data` gives empty
     * storage for the site's datadir and `keep_data` publishes what was loaded there. No server may
     * run during any of these.
     */
    bool (*claim_data)(Target *target, const char *key, bool *exists, GError **error);
    bool (*blank_data)(Target *target, const char *key, int64_t data_bytes, GError **error);
    bool (*keep_data)(Target *target, const char *key, GError **error);
    /* Puts a pristine copy at the site's datadir, in place of any that is there. */
    bool (*fresh_data)(Target *target, const char *key, GError **error);
    /*
     * Has the controller forget what it has cached of the data in place, and gives the bytes that
     * it still holds. NULL where the target's kernel reads the disk itself.
     */
    bool (*evict_data)(Target *target, int64_t *cached_bytes, GError **error);

    /* Returns a borrowed machine to the state in which it was found. NULL where none is. */
    bool (*restore)(Target *target, GError **error);
    /* Stops, gives back all that the target holds, and frees it. */
    void (*close)(Target *target);
} TargetOps;

struct Target {
    const TargetOps *ops;
    const char *kind;        /* "vm" or "host" */
    const char *machine;     /* a host's name; else the controller's */
    const char *machine_id;  /* tells a host from another of the same name; else NULL */
    const char *host_file;   /* NULL for other kinds */
    const char *libvirt_uri; /* of the daemon that runs its VMs; else NULL */
    int cpus;                /* those that pgbench may use; 0 where each variant has its own */
    const char *accelerator; /* "kvm", "emulated", or NULL for none */
    bool is_disposable; /* `stop` ends all that runs on it, so no server needs stopping first */
};

/* What results call the controller. Machines that share a campaign need different names. */
static inline const char *controller_name(void)
{
    const char *name = g_getenv("LABRUN_MACHINE");
    return name && *name ? name : g_get_host_name();
}

static inline void target_close(Target *target)
{
    target->ops->close(target);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_close)
