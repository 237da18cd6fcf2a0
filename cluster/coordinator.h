/* Rank 0's part of a job: has the plan cut into stages, runs each on all ranks, and commits the outputs. */
#pragma once

#include "catalog/catalog.h"
#include "cluster/checkpoint.h"
#include "cluster/history.h"
#include "plan/planner.h"
#include "syntax/script.h"

typedef struct Job {
    const Script *script;
    const LogicalPlan *plan;
    uint64_t extent_size; /* or 0 */
    JobHistory *history;
    const char *data_root;  /* absolute, with no symbolic links */
    Checkpoint *checkpoint; /* or NULL */
    Catalog *catalog;       /* with the script's changes */
} Job;

/* Finishes the commits of killed jobs, and clears away their files. Call it before a job looks at its inputs.
 */
MUST_USE Status coordinator_recover(const char *data_root, Catalog *catalog);
MUST_USE Status coordinator_run(Cluster *cluster, const Job *job);
/* Has all ranks look at every value in the files of an EXTRACT *. */
MUST_USE Status coordinator_survey(Cluster *cluster, const Rel *extract, uint64_t extent_size,
                                   Survey *survey);
/* Appends what would be run, going by guessed sizes. It needs no cluster. `memory` may be 0, as for --memory.
 */
MUST_USE Status coordinator_explain(const Job *job, int rank_count, uint64_t memory, Buffer *out);
