/*
 * What each kind of workload does with its own keys. config/workload.c reads the keys that all
 * kinds share, and each kind has a file config/workload_NAME.c that defines its WorkloadKeys.
 */
#pragma once

#include "config/workload.h"

typedef struct {
    const char *key; /* the key that makes a workload one of this kind */
    bool has_client; /* see workload_has_client() */
    /*
     * Reads the kind's keys, and sets `metric` to the kind's default and `uses_pgbench_tables`.
     * `variables` and `cache` have been read. It must ask for every key of the kind even in an
     * empty map, since that is how the keys of a kind are known.
     */
    void (*read)(Fields *fields, Workload *workload);
    void (*clear)(Workload *workload); /* frees what `read` made; may be NULL */
    bool (*may_write)(const Workload *workload);
    /* Hashes the kind's keys, and the shared ones by digest_add_shared_keys(). */
    void (*digest)(Digest *digest, const Workload *workload);
    /* Adds the kind's own conditions, as workload_add_conditions() describes them. */
    void (*describe)(const Workload *workload, GPtrArray *conditions);
} WorkloadKeys;

#define DECLARE_KEYS(kind, name) extern const WorkloadKeys name##_keys;
WORKLOAD_KINDS(DECLARE_KEYS)

/* Refuses a workload that has both keys. Either may be NULL. */
void refuse_both(Fields *fields, const Node *one, const Node *other);

/* Hashes the workload's kind, and every key that all kinds share. */
void digest_add_shared_keys(Digest *digest, const Workload *workload);
/* Hashes a part of those keys: the variables, the setup, the scales and the client counts. */
void digest_add_data_and_clients(Digest *digest, const Workload *workload);

void conditions_set_digest(GPtrArray *conditions, const char *name, Digest *digest);
