/* Rank 0's part of a job: has the plan cut into stages, runs each on all ranks, and commits the outputs. */
#pragma once

#include "cluster/cluster.h"
#include "plan/planner.h"
#include "syntax/script.h"

typedef struct Job {
    const Script *script;
    const LogicalPlan *plan;
    uint64_t extent_size;   /* or 0 */
    const char *stats_path; /* or NULL */
    Buffer input_place;     /* "file:line", after an error in a row of input. The caller frees it */
} Job;

MUST_USE Status coordinator_run(Cluster *cluster, Job *job);
/* Appends what would be run, going by guessed sizes. It needs no cluster. `memory` may be 0, as for --memory.
 */
MUST_USE Status coordinator_explain(const Job *job, int rank_count, uint64_t memory, Buffer *out);
