/* Proves that a run's clients went through a pooler that was set as the variant asked. */
#pragma once

#include "postgres/pooler.h"
#include "probe/proof.h"

/* `asked` has Pairs of settings. The pooler must have passed on that many transactions or more. */
void prove_pooler(const PoolerReport *report, const GPtrArray *asked, int64_t least_transactions,
                  GPtrArray *proof);
