/* The logical plan -> stages, which are handed over one at a time. The planner waits for each stage's result,
 * so that its later choices (a join's build side, broadcast or shuffle, the number of ranges) rest on real
 * sizes. */
#pragma once

#include "plan/notes.h"
#include "plan/stage.h"

typedef struct PlanOptions {
    int rank_count;
    uint64_t extent_size; /* or 0 */
    uint64_t memory;      /* of each rank */
} PlanOptions;

typedef struct StageOutcome {
    uint64_t *counts; /* see stage_counts_offset. They come holding the planner's guesses */
    Buffer notes;
    /* If set, these hold from here on, and the stage's partitions are where a shuffle would have put them. */
    const PlanOptions *next_options;
} StageOutcome;

typedef struct Dispatcher {
    /* Runs the stage. One that has the number of the last is to take its place: after ERROR_MISALIGNED, for
     * one, it is handed over again with its files cut exactly. */
    Status (*run)(struct Dispatcher *dispatcher, const Stage *stage, StageOutcome *outcome);
    /* The file that is to take an output's rows until the job commits. */
    const char *(*pending_path)(struct Dispatcher *dispatcher, const Rel *output);
} Dispatcher;

MUST_USE Status plan_job(const LogicalPlan *plan, const PlanOptions *options, Dispatcher *dispatcher);
/* Runs one stage, which shows every value in the files of an EXTRACT to the survey. */
MUST_USE Status plan_survey(const Rel *extract, const PlanOptions *options, Dispatcher *dispatcher,
                            Survey *survey);
