/* All the places that labrun uses on a host. Only the data sets outlast a campaign. */
#pragma once

#define LEASE_FOLDER "/var/lib/labrun-lease"
#define RUN_FOLDER "/run/labrun"
#define SOFTWARE_FOLDER "/opt/labrun"
/* Below /boot, where GRUB can read them, but not in it, where update-grub would list them. */
#define KERNELS_FOLDER "/boot/labrun"

/* In the host file's datadir, which may hold other things too. */
#define SETS_FOLDER "labrun-sets"
#define LIVE_FOLDER "labrun-live"
