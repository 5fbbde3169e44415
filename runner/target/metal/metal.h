/*
 * The target that reboots a host over SSH for each trial, and restores it afterwards. metal.c has
 * what holds for any host, and a HostSystemOps has what depends on the system that the host boots.
 */
#pragma once

#include "host/image_boot.h"
#include "power/serial_console.h"
#include "target/data_folders.h"
#include "target/metal/host_software.h"

typedef struct Host Host;

typedef struct {
    /* Adds the Requirements of this system, once the host's facts and its client are known. */
    bool (*examine)(Host *host, const Plan *plan, GError **error);
    /* Refuses a plan that cannot run although those are met. It changes nothing, and may be NULL.
     */
    bool (*check_plan)(const Host *host, const Plan *plan, GError **error);
    /* Brings the software to the leased host, and ends with host_prepare_boots(). */
    bool (*prepare)(Host *host, const Plan *plan, GError **error);
    /* Returns the whole cmdline for a variant's parameters. */
    char *(*cmdline)(const Host *host, const char *parameters, const char *token, GError **error);
    /* Boots for a trial, and waits until the host is quiet. */
    bool (*boot)(Host *host, const BootRequest *request, GError **error);
    /* Gets a shell in the variant's system, for work that measures nothing. */
    bool (*reach)(Host *host, const BootRequest *request, GError **error);
} HostSystemOps;

extern const HostSystemOps own_system_ops;
extern const HostSystemOps image_system_ops;

/* What a host has only where it boots images. */
typedef struct {
    Handover *handover;
    char *public_key;
    const Image *booted; /* the image of the latest boot, or NULL */
    char *boot_id;       /* the id of that boot */
    char *sha256;        /* the hash of the disk that the latest trial's boot runs on */
} ImageState;

struct Host {
    Target target;
    const HostSystemOps *system_ops;
    const HostSettings *settings;
    const Workspace *workspace;
    HostConnection *connection;
    HostFacts *facts;        /* the facts of the host's normal boot */
    GPtrArray *requirements; /* the Requirements, as judged from the first facts */
    GPtrArray *controlled;   /* the names of the kernel parameters that some variant sets */
    GPtrArray
        *dropped; /* the host's parameters that trials lack: those, and in an image its root */
    const BootMethod *method;
    Lease *lease; /* the lease, or NULL until `prepare` */
    HostSoftware *software;
    ImageState image;
    ClientHost *client; /* the host that `client_host` names, or NULL */
    ClientMachine client_machine;
    Console *console; /* the serial console, or NULL between boots */
    char *machine_id;
    char *own_data; /* the folder with SETS_FOLDER and LIVE_FOLDER, in the host's own system */
    char *sets;     /* SETS_FOLDER, in the system under test */
    InstanceFolders instances[MOST_INSTANCES];
    unsigned instance_count;
    Instance booted;     /* the instance that booted the host, and keeps the console */
    bool bmc_is_matched; /* whether the BMC is known to be this host's */
};

/* These three functions are those of a TargetKind. */
Target *host_open(TargetRequest *request, Plan *plan, Workspace *workspace, GError **error);
bool host_check_machine(TargetRequest *request, Plan *plan, GError **error);
bool host_recover(const TargetRequest *request, GError **error);

/* Returns the paths that all variants share, which are all but those of the programs. */
PgPaths host_paths(const Host *host);
/* Installs packages on the host's own system, with any that the boot method needs. */
bool host_install(Host *host, GPtrArray *names, GError **error);
/* Records the changes that trials make to the host's data. */
bool host_record_data(Host *host, GError **error);
/* Records the changes to the boot loader, which must be the last, and tries a one-shot boot. */
bool host_prepare_boots(Host *host, GError **error);
/* Keeps the serial console of the coming boot in the request's log, if the host file has one. */
void host_watch_console(Host *host, const BootRequest *request);
