/* A profile is what one start of a variant's server shows before the campaign. It is cached. */
#pragma once

#include "probe/server_settings.h"

typedef struct {
    int64_t segment_bytes; /* the segment's size on base pages */
    char *locale;
    GPtrArray *settings; /* Pair: every setting that is not applied, as SHOW gives it */
    /* The next two lists have Pairs for the settings that are applied or varied. */
    GPtrArray *limits;  /* what caps or disables the setting, if anything does */
    GPtrArray *effects; /* the effective value, except of strings, which may be secret */
} ServerProfile;

/* Reads all of the profile but `segment_bytes`, which the caller sets. */
ServerProfile *server_profile_read(PGconn *connection, const ServerSettings *settings,
                                   const SettingsRequest *request, GError **error);
/* Returns NULL if the cache has no profile under that key. */
ServerProfile *server_profile_recall(const char *key);
void server_profile_remember(const ServerProfile *profile, const char *key);
void server_profile_free(ServerProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerProfile, server_profile_free)
