#include "cluster/coordinator.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cluster/catalog_point.h"
#include "cluster/hosts.h"
#include "cluster/node_memory.h"
#include "cluster/user_code.h"
#include "dotnet/runtime.h"
#include "operators/output.h"
#include "plan/explain.h"
#include "plan/extract_spec.h"

typedef struct Coordinator {
    Dispatcher dispatcher; /* first, so that its address is the coordinator's */
    Cluster *cluster;
    const Job *job;
    Commit commit;
    unsigned runs;  /* of the present stage */
    double started; /* its first run */
} Coordinator;

static Status empty_outputs(const Commit *commit, const Stage *stage) {
    for (size_t i = 0; i < stage->steps.count; i++) {
        const Step *step = stage_step(stage, i);
        if (step->kind == STEP_OUTPUT) TRY(commit_restart_output(&commit->outputs[step->output.rel]));
    }
    return STATUS_OK;
}

static Status complete_outputs(Coordinator *coordinator, const Stage *stage, const Buffer *gathered) {
    Arena scratch = {0};
    NoteList notes = notes_sort(gathered, &scratch);
    Status status = STATUS_OK;
    for (size_t i = 0; i < stage->steps.count && !status.error; i++) {
        const Step *step = stage_step(stage, i);
        if (step->kind == STEP_OUTPUT)
            status = output_complete(stage, step, notes_of_step(notes, i), &coordinator->commit.arena,
                                     &coordinator->commit.outputs[step->output.rel].written);
    }
    arena_free(&scratch);
    return status;
}

static Status run_stage(Dispatcher *dispatcher, const Stage *stage, StageOutcome *outcome) {
    Coordinator *coordinator = (Coordinator *)dispatcher;
    int rank_count = cluster_rank_count(coordinator->cluster);
    if (coordinator->runs++ == 0)
        coordinator->started = clock_seconds();
    else
        TRY(empty_outputs(&coordinator->commit, stage));
    StageResult result = {outcome};
    JobHistory *history = coordinator->job->history;
    bool is_recorded = history && history->keeps_stages;
    if (is_recorded) {
        result.ranks = memory_alloc(rank_count * sizeof *result.ranks);
        result.step_rows = memory_alloc(rank_count * stage->steps.count * sizeof *result.step_rows);
    }
    Status status = worker_lead_stage(coordinator->cluster, stage, &result);
    if (status.error && status.error->in_input) locate_input_error(stage, status.error);
    if (!status.error) status = complete_outputs(coordinator, stage, &outcome->notes);
    if (is_recorded) {
        StageRecord run = {stage->number, coordinator->runs, status.error,
                           coordinator->started - history->start, clock_seconds() - coordinator->started};
        history_add_stage(history, run, stage, &result, &coordinator->commit);
    }
    if (!status.error) coordinator->runs = 0;
    memory_free(result.ranks);
    memory_free(result.step_rows);
    return status;
}

static const char *pending_path(Dispatcher *dispatcher, const Rel *output) {
    return ((Coordinator *)dispatcher)->commit.outputs[output->id].pending;
}

static Status run_job(Coordinator *coordinator) {
    const Job *job = coordinator->job;
    PlanOptions options = {cluster_rank_count(coordinator->cluster), job->extent_size, memory_limit()};
    TRY(catalog_prepare(job->catalog));
    TRY(commit_prepare(&coordinator->commit, job->plan, job->data_root));
    TRY(hosts_check(coordinator->cluster, job->plan, &coordinator->commit,
                    job->checkpoint ? checkpoint_file(job->checkpoint) : NULL));
    TRY(user_code_send(coordinator->cluster, job->plan));
    options.memory = memory_limit(); /* .NET may have taken its share */
    Status status = job->checkpoint
                        ? checkpoint_plan_job(job->checkpoint, coordinator->cluster, &coordinator->commit,
                                              job->plan, &options, &coordinator->dispatcher)
                        : plan_job(job->plan, &options, &coordinator->dispatcher);
    TRY(status);
    Watcher *watcher = coordinator->cluster->watcher;
    if (watcher) watcher->hide(watcher);
    CatalogPoint catalog = catalog_point(job->catalog);
    return commit_apply(&coordinator->commit, catalog_has_changes(job->catalog) ? &catalog.point : NULL);
}

Status coordinator_recover(const char *data_root, Catalog *catalog) {
    CatalogPoint decider = catalog_point(catalog);
    return commit_recover(data_root, &decider.point);
}

Status coordinator_run(Cluster *cluster, const Job *job) {
    Coordinator coordinator = {{run_stage, pending_path}, cluster, .job = job};
    job->history->stage_count = 0; /* of a try with types that were guessed wrongly */
    Status status = run_job(&coordinator);
    if (!status.error) history_add_outputs(job->history, &coordinator.commit);
    dotnet_unload();
    commit_end(&coordinator.commit);
    return status;
}

Status coordinator_survey(Cluster *cluster, const Rel *extract, uint64_t extent_size, Survey *survey) {
    Coordinator coordinator = {{run_stage}, cluster, .job = &(Job){0}};
    PlanOptions options = {cluster_rank_count(cluster), extent_size, memory_limit()};
    return plan_survey(extract, &options, &coordinator.dispatcher, survey);
}

typedef struct Explainer {
    Dispatcher dispatcher;
    const Script *script;
    Buffer *out;
} Explainer;

static Status print_stage(Dispatcher *dispatcher, const Stage *stage, StageOutcome *outcome) {
    (void)outcome; /* the planner's guesses stand */
    explain_stage(stage, ((Explainer *)dispatcher)->script, ((Explainer *)dispatcher)->out);
    return STATUS_OK;
}

static const char *no_pending_path(Dispatcher *dispatcher, const Rel *output) {
    (void)dispatcher;
    return output->output.path.host;
}

Status coordinator_explain(const Job *job, int rank_count, uint64_t memory, Buffer *out) {
    Explainer explainer = {{print_stage, no_pending_path}, job->script, out};
    buffer_printf(out, "%d rank%s. Joins and sorts are planned again from real sizes when the job runs.\n",
                  rank_count, rank_count == 1 ? "" : "s");
    PlanOptions options = {rank_count, job->extent_size, memory ? memory : node_memory_share(1)};
    return plan_job(job->plan, &options, &explainer.dispatcher);
}
