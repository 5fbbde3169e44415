#include "power/uuid.h"

/* AMI's firmware has this UUID until a board's maker sets another. */
static const Uuid unset_by_maker = {{3, 0, 2, 0, 4, 0, 5, 0, 0, 6, 0, 7, 0, 8, 0, 9}};

static bool is_placeholder(Uuid uuid)
{
    const bool is_one_byte_repeated = memcmp(uuid.bytes, uuid.bytes + 1, UUID_BYTES - 1) == 0;
    return is_one_byte_repeated || uuid_same(uuid, unset_by_maker);
}

bool uuid_read(const char *text, Uuid *uuid)
{
    *uuid = (Uuid){0};
    int digits = 0;
    for (; text && *text; text++) {
        if (strchr("-{} \n", *text))
            continue;
        if (!g_ascii_isxdigit(*text) || digits == 2 * UUID_BYTES)
            return false;
        uint8_t *byte = &uuid->bytes[digits++ / 2];
        *byte = *byte * 16 + g_ascii_xdigit_value(*text);
    }
    return digits == 2 * UUID_BYTES && !is_placeholder(*uuid);
}

char *uuid_text(Uuid uuid)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < UUID_BYTES; i++) {
        const bool starts_field = i == 4 || i == 6 || i == 8 || i == 10;
        g_string_append_printf(text, "%s%02x", starts_field ? "-" : "", uuid.bytes[i]);
    }
    return g_string_free(text, false);
}

Uuid uuid_swap_fields(Uuid uuid)
{
    static const int source[] = {3, 2, 1, 0, 5, 4, 7, 6};
    Uuid swapped = uuid;
    for (size_t i = 0; i < G_N_ELEMENTS(source); i++)
        swapped.bytes[i] = uuid.bytes[source[i]];
    return swapped;
}

/* The IPMI specification asks for this order, though few BMCs use it. */
static Uuid reverse(Uuid uuid)
{
    Uuid reversed;
    for (int i = 0; i < UUID_BYTES; i++)
        reversed.bytes[i] = uuid.bytes[UUID_BYTES - 1 - i];
    return reversed;
}

static bool same_but_for_fields(Uuid a, Uuid b)
{
    const Uuid swapped = uuid_swap_fields(a);
    return memcmp(&a, &b, sizeof b) == 0 || memcmp(&swapped, &b, sizeof b) == 0;
}

bool uuid_same(Uuid a, Uuid b)
{
    return same_but_for_fields(a, b) || same_but_for_fields(reverse(a), b) ||
           same_but_for_fields(reverse(uuid_swap_fields(a)), b);
}
