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

typedef struct Presence Presence;

/* At most one in a process. */
Presence *presence_enter(IfBusy if_busy, GError **error);
bool presence_has_company(const Presence *presence);
void presence_leave(Presence *presence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Presence, presence_leave)
