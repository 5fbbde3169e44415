#include "postgres/versions.h"

#include "base/asset.h"
#include "base/text.h"

char *versions_with_setting(const char *name)
{
    g_autofree char *prefix = g_strconcat(name, " ", NULL);
    g_autofree char *range = line_after(asset_text("runner/postgres/versions.txt"), prefix);
    g_auto(GStrv) ends = g_strsplit(range ?: "", "-", 2);
    if (g_strv_length(ends) != 2)
        return NULL;
    if (!*ends[0])
        return g_strdup_printf("up to PostgreSQL %s", ends[1]);
    if (!*ends[1])
        return g_strdup_printf("from PostgreSQL %s on", ends[0]);
    return g_strdup_printf("from PostgreSQL %s to %s", ends[0], ends[1]);
}
