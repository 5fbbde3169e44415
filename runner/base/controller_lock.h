/*
 * Which campaigns measure on this controller, whoever started them. Each holds a read lock on
 * the folder /run itself, which names its process and ends with it. Every user may read that folder
 * and only root can replace it, so there is no file to create, to trust or to leave behind.
 *
 * A process loses its locks when it closes any descriptor of the folder, so nothing else opens it.
 */
#pragma once

#include "base/lab.h"

typedef enum {
    IF_BUSY_WAIT,
    IF_BUSY_REFUSE,
    IF_BUSY_SHARE,
} IfBusy;

bool if_busy_parse(const char *text, IfBusy *if_busy, GError **error);

typedef struct ControllerLock ControllerLock;

/* At most one in a process. */
ControllerLock *controller_lock_take(IfBusy if_busy, GError **error);
bool controller_has_other_campaign(const ControllerLock *controller_lock);
void controller_lock_release(ControllerLock *controller_lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ControllerLock, controller_lock_release)
