/* --checkpoint: whether the job that a checkpoint holds is this one. */
#include "base/lookup.h"
#include "catalog/catalog_commit.h"
#include "cli/invocation.h"
#include "plan/sampling.h"

static uint64_t fingerprint_of(const Invocation *call, const LogicalPlan *plan) {
    return job_fingerprint(&call->script, &call->bind, plan) ^ catalog_fingerprint(call->bind.catalog);
}

/* The samples steer the planner, and may depend on the clock or on a fault that has passed. */
static uint64_t planned_fingerprint(const Invocation *call, const LogicalPlan *plan) {
    return fingerprint_of(call, plan) ^ lookup_hash(plan->sampled, plan->rel_count * sizeof *plan->sampled);
}

static JobStart start_of(const Invocation *call, const LogicalPlan *plan) {
    const BindOptions *bind = &call->bind;
    return (JobStart){bind->now,
                      {bind->job_id[0], bind->job_id[1]},
                      bind->rank_count,
                      bind->infers_exactly,
                      planned_fingerprint(call, plan),
                      call->request};
}

static void start_as(BindOptions *bind, const JobStart *start) {
    bind->now = start->now;
    memcpy(bind->job_id, start->id, sizeof start->id);
    bind->rank_count = start->rank_count;
    bind->infers_exactly = start->infers_exactly;
}

/* A job that goes on is compiled again as it first was, with the clock of that time. */
static Status take_up_checkpoint(Invocation *call, LogicalPlan *plan) {
    const JobStart now = start_of(call, plan);
    if (!call->has_run) call->fingerprint = fingerprint_of(call, plan);
    const JobStart *first = call->has_run ? NULL : checkpoint_match(call->checkpoint, call->fingerprint);
    size_t stages = call->has_run ? 0 : checkpoint_stage_count(call->checkpoint);
    call->has_run = true;
    if (first) {
        start_as(&call->bind, first);
        Status status = compile(call, plan);
        if (!status.error && planned_fingerprint(call, plan) == first->fingerprint) {
            print_note(call,
                       arena_printf(&call->arena, "going on from the checkpoint, after stage %zu", stages));
            return STATUS_OK;
        }
        status_free(status);
        start_as(&call->bind, &now);
        TRY(compile(call, plan));
    }
    if (stages > 0)
        print_note(call, "the checkpoint is of another script, parameter, input or build: starting anew");
    return checkpoint_start_anew(call->checkpoint, call->fingerprint, &now);
}

/* A job that was killed just after its commit must not insert its rows a second time. */
static Status open_checkpoint(Invocation *call, const LogicalPlan *plan, bool *has_committed) {
    const char *folder = call->options.checkpoint;
    TRY(checkpoint_open(folder, &call->checkpoint));
    call->request = job_fingerprint(&call->script, &call->bind, plan);
    const JobStart *held = checkpoint_start(call->checkpoint);
    if (!held) return STATUS_OK;
    Status status = catalog_has_committed(call->bind.catalog, held->id[0], has_committed);
    if (*has_committed && held->request != call->request)
        status = status_hint(
            run_error("the job of the checkpoint in '%s' has committed, and this one differs in its script, "
                      "parameters, inputs or build",
                      folder),
            "if that job was all that you wanted, it is done; to run this one too, remove the checkpoint");
    if (status.error) {
        checkpoint_leave(call->checkpoint);
        call->checkpoint = NULL;
    }
    if (!status.error && *has_committed)
        print_note(call, "the job of the checkpoint has committed already: nothing is left to do");
    return status;
}

Status use_checkpoint(Invocation *call, LogicalPlan *plan, bool *has_committed) {
    if (!call->checkpoint) TRY(open_checkpoint(call, plan, has_committed));
    if (*has_committed) return STATUS_OK;
    TRY(take_up_checkpoint(call, plan));
    catalog_set_checkpoint(call->bind.catalog, call->bind.job_id[0]);
    return STATUS_OK;
}
