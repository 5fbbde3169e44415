#include "base/digest.h"

#include "base/asset.h"
#include "base/text.h"
#include "base/units.h"

Digest *digest_new(void)
{
    return g_checksum_new(G_CHECKSUM_SHA256);
}

void digest_add(Digest *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? "+" : "-"), 1);
    if (text)
        g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

void digest_add_integer(Digest *digest, int64_t value)
{
    digest_add(digest, format_integer(value).text);
}

void digest_add_strings(Digest *digest, const GPtrArray *strings)
{
    digest_add_integer(digest, strings->len);
    FOR_EACH (const char, text, strings)
        digest_add(digest, text);
}

void digest_add_pairs(Digest *digest, const GPtrArray *pairs)
{
    digest_add_integer(digest, pairs->len);
    FOR_EACH (const Pair, pair, pairs) {
        digest_add(digest, pair->name);
        digest_add(digest, pair->value);
    }
}

void digest_add_assets(Digest *digest, const char *folder)
{
    g_autoptr(GPtrArray) paths = asset_list(folder);
    FOR_EACH (const char, path, paths) {
        digest_add(digest, path);
        digest_add(digest, asset_text(path));
    }
}

char *digest_sha256(Digest *digest)
{
    return g_strdup(g_checksum_get_string(digest));
}

char *digest_key(Digest *digest, const char *label)
{
    return g_strdup_printf("%s-%.16s", label, g_checksum_get_string(digest));
}
