/* What `labrun resume`, `extend` and `report` do with the folder of a bisection. */
#pragma once

#include "bisect/bisection.h"
#include "cli/cli.h"

/* `unfit_option` names an option that was given but serves only a campaign, or is NULL. */
ExitCode resume_bisection(const char *folder, const CampaignOptions *options, Format format,
                          const char *unfit_option, GError **error);
ExitCode extend_bisection(const char *folder, Extension extension, const CampaignOptions *options,
                          Format format, const char *unfit_option, GError **error);
ExitCode report_bisection(const char *folder, Format format, const char *unfit_option,
                          GError **error);
