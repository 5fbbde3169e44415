/*
 * What Linux on x86-64 makes of a cmdline's huge page parameters.
 *
 * The kernel ignores what it does not understand, and /proc/cmdline shows it all the same.
 */
#pragma once

#include "kernel/cmdline.h"

#define LONGEST_CMDLINE 2047

typedef enum {
    POOL_2M,
    POOL_1G,
    POOL_COUNT,
} Pool;

int64_t pool_page_kb(Pool pool);
bool pool_of_size(int64_t page_bytes, Pool *pool);

/* In place of a count: hugepages=auto. */
#define PAGES_AUTO (-1)

typedef struct {
    int64_t pages[POOL_COUNT];
    Pool default_pool;
    const char *thp;       /* NULL where not set */
    const char *shmem_thp; /* likewise */
    const char *thp_anon;  /* likewise: modes by size, which outrank `thp` */
    GPtrArray *mistakes;   /* Finding: not understood, or wrong on any x86-64 machine */
    GPtrArray *notes;      /* Finding: depends on the machine, or may be meant */
    GPtrArray *unjudged;   /* the text of the parameters that only a boot can judge (borrowed) */
} CmdlineEffect;

CmdlineEffect cmdline_effect(const Cmdline *cmdline);
void cmdline_effect_clear(CmdlineEffect *effect);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CmdlineEffect, cmdline_effect_clear)
