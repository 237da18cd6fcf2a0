/* Keeps a job's finished stages, and goes on from them when the same job is run again. Only rank 0 has one.
 *
 * The planner's choices follow from the plan, its options and each stage's outcome. So a job that goes on is
 * planned as it was before, with the old options, and is given each finished stage's old outcome in place of
 * a run. It then takes the new options, and loads the stores that it still needs.
 *
 * A stage is saved only when the next is about to run, so a job's last stage, or its only one, costs nothing.
 */
#pragma once

#include "bind/bind.h"
#include "cluster/cluster.h"
#include "cluster/commit.h"
#include "plan/planner.h"

typedef struct Checkpoint Checkpoint;

/* What a job that goes on takes over from its first start, so that all its stages agree: see BindOptions. */
typedef struct JobStart {
    int64_t now;
    uint64_t id[2];
    int rank_count;
    bool infers_exactly;
    uint64_t fingerprint; /* of the plan that was so bound, whose types may not be those first guessed */
    uint64_t request;     /* the first fingerprint less the catalog's part, which the commit changes */
} JobStart;

/* Makes the folder if need be. */
MUST_USE Status checkpoint_open(const char *folder, Checkpoint **checkpoint);
/* It stays if it holds a stage of a job that is not done. It may be NULL. */
void checkpoint_close(Checkpoint *self, bool is_done);
/* Closes it, and it stays whatever it holds. */
void checkpoint_leave(Checkpoint *self);

/* How many stages it holds, of any job. */
size_t checkpoint_stage_count(const Checkpoint *self);
/* Of the job that it holds, whichever that is; or NULL. */
const JobStart *checkpoint_start(const Checkpoint *self);
/* How the job that it holds was bound, if that has this fingerprint and all its files are there. Else NULL.
 */
const JobStart *checkpoint_match(Checkpoint *self, uint64_t fingerprint);
/* Drops what it holds. A job that does not call this goes on from there. */
MUST_USE Status checkpoint_start_anew(Checkpoint *self, uint64_t fingerprint, const JobStart *start);
/* A file that every host must see. */
const char *checkpoint_file(const Checkpoint *self);

/* Like plan_job. */
MUST_USE Status checkpoint_plan_job(Checkpoint *self, Cluster *cluster, Commit *commit,
                                    const LogicalPlan *plan, const PlanOptions *options,
                                    Dispatcher *dispatcher);

/* fingerprint.c: changes if the program, the script, a parameter or anything that the job reads does. */
uint64_t job_fingerprint(const Script *script, const BindOptions *options, const LogicalPlan *plan);
