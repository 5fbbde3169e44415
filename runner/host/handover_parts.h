/*
 * The parts of a Handover (host/handover.h). Each is a pure function of what handover-facts.sh has
 * printed. A host that an image cannot take over is ERROR_NOT_READY, with the fix.
 */
#pragma once

#include "base/json_values.h"

#define OR_OWN_SYSTEM "set `system: own` in the host file"

typedef struct {
    GString *commands;         /* lines of shell, for the functions of images/host-boot/ */
    GPtrArray *modules;        /* the names of the kernel modules that the commands need */
    GPtrArray *devices;        /* the host's names for the disks or network cards that they need */
    GPtrArray *summary;        /* phrases that tell a person what is taken over */
    const char *least_release; /* the oldest Linux that can run the commands, or NULL for any */
    const char *advice;        /* what to do if the commands fail, where that cannot be foreseen */
} HandoverPart;

HandoverPart handover_part_new(void);
void handover_part_clear(HandoverPart *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HandoverPart, handover_part_clear)
/* Appends a command, each of whose words reaches it unchanged. */
void handover_part_add(HandoverPart *part, const char *const *words);

/* Returns the values of all the lines that start with `prefix`. */
GPtrArray *handover_values(const char *facts, const char *prefix);
/* Returns the JSON of the first such line, or NULL. */
json_t *handover_json(const char *facts, const char *prefix);

/* Mounts the filesystems that hold the host's keys, and then those of each `path` in its order. */
bool handover_storage(const char *facts, HandoverPart *part, GError **error);
/* Returns the type of the filesystem that holds a path without links, or NULL. */
char *handover_filesystem(const char *facts, const char *path);
/* Rebuilds each `way` between the host and another machine, from the network cards up. */
bool handover_network(const char *facts, HandoverPart *part, GError **error);
/* Has sshd answer as the host's own does, and admit `user`. */
bool handover_login(const char *facts, const char *user, HandoverPart *part, GError **error);
