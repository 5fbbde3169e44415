/* The settings that a server really runs with, from pg_settings. */
#pragma once

#include "postgres/connection.h"
#include "probe/proof.h"

typedef struct {
    const char *name;
    const char *setting; /* a number counts `unit` */
    const char *unit;    /* "8kB", "ms", or empty */
    const char *type;    /* bool, integer, real, enum or string */
    const char *source;
    const char *shown;   /* as SHOW gives it */
    const char *choices; /* of an enum, between commas */
} ServerSetting;

typedef struct {
    PGresult *result; /* owns the strings */
    GArray *rows;     /* ServerSetting */
} ServerSettings;

ServerSettings *server_settings_read(PGconn *connection, GError **error);
void server_settings_free(ServerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerSettings, server_settings_free)

/* "15.8", without what a packager adds. */
char *server_settings_version(const ServerSettings *settings);

/* Whether the server's value is what `applied`, in any spelling that it takes, asked for. */
bool setting_took_effect(const ServerSetting *setting, const char *applied);
/* `applied` is a list of Pair. */
void prove_settings(const ServerSettings *settings, const GPtrArray *applied, GPtrArray *proof);
