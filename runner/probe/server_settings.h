/* The settings that a server really runs with, and all that may keep one from taking effect. */
#pragma once

#include "config/matrix.h"
#include "postgres/connection.h"

typedef struct {
    const char *name;
    const char *setting; /* a number counts `unit` */
    const char *unit;    /* "8kB", "ms", or empty */
    const char *type;    /* bool, integer, real, enum or string */
    const char *source;
    const char *shown;    /* as SHOW gives it */
    const char *choices;  /* of an enum, between commas */
    const char *built_in; /* the default */
    const char *context;  /* who may change it: "postmaster", "user" and so on */
} ServerSetting;

/* What an experiment asks of a server. */
typedef struct {
    const GPtrArray *applied; /* Pair */
    const GPtrArray *varied;  /* the names from matrix_varied_settings() */
    const GPtrArray *scripts; /* Script: the workload's; NULL for none */
} SettingsRequest;

/* Those that are applied or varied. */
GPtrArray *settings_request_names(const SettingsRequest *request);

/* All but `rows` are read only as far as the request needs them. */
typedef struct {
    PGresult *result;        /* owns the strings of `rows` */
    GArray *rows;            /* ServerSetting */
    GPtrArray *placeholders; /* Pair: those applied that no loaded library has defined */
    GPtrArray *libraries;    /* the names of those installed */
    GPtrArray *overrides;    /* Pair: a requested setting, and what gives sessions another value */
    bool lacks_jit;          /* though `jit` is on */
} ServerSettings;

ServerSettings *server_settings_new(void);
/* May load libraries into the session, so the connection should serve nothing else afterwards. */
ServerSettings *server_settings_read(PGconn *connection, const SettingsRequest *request,
                                     GError **error);
void server_settings_free(ServerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerSettings, server_settings_free)

/* NULL where pg_settings has no such row. */
const ServerSetting *server_setting(const ServerSettings *settings, const char *name);
/* "15.8", without what a packager adds. */
char *server_settings_version(const ServerSettings *settings);

/* `text` as a number of the setting's own units, or NAN. */
double setting_number(const ServerSetting *setting, const char *text);
