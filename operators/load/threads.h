/* A loader's threads. Their entry point is tpt_loader_run(). */
#pragma once

#include "loader.h"

/* Makes a lane for each open session, and a converter for each instance that a core is free for. */
void tpt_loader_prepare_threads(TptOperator *op);
void tpt_lane_clear(TptLane *lane);
/* Commits the lane's rows, and the rejected rows so far with them. */
bool tpt_loader_commit_lane(TptLoader *self, TptLane *lane, GError **error);
