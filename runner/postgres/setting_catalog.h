/* The settings that one server says it has, for suggestions and for checks while it is not there.
 */
#pragma once

#include "postgres/connection.h"

typedef struct SettingCatalog SettingCatalog;

/* Asks a running server, and returns a text for setting_catalog_parse. */
char *setting_catalog_query(PGconn *connection, GError **error);
SettingCatalog *setting_catalog_parse(const char *text);
/* Reads the output of `postgres --describe-config`, which has no units and no developer options. */
SettingCatalog *setting_catalog_parse_description(const char *text);
void setting_catalog_free(SettingCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingCatalog, setting_catalog_free)

/* Returns the type as pg_settings names it, or NULL if the catalog lacks the setting. */
const char *setting_catalog_type(const SettingCatalog *catalog, const char *name);
/* Returns the other setting that `name` probably misspells, or NULL. */
const char *setting_catalog_closest(const SettingCatalog *catalog, const char *name);
/* Names the settings that have nearly the same words, as after a renaming; or returns NULL. */
char *setting_catalog_related(const SettingCatalog *catalog, const char *name);
/* Says what to write instead, if a queried server is sure to refuse the value; or returns NULL. */
char *setting_catalog_value_flaw(const SettingCatalog *catalog, const char *name,
                                 const char *value);
