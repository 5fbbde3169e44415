/* Finds the workloads that cannot run through a variant's pooler. */
#pragma once

#include "config/recipe.h"
#include "plan/plan.h"

#define POOLER_PACKAGE "pgbouncer"

bool plan_has_pooler(const Plan *plan);
/* Returns where the matrix first asks for a pooler, which it must. */
Position plan_pooler_position(const Plan *plan);

/* Refuses what fails with any version of pgbouncer. This passes a variant without a pooler. */
bool variant_check_pooler(const Variant *variant, GError **error);
/* Refuses what fails with that version of pgbouncer, such as "1.18.0". */
bool variant_check_pooler_version(const Variant *variant, const char *version, GError **error);
/* Refuses the same for the version that Debian has, if the variant's image gets that one. */
bool variant_check_packaged_pooler(const Variant *variant, const Recipe *recipe, GError **error);
/* Refuses settings of pgbouncer in a matrix in which no variant has it. */
bool plan_check_pooler_is_used(const Plan *plan, GError **error);

/* Returns how many connections the server gets from that many clients. */
int variant_server_connections(const Variant *variant, int clients);
