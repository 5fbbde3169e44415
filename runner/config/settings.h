/* The keys that may stand at the top of a matrix or in a level: what a variant asks for. */
#pragma once

#include "config/build_settings.h"
#include "config/kernel_choice.h"
#include "config/vm_settings.h"
#include "kernel/cmdline.h"
#include "kernel/numa.h"

typedef struct {
    Cmdline *cmdline;    /* `cmdline`, then `append` */
    int hugepages;       /* what hugepages=auto stands for; -1 to compute it */
    GPtrArray *sysctl;   /* Pair: a path under /proc/sys, and its value */
    GPtrArray *sysfs;    /* Pair: a path under /sys, and its value */
    GPtrArray *postgres; /* Pair: a name in lower case, and a value as the server spells it */
    GPtrArray *shares; /* Pair: those of them that were given as a share of the memory, as given */
    GPtrArray *initdb; /* its arguments */
    bool sysv_hugetlb;
    bool sysv_lock;
    Numa numa;
    char *recipe;        /* the path of the image's recipe; NULL for the default one */
    KernelChoice kernel; /* in place of the recipe's, unless unset */
    char *bindir;        /* NULL for the image's own PostgreSQL */
    VmSettings vm;
    BuildSettings *build; /* NULL unless PostgreSQL is compiled */
} Settings;

/* Reads the settings among `fields`. Any error is left there, and the result is always set. */
Settings *settings_read(Fields *fields);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Sets each server setting that was given as, say, 25% to that share of `memory_bytes`. */
void settings_resolve_shares(Settings *settings, int64_t memory_bytes);

/* Respells the names in a settings map, so that one setting always has one key when merged. */
bool settings_normalize_names(Node *map, GError **error);

/* A server setting in bytes, where a bare number counts `unit_bytes`. */
bool parse_postgres_size(const char *text, int64_t unit_bytes, int64_t *bytes);
