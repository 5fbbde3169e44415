/* Reads the settings that a server really runs with, and whatever may override one. */
#pragma once

#include "config/matrix.h"
#include "postgres/connection.h"

/* One row of pg_settings. */
typedef struct {
    const char *name;
    const char *setting; /* the value, which as a number counts `unit` */
    const char *unit;    /* "8kB", "ms", or empty */
    const char *type;    /* bool, integer, real, enum or string */
    const char *source;
    const char *shown;    /* the value as SHOW gives it */
    const char *choices;  /* an enum's values, between commas */
    const char *built_in; /* the default */
    const char *context;  /* when it can change: "postmaster", "user" and so on */
} ServerSetting;

/* What an experiment asks of a server. */
typedef struct {
    const GPtrArray *applied; /* Pair: the variant's settings */
    const GPtrArray *varied;  /* the names from matrix_varied_settings() */
    const GPtrArray *scripts; /* Script: the workload's scripts; NULL for none */
} SettingsRequest;

/* Lists the names of the settings that are applied or varied. */
GPtrArray *settings_request_names(const SettingsRequest *request);

/* The fields after `rows` are read only as far as the request needs them. */
typedef struct {
    PGresult *result;        /* the owner of the strings in `rows` */
    GArray *rows;            /* ServerSetting */
    GPtrArray *placeholders; /* Pair: applied settings that no loaded library has defined */
    GPtrArray *libraries;    /* the names of the installed libraries */
    GPtrArray *overrides;    /* Pair: a requested setting, and what gives sessions another value */
    bool lacks_jit;          /* whether JIT is unavailable, though `jit` is on */
} ServerSettings;

ServerSettings *server_settings_new(void);
/* Reading may load libraries into the session, so use the connection for nothing afterwards. */
ServerSettings *server_settings_read(PGconn *connection, const SettingsRequest *request,
                                     GError **error);
void server_settings_free(ServerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerSettings, server_settings_free)

/* Returns NULL if pg_settings has no such row. */
const ServerSetting *server_setting(const ServerSettings *settings, const char *name);
/* Returns a version such as "15.8", without what a packager adds. */
char *server_settings_version(const ServerSettings *settings);

/* Returns `text` as a number of the setting's own units, or NAN. */
double setting_number(const ServerSetting *setting, const char *text);
