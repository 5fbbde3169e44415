/* Reads the controller's own apt configuration, so that a build fetches packages as apt would. */
#pragma once

#include "base/lab.h"

/* Returns LABRUN_MIRROR, or else this machine's Debian mirror. NULL lets mmdebstrap choose. */
char *apt_mirror(void);
/* Finds the Debian mirror among lines of "ORIGIN|LABEL|URI" from `apt-get indextargets`. */
char *apt_mirror_among(const char *targets);

/* Returns the text of an apt.conf with this machine's proxies and its checks of dates. */
char *apt_settings(void);
/* Picks those settings from the output of `apt-config dump`. */
char *apt_settings_among(const char *dump);
