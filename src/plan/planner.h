/* The logical plan -> stages, which are handed over one at a time. The planner waits for each stage's result,
 * so that its later choices (a join's build side, broadcast or shuffle, the number of ranges) rest on real
 * sizes. */
#pragma once

#include "plan/stage.h"

typedef struct Dispatcher {
    /* Runs the stage, and fills `counts` (see stage_counts_offset), which come holding the planner's guesses.
     * After ERROR_MISALIGNED, the stage is handed over again with its files cut exactly. */
    Status (*run)(struct Dispatcher *dispatcher, const Stage *stage, uint64_t *counts);
    /* The file that is to take an output's rows until the job commits. */
    const char *(*pending_path)(struct Dispatcher *dispatcher, const Rel *output);
} Dispatcher;

typedef struct PlanOptions {
    int rank_count;
    uint64_t extent_size; /* or 0 */
    uint64_t memory;      /* of each rank */
} PlanOptions;

MUST_USE Status plan_job(const LogicalPlan *plan, const PlanOptions *options, Dispatcher *dispatcher);
