/*
 * A target is the machine on which trials run. A trial is the same sequence of TargetOps on every
 * kind of target. The kind's table (plan/target_kind.h) opens the target.
 */
#pragma once

#include "base/json_values.h"
#include "plan/plan.h"
#include "shell/shell.h"

/*
 * An instance is a target's place for one server: a VM, or a data directory and a socket. Slices
 * keep several alive at once. Instances are numbered, and all other work uses only the first.
 */
typedef unsigned Instance;
#define FIRST_INSTANCE 0U

typedef struct {
    const Variant *variant;  /* the variant that chooses the system and the machine's size */
    const char *cmdline;     /* the kernel parameters under test, which may be empty */
    const char *token;       /* the value of labrun.trial=TOKEN on the cmdline */
    const char *console_log; /* the file on the controller that receives the console */
    /*
     * Whether the new boot gets the data of the boot before at the system's datadir. That earlier
     * boot must still be running, with its server stopped.
     */
    bool keeps_data;
    /* The data set that `fresh_data` is asked for next, or NULL. The boot may begin that work. */
    const char *next_data;
    /* Whether another instance has just booted the kernel that this one is to run on. */
    bool shares_boot;
    bool needs_perf; /* whether the trial is profiled; the plan then `needs_perf` too */
    Instance instance;
} BootRequest;

/* The Debian package that a target gets, where labrun can give it one, if the plan `needs_perf`. */
#define PERF_PACKAGE "linux-perf"

/* This token marks a boot in which nothing is measured. */
#define PREPARATION_TOKEN "preparation"

static inline BootRequest preparation_request(const Variant *variant, const char *console_log)
{
    return (BootRequest){
        .variant = variant, .cmdline = "", .token = PREPARATION_TOKEN, .console_log = console_log};
}

/* A System is the software that a variant runs on. The target owns it. */
typedef struct System {
    const char *name;
    const char *id; /* a hash that changes whenever the software does */
    /* A hash of the part of the software that must be equal on all machines of a campaign. */
    const char *shared_id;
    /* Like `id`, but equal for systems that differ only in their kernel; or NULL if unknown. */
    const char *userland_id;
    const char *kernel_release;
    const char *kernel_file; /* the kernel on the controller, or NULL for the machine's own */
    /* The hash that `describe_boot` must find for the root's disk, or NULL if it reads none. */
    const char *image_sha256;
    const char *perf_image_sha256; /* the same for a boot that `needs_perf` */
    const char *filesystem;        /* the data's filesystem, or NULL if labrun does not choose it */
    const char *lock;              /* the file that lists its packages */
    json_t *build;                 /* how labrun compiled its PostgreSQL, or NULL */
    const struct System *client;   /* the system whose pgbench it runs, or NULL for its own */
    /* Where its clients run, such as "on the host big"; NULL if that is beside the server. */
    const char *client_place;
    PgPaths paths;
    const GPtrArray *software; /* Pairs of programs or libraries and their hashes, or NULL */
} System;

/* A machine of its own for the clients of one boot. */
typedef struct {
    Shell *shell;
    PgPaths paths;              /* its programs, its CPUs, and a rundir that only root may enter */
    const char *address;        /* its address, as the server sees it */
    const char *server_address; /* the address at which it reaches the server's machine */
    bool is_behind_firewall;    /* whether other machines share the network, and are kept out */
} ClientMachine;

/* Every operation is required, unless its comment says that it may be NULL. */
typedef struct {
    /* Does the slow work that needs no boot, such as building images. It is called once, first. */
    bool (*prepare)(Target *target, const Plan *plan, GError **error);
    /* Returns the software that `prepare` has made ready for a variant. */
    const System *(*system_of)(Target *target, const Variant *variant);
    /* Refuses a variant that the machine is too small for, now that its segment is known. */
    bool (*check_fits)(Target *target, const Variant *variant, GError **error);

    /*
     * Changes a copy of the variant's paths to those of an instance. The target owns the new
     * strings. It may be NULL, where each instance is a machine of its own.
     */
    void (*place)(Target *target, const Variant *variant, Instance instance, PgPaths *paths);
    /*
     * Boots a fresh kernel and returns a root shell, which the target owns until `stop`. For
     * PREPARATION_TOKEN, a boot that is running already will do.
     */
    Shell *(*boot)(Target *target, const BootRequest *request, GError **error);
    /*
     * After `boot`, gets a machine ready for the clients of a system that has a `client_place`. No
     * other can reach the server's address. The target owns it until `stop`. It may be NULL, for
     * a target that has no such systems.
     */
    const ClientMachine *(*open_client)(Target *target, Instance instance, const char *console_log,
                                        GError **error);
    /* Adds Pairs of facts about this boot that only the controller can see. It may be NULL. */
    void (*describe_boot)(Target *target, Instance instance, GPtrArray *machine);
    /* Sets `error` to the reason why this boot's shell was lost. It may be NULL. */
    void (*explain_silence)(Target *target, Instance instance, GError **error);
    /* Ends the boot, also after a failed one or a signal. It is harmless if nothing runs. */
    void (*stop)(Target *target, Instance instance);
    /* Stops or continues a machine with its clock. It is NULL where instances share a kernel. */
    bool (*set_paused)(Target *target, Instance instance, bool paused, GError **error);

    /*
     * These operations name a data set by its key. `claim_data` needs no boot: it keeps the set
     * from being cleaned away, and reads it through to tell whether it exists undamaged. If the set
     * does not, `blank_data` gives empty storage for the system's datadir and `keep_data` publishes
     * what was loaded there. No server may run during any of these.
     */
    bool (*claim_data)(Target *target, const char *key, bool *exists, GError **error);
    bool (*blank_data)(Target *target, const char *key, int64_t data_bytes, GError **error);
    bool (*keep_data)(Target *target, const char *key, GError **error);
    /* Puts a pristine copy at the instance's datadir, in place of any that is there. */
    bool (*fresh_data)(Target *target, Instance instance, const char *key, GError **error);
    /*
     * Evicts the current data from the controller's page cache, and reports the bytes that remain
     * there. It may be NULL, for a target whose kernel reads the disk itself.
     */
    bool (*evict_data)(Target *target, Instance instance, int64_t *cached_bytes, GError **error);

    /* Returns a borrowed machine to the state in which it was found. It may be NULL. */
    bool (*restore)(Target *target, GError **error);
    /* Stops and restores the target, and frees it. */
    void (*close)(Target *target);
} TargetOps;

struct Target {
    const TargetOps *ops;
    const char *kind;        /* the name of its TargetKind, which results store */
    const char *machine;     /* the name of the host, or else of the controller */
    const char *machine_id;  /* an id that tells apart hosts of the same name, or NULL */
    const char *host_file;   /* the file that declares the host, or NULL */
    const char *libvirt_uri; /* the URI of the daemon that runs its VMs, or NULL */
    int cpus;                /* the number of CPUs for the client, or 0 if `vm.cpus` sets it */
    int64_t memory_bytes;    /* the memory for its instances, or 0 if that is the controller's */
    const char *accelerator; /* "kvm", "emulated", or NULL for none */
    /* Whether `stop` discards the machine and its disks, so that no server needs stopping. */
    bool is_disposable;
};

/* Returns the controller's name in results. Machines that share a campaign need different names. */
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
