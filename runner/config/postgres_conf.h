/*
 * The key `postgres_conf`: a user's own configuration of the server, as the ground on which the
 * key `postgres` builds. Its settings become a variant's like any other, and keep their file and
 * line for messages.
 */
#pragma once

#include "yaml/fields.h"

#define POSTGRES_CONF_KEY "postgres_conf"

typedef struct {
    char *path;
    GPtrArray *files;   /* ConfFile: the file itself, then any postgresql.auto.conf beside it */
    Node *settings;     /* a map of the settings that labrun takes, each with its last value */
    GPtrArray *dropped; /* Pair: a setting that ties the file to its own machine, and what it is */
    GPtrArray *missing; /* the names that include_if_exists gives, of files that do not exist */
} PostgresConf;

/* Reads the key among `fields`, and adds its PostgresConf to `confs` unless that has it already. */
void postgres_conf_read(Fields *fields, GPtrArray *confs);
void postgres_conf_free(PostgresConf *conf);

/* Returns the one of `confs` that a map of settings names, or NULL. */
const PostgresConf *postgres_conf_of(const GPtrArray *confs, const Node *settings);
/* Returns the one of `confs` that was read from `path`, or NULL. */
const PostgresConf *postgres_conf_at(const GPtrArray *confs, const char *path);

/*
 * Adds the file's settings to the `postgres` of a map of settings, whose own values win. It leaves
 * out the settings of a library that would have to be preloaded, and is not.
 */
void postgres_conf_apply(const PostgresConf *conf, Node *settings);

/*
 * Adds Pairs that say what was read and what was left out, by name and never by value. `applied`
 * lists the maps of settings that the file was applied to.
 */
void postgres_conf_describe(const PostgresConf *conf, const GPtrArray *applied,
                            GPtrArray *conditions);

void postgres_conf_add_paths(const PostgresConf *conf, GPtrArray *paths);
/* Copies all the files into `folder`, which must be theirs alone. */
bool postgres_conf_save(const PostgresConf *conf, const char *folder, GError **error);
