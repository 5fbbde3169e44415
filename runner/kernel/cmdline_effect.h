/*
 * Predicts what Linux does with a cmdline's huge page parameters.
 *
 * The kernel ignores what it does not understand, yet /proc/cmdline still shows it. A cmdline that
 * versions of Linux read differently has a mistake, so the pools of any other hold for all of them.
 */
#pragma once

#include "kernel/cmdline.h"
#include "kernel/page_sizes.h"

/* The limit is the same on x86-64 and arm64. */
#define LONGEST_CMDLINE 2047

/* This value stands for hugepages=auto in place of a count of pages. */
#define PAGES_AUTO (-1)

typedef struct {
    int64_t pages[POOL_COUNT];
    const char *by_node[POOL_COUNT]; /* a count that is given by node, as in 0:1,1:3; or NULL */
    Pool default_pool;
    const char *thp;       /* the mode of transparent_hugepage, or NULL */
    const char *shmem_thp; /* the mode of transparent_hugepage_shmem, or NULL */
    const char *thp_anon;  /* the modes by size, which outrank `thp`, or NULL */
    GPtrArray *mistakes;   /* Finding: text that is not understood or is wrong on any machine */
    GPtrArray *notes;      /* Finding: text that may be meant, or depends on the machine */
    GPtrArray *unjudged;   /* the text of the parameters that only a boot can judge (borrowed) */
} CmdlineEffect;

CmdlineEffect cmdline_effect(const Cmdline *cmdline, const PageSizes *sizes);
void cmdline_effect_clear(CmdlineEffect *effect);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CmdlineEffect, cmdline_effect_clear)

/* Counts the pools that have hugepages=auto. */
int count_auto_pools(const CmdlineEffect *effect);
