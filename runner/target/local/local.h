/* This machine as a target: a private cluster at native speed, with no boots. */
#pragma once

#include "base/workspace.h"
#include "target/target.h"

Target *local_target_new(Workspace *workspace);
