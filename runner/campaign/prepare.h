/*
 * Preparation is all that happens once, before the first trial. This header is private to
 * campaign/, and joins preparation's files:
 *
 *   prepare.c          the order of the steps, the boot that they share, and the data sets
 *   variant_survey.c   asks each variant's own server about itself
 *   defaults.c         keeps the servers' defaults equal, and describes those that differ
 *   limited_levels.c   refuses levels whose settings cannot take effect
 */
#pragma once

#include "dataset/dataset.h"
#include "probe/server_profile.h"
#include "target/target.h"

/*
 * Builds the systems, loads the data sets, and has each variant's own server check its settings
 * and report its defaults and the size of its shared memory. It boots only to learn what is not
 * cached. Logs go to `scratch`.
 */
bool campaign_prepare(Plan *plan, Target *target, const char *scratch, GError **error);

typedef struct {
    Target *target;
    const char *console_log;
    const char *server_log;
    Shell *shell;          /* NULL until a step needs a boot */
    const Variant *booted; /* the variant whose system and machine size that boot has */
    GPtrArray *varied;     /* the names of the server settings that factors set */
    GPtrArray *ready_data; /* the keys of the data sets that are claimed and loaded */
} Preparation;

/* Sets `shell` to a boot that suits the variant. The boot that is running is kept if it does. */
bool preparation_boot(Preparation *preparation, const Variant *variant, GError **error);
void preparation_end_boot(Preparation *preparation);

/* What preparation has learnt of a variant. Below, `surveys` has one for each variant, in order. */
typedef struct {
    Variant *variant;
    bool checksums_by_default;    /* its initdb turns checksums on, as from PostgreSQL 18 */
    bool checksums_are_overruled; /* labrun overrules that default */
    char *filesystem;             /* the filesystem under its data */
    ServerProfile *profile;       /* NULL if its server did not start */
} VariantSurvey;

void variant_survey_clear(VariantSurvey *survey);
bool survey_checksums_default(Preparation *preparation, VariantSurvey *survey, GError **error);
/* Starts the server on a loaded data set, to fill `profile` and to size the variant's segment. */
bool survey_server(Preparation *preparation, VariantSurvey *survey, const DataSet *set,
                   GError **error);
bool survey_filesystem(Preparation *preparation, VariantSurvey *survey, GError **error);
/* Has an image's pgbench read the scripts and options, unless the controller has its version. */
bool survey_pgbench(Preparation *preparation, const Variant *baseline, GError **error);

/*
 * Adds an initdb option to each variant that does not choose data checksums itself, so that all of
 * these get the default of the first. If other levels only turn checksums on, these get them off.
 */
void defaults_settle_checksums(GArray *surveys);
/* Fills the plan's `conditions`, and each variant's `defaults`. */
void defaults_describe(Plan *plan, const GArray *surveys);

/*
 * A setting is limited if another setting, or the server's build, caps or disables it. This refuses
 * a variant in which a limit defeats a setting that a factor varies.
 */
bool limits_check_variant(const Variant *variant, const ServerSettings *settings,
                          const GPtrArray *varied, GError **error);
/* Marks huge_page_size as limited in a variant that uses no huge pages. */
void limits_note_unused_page_size(const VariantSurvey *survey, const GPtrArray *varied);
/* Refuses two levels that differ only in limited settings, since they would run alike. */
bool limits_check_levels(const GArray *surveys, GError **error);
/* Adds each limited setting to the plan's `conditions`. */
void limits_describe(Plan *plan, const GArray *surveys);
