/*
 * A kind of target, such as VMs, hosts or this machine: all that labrun must know of it before a
 * Target (target/target.h) is open, and after the campaign has ended.
 *
 * Each kind fills in one TargetKind in its own folder under target/, and target/kinds.c lists them.
 * All other code asks this table for the property that matters, and never which kind it has.
 */
#pragma once

#include "accel/accel.h"
#include "base/workspace.h"
#include "config/host_file.h"
#include "config/settings.h"

typedef struct Plan Plan;
typedef struct Variant Variant;
typedef struct Target Target;
typedef struct TargetKind TargetKind;

/* The target that the user asked for. */
typedef struct {
    const TargetKind *kind;
    const HostSettings *host; /* the host to drive, for a kind that `takes_hosts`; else NULL */
    const char *libvirt_uri;  /* the argument of --connect, or NULL */
    /* The accelerator that was asked for. `open` replaces it with the one that the target has. */
    Accel accel;
    bool is_submitted; /* whether a batch system will run the campaign on other machines */
} TargetRequest;

/* Rough figures from which labrun estimates how long a campaign takes. */
typedef struct {
    double trial_seconds;         /* the time to boot, start the server, prove it and stop it */
    double gigabyte_page_seconds; /* the time that each 1 GB page adds to a boot */
    double restart_seconds;       /* the time to restart the server */
    double measurement_seconds;   /* the time for the checks around one measurement */
    double read_tps;
    double write_tps;
} TimeEstimates;

/* The keys of a matrix that a kind cannot apply. A factor may vary none of them. */
typedef struct {
    /* Keys that are dropped from the top of a matrix with a warning. NULL ends each list. */
    const char *const *ignored;
    const char *const *refused; /* keys that are refused at the top of a matrix too */
    const char *machine;        /* the subject of "... is measured as it is" */
    const char *reason;         /* the clause that follows "the factor f varies `key`, " */
    const char *alternative;    /* the hint that says what a factor can vary instead */
} InapplicableKeys;

#define MOST_INSTANCES 32

/* How a kind keeps all the variants of a round alive at once, for slices. */
typedef struct {
    int default_ms;             /* the length of a slice under `slice: auto` */
    unsigned most_instances;    /* the most variants that can be alive, up to MOST_INSTANCES */
    unsigned most_with_poolers; /* a lower limit where a variant has a pooler, or 0 */
    bool shares_kernel;         /* whether they all run on one kernel, and so on one boot */
} SliceSupport;

/* The words with which reports describe a campaign that ran on a kind of target. */
typedef struct {
    const char *json_name;            /* `target` in JSON, or NULL for the kind's name */
    const char *description;          /* a noun phrase, such as "a host" */
    const char *emulated_description; /* the phrase for an emulated target; NULL for the same */
    bool says_virtual;                /* whether the description says that the target is a VM */
    const char *emulated_subject;     /* the words before "emulated", such as "The host was" */
    const char *caveat;               /* a warning for every report, or NULL */
    const char *rerun_options;        /* the options that select the kind, each after a space */
    bool systems_differ;              /* whether each machine of a campaign runs its own system */
} TargetWords;

struct TargetKind {
    const char *name; /* the name that results store; it must never change */
    TargetWords words;

    /* The command line. */
    const char *option; /* the option that selects the kind, without dashes; NULL for the default */
    const char *option_help;
    bool takes_hosts; /* whether the option names a host file, and may be repeated */
    /* The kind that shares this one's option, and serves a host with `system: image`; or NULL. */
    const TargetKind *with_image;
    bool starts_vms; /* whether labrun starts QEMU itself, so that --accel and --connect apply */

    /* Properties. */
    bool boots;              /* whether each trial boots a kernel with the variant's settings */
    bool runs_on_controller; /* whether trials use the controller's memory, CPUs and disk */
    bool runs_image;         /* whether the system and its default server come from an image */
    bool has_chosen_memory;  /* whether the matrix sets the memory, alike on every machine */
    bool overlays_data;      /* whether a copy of a data set takes room only as it is written to */

    SliceSupport slicing;

    /* Planning. An operation may be NULL unless its comment says that it is required. */
    InapplicableKeys inapplicable;
    /* Adjusts the matrix for this kind, before any variant is made of it. */
    void (*adapt_plan)(Plan *plan);
    /* Returns the memory of which a size such as 25% is a share. The default is `vm.memory`. */
    int64_t (*memory_bytes)(void);
    /* Sets what a variant must expect of the running kernel. Required unless the kind `boots`. */
    void (*observe_kernel)(Variant *variant);
    /* Refuses a resolved variant that cannot work on any machine of this kind. */
    bool (*check_variant)(const Variant *variant, GError **error);
    /*
     * Adds the mistakes that can be found without reaching the target. The plan may have mistakes
     * already: see plan_new.
     */
    void (*precheck)(const TargetRequest *request, const Plan *plan, Mistakes *mistakes);

    /* Estimates. */
    TimeEstimates pace;
    TimeEstimates emulated_pace; /* all zeros where the accelerator makes no difference */
    const char *memory_user;     /* the noun for what takes memory during a trial, such as "VM" */
    const char *memory_key;      /* the key of the matrix that lowers that memory */
    /* Warns where the controller can run the plan, but not well. */
    void (*warn_of_capacity)(const Plan *plan);

    /* Running. */
    /* Refuses options that are not valid for this kind, before the matrix is read. */
    bool (*check_request)(const TargetRequest *request, GError **error);
    /* Required. Refuses a machine that is not fit for the plan, and changes nothing on it. */
    bool (*check_machine)(TargetRequest *request, Plan *plan, GError **error);
    /*
     * Required. Returns the target, which changes nothing before its `prepare`. It may resolve the
     * plan's variants again for the machine that it finds. All arguments must outlive the target.
     */
    Target *(*open)(TargetRequest *request, Plan *plan, Workspace *workspace, GError **error);
    /* Undoes what a killed campaign left on the machine, before that campaign is resumed. */
    bool (*recover)(const TargetRequest *request, GError **error);
};
