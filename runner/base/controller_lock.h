/*
 * The lock that keeps two campaigns, of any users, from measuring on one controller at once.
 *
 * Each campaign takes an fcntl() read lock on the folder /run itself. Every user may read that
 * folder and only root can replace it, so there is no file to create, to trust or to leave behind.
 * Unlike the lock of base/file.h, an fcntl() lock can name the other process that has it. A process
 * loses such a lock when it closes any descriptor of the folder, so no other code may open /run.
 */
#pragma once

#include "base/lab.h"

/* The values of --if-busy, which say what to do when another campaign is measuring. */
typedef enum {
    IF_BUSY_WAIT,
    IF_BUSY_REFUSE,
    IF_BUSY_SHARE,
} IfBusy;

bool if_busy_parse(const char *text, IfBusy *if_busy, GError **error);

typedef struct ControllerLock ControllerLock;

/* Takes the lock, which a process may have only once at a time. */
ControllerLock *controller_lock_take(IfBusy if_busy, GError **error);
bool controller_has_other_campaign(const ControllerLock *controller_lock);
void controller_lock_release(ControllerLock *controller_lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ControllerLock, controller_lock_release)
