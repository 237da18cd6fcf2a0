/* Makes the operators of a stage, and takes this rank's pieces through them. */
#pragma once

#include "operators/operator.h"
#include "shuffle/link.h"

/* `progress` is how far it came. The operators go on receiving from the link until they are closed. */
MUST_USE Status pipeline_run(StageRun *run, Link *link, Progress *progress);
void pipeline_close(StageRun *run);
