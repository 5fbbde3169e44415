/* The controller's pages behind a VM's memory. */
#pragma once

#include "base/lab.h"

/* Its name among the facts of a machine. */
#define MACHINE_BACKING "backing"

/*
 * "4 kB pages", "transparent huge pages" and the like, from QEMU's smaps, in which the memory of
 * each of the VM's nodes is one mapping. NULL where there is none such.
 */
const char *backing_find(const char *smaps, int64_t node_bytes);
/* The page size that all of such memory can count on; 0 for NULL. */
int64_t backing_page_kb(const char *backing);
/* What backing_find says of memory that is all on pages of this size; NULL for 0. */
const char *backing_named(int64_t page_kb);
