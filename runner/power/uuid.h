/* A system's UUID, which firmware and BMCs write in several orders. */
#pragma once

#include "base/lab.h"

#define UUID_BYTES 16

typedef struct {
    uint8_t bytes[UUID_BYTES];
} Uuid;

/*
 * Reads 32 hexadecimal digits, whatever dashes, braces or spaces part them. False for NULL, and for
 * the placeholders that many boards share.
 */
bool uuid_read(const char *text, Uuid *uuid);
char *uuid_text(Uuid uuid);

/* To or from the order of SMBIOS, in which the first three fields have their lowest byte first. */
Uuid uuid_swap_fields(Uuid uuid);
/* In any of the orders in use. */
bool uuid_same(Uuid a, Uuid b);
