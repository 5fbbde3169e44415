/* A VM's backing: the kind of page that the controller puts behind the VM's memory. */
#pragma once

#include "base/lab.h"

/* The backing is stored under this name among a boot's machine facts. */
#define MACHINE_BACKING "backing"

/*
 * Names the backing, as "4 kB pages" or "transparent huge pages", from QEMU's smaps. The memory of
 * each of the VM's NUMA nodes is one mapping there. Returns NULL if no mapping has that size.
 */
const char *backing_find(const char *smaps, int64_t node_bytes);
/* Returns the smallest page size within the named backing, or 0 for NULL. */
int64_t backing_page_kb(const char *backing);
/* Returns the name of a backing whose pages all have this size, or NULL for a size of 0. */
const char *backing_named(int64_t page_kb);
