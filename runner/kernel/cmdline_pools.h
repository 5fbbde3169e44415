/* Follows the parameters that reserve pools of huge pages. Only cmdline_effect.c includes this. */
#pragma once

#include "kernel/cmdline_effect.h"

/* The pages that one parameter has asked for. */
typedef struct {
    const KernelParameter *parameter; /* NULL if there is none */
    int64_t pages;
} PoolCount;

/* What the kernel remembers from one parameter to the next. Set the first three fields. */
typedef struct {
    const PageSizes *sizes;
    CmdlineEffect *effect;
    const KernelParameter *parameter; /* the parameter that is being read */

    const KernelParameter *named_by[POOL_COUNT]; /* the parameter that first named each size */
    PoolCount counts[POOL_COUNT];
    PoolCount early; /* a count before any size, which is for the default size */
    PoolCount *next; /* the count that `hugepages` sets; NULL until a size is named */
    PoolCount *last; /* the count that `hugepages` has set last */
    bool default_named;
    bool skip_next_count;
    int parameter_count;
    const KernelParameter *sysctl_count;
    const KernelParameter *cma;
} CmdlineParser;

/* These two functions add a finding about the parameter that is being read. */
void parser_mistake(CmdlineParser *parser, const char *cause, const char *hint);
void parser_note(CmdlineParser *parser, const char *cause, const char *hint);

/* Reads a size as the kernel does: a number and one letter. 1GB is 1G, but 2048 is bytes. */
int64_t read_kernel_size(const char *text);

/* Each of these functions reads the value of one parameter. */
void pools_on_count(CmdlineParser *parser, const char *value);
void pools_on_size(CmdlineParser *parser, const char *value);
void pools_on_default_size(CmdlineParser *parser, const char *value);
void pools_on_sysctl_count(CmdlineParser *parser, const char *value);
void pools_on_cma(CmdlineParser *parser, const char *value);
/* Fills in the effect's pools, after the last parameter. */
void pools_finish(CmdlineParser *parser);
