/* What one start of a variant's server shows before the campaign. It is slow to get, so cached. */
#pragma once

#include "probe/server_settings.h"

typedef struct {
    int64_t segment_bytes; /* on 4 kB pages */
    char *locale;
    GPtrArray *settings; /* Pair: all of them, as SHOW gives them, but for those applied */
    /* Pairs for the settings that are applied or varied: */
    GPtrArray *limits;  /* what caps or disables it, if anything */
    GPtrArray *effects; /* the value that it acts as; no strings, which may be secret */
} ServerProfile;

/* Leaves `segment_bytes` to the caller. */
ServerProfile *server_profile_read(PGconn *connection, const ServerSettings *settings,
                                   const SettingsRequest *request, GError **error);
/* NULL where the cache has none under that key. */
ServerProfile *server_profile_recall(const char *key);
void server_profile_remember(const ServerProfile *profile, const char *key);
void server_profile_free(ServerProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerProfile, server_profile_free)
