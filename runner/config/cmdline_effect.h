/*
 * What Linux on x86-64 makes of a cmdline's huge page parameters.
 *
 * The kernel ignores what it does not understand, and /proc/cmdline shows it all the same.
 */
#pragma once

#include "config/cmdline.h"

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
    Position at;
    char *cause;
    char *hint;
} Finding;

typedef struct {
    int64_t pages[POOL_COUNT];
    Pool default_pool;
    const char *thp;       /* NULL where not set */
    const char *shmem_thp; /* likewise */
    GPtrArray *mistakes;   /* Finding: wrong on any machine */
    GPtrArray *notes;      /* Finding: depends on the machine, or may be meant */
} CmdlineEffect;

CmdlineEffect cmdline_effect(const Cmdline *cmdline);
void cmdline_effect_clear(CmdlineEffect *effect);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CmdlineEffect, cmdline_effect_clear)
