/* Reads and compares a machine's UUID, which firmware and BMCs write in several byte orders. */
#pragma once

#include "base/lab.h"

#define UUID_BYTES 16

typedef struct {
    uint8_t bytes[UUID_BYTES];
} Uuid;

/*
 * Reads 32 hexadecimal digits, whatever dashes, braces or spaces part them. Fails for NULL, and for
 * the placeholders that many boards share.
 */
bool uuid_read(const char *text, Uuid *uuid);
char *uuid_text(Uuid uuid);

/* Converts to or from the order of SMBIOS, whose first three fields are little-endian. */
Uuid uuid_swap_fields(Uuid uuid);
/* Compares two UUIDs in each of the byte orders that are in use. */
bool uuid_same(Uuid a, Uuid b);
