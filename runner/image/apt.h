/* What a build takes from the controller's own apt: where packages come from, and how. */
#pragma once

#include "base/lab.h"

/* LABRUN_MIRROR, else the machine's Debian mirror; NULL leaves the choice to mmdebstrap. */
char *apt_mirror(void);
/* The text of an apt.conf with the machine's proxies and its checks of dates. */
char *apt_settings(void);

/* The same two from apt's output: lines of "ORIGIN|LABEL|URI", and `apt-config dump`. */
char *apt_mirror_among(const char *targets);
char *apt_settings_among(const char *dump);
