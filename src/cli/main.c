#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "catalog/catalog_commit.h"
#include "cli/invocation.h"
#include "lsp/server.h"

static Status print(const char *text) {
    return fputs(text, stdout) >= 0 && fflush(stdout) == 0 ? STATUS_OK
                                                           : system_error("write", "standard output");
}

static Status explain(Invocation *call) {
    Buffer text = {0};
    int rank_count = call->cluster ? cluster_rank_count(call->cluster) : 1;
    Status status = coordinator_explain(&call->job, rank_count, call->options.cluster.memory, &text);
    if (!status.error) status = print(text.bytes);
    buffer_free(&text);
    return status;
}

static Status act(Invocation *call, LogicalPlan *plan) {
    const Options *options = &call->options;
    call->job = (Job){&call->script,
                      plan,
                      options->extent_size,
                      &call->history,
                      .data_root = options->data_root,
                      .catalog = call->bind.catalog};
    if (options->action == ACTION_CHECK) return STATUS_OK;
    if (options->action == ACTION_EXPLAIN) return explain(call);
    TRY(cluster_check_launch(call->cluster));
    TRY(accounts_start(call, plan));
    bool has_committed = false;
    if (options->checkpoint) TRY(use_checkpoint(call, plan, &has_committed));
    if (has_committed) return STATUS_OK;

    call->job.checkpoint = call->checkpoint;
    return coordinator_run(call->cluster, &call->job);
}

/* A failure may be due to types that EXTRACT * guessed. It stands if a look at every value bears them out. */
static Status try_exact_types(Invocation *call, LogicalPlan *plan, Status first) {
    call->bind.infers_exactly = true;
    Status status = compile(call, plan);
    if (first.error->kind != ERROR_MISTYPED && !plan->guesses_were_wrong) return status_first(first, status);
    status_free(first);
    return status.error ? status : act(call, plan);
}

static void start_watching(Invocation *call) {
    const Options *options = &call->options;
    call->history = (JobHistory){.start = clock_seconds(),
                                 options->stats_path || options->report_path,
                                 cluster_rank_count(call->cluster)};
    progress_start(&call->progress, &call->script, call->history.start);
    if (!options->quiet) cluster_watch(call->cluster, &call->progress.watcher);
}

static void stop_watching(Invocation *call, Status status) {
    progress_clear(&call->progress);
    if (!call->options.quiet) progress_print_outputs(&call->history);
    accounts_finish(call, status);
    arena_free(&call->history.arena);
}

static Status serve_editor(Invocation *call) {
    const Options *options = &call->options;
    TRY(find_folders(call));
    LspOptions served = {{options->data_root, options->mount_count, options->mounts},
                         options->flow,
                         options->reference_count,
                         USQL_VERSION};
    return lsp_serve(&served, STDIN_FILENO, stdout) ? STATUS_OK
                                                    : run_error("the editor left with no shutdown request");
}

/* All that rank 0 does and the others do not. */
static Status lead(Invocation *call) {
    if (call->options.action == ACTION_HELP) return print(options_help);
    if (call->options.action == ACTION_VERSION) return print("usql-mpi " USQL_VERSION "\n");
    if (call->options.action == ACTION_LSP) return serve_editor(call);
    TRY(prepare_to_compile(call));
    if (call->options.action == ACTION_RUN)
        TRY(coordinator_recover(call->options.data_root, call->bind.catalog));
    call->bind.infers_exactly = /* where no run will test a guess */
        call->options.action == ACTION_CHECK || (call->options.action == ACTION_EXPLAIN && call->bind.flow);
    LogicalPlan *plan = ARENA_NEW(&call->arena, LogicalPlan, 1);
    Status status = compile(call, plan);
    if (!status.error) status = act(call, plan);
    bool may_be_mistyped = status.error && status.error->kind != ERROR_COMMIT && plan->has_guesses;
    return may_be_mistyped ? try_exact_types(call, plan, status) : status;
}

int main(int argc, char **argv) {
    reserve_standard_streams();
    Invocation call = {0};
    Status status = options_parse(argc, argv, &call.arena, &call.options);
    bool runs_stages = !status.error && call.options.action == ACTION_RUN;
    if (runs_stages || (call.options.action != ACTION_LSP && cluster_has_launcher()))
        call.cluster = cluster_start(&call.options.cluster);

    /* The other ranks exit with 0: a launcher ends the job at the first failure, and could cut the message
     * off. */
    int exit_status = 0;
    if (!call.cluster || cluster_rank(call.cluster) == 0) {
        if (runs_stages) start_watching(&call);
        if (!status.error) status = lead(&call);
        if (call.job.catalog && runs_stages) catalog_reclaim(call.job.catalog);
        if (call.bind.catalog) catalog_close(call.bind.catalog);
        checkpoint_close(call.checkpoint, !status.error);
        if (runs_stages) stop_watching(&call, status);
        for (const Error *error = status.error; error; error = error->next)
            print_message(&call, "error", error->place, error->pos, error->message, error->hint);
        if (status.error) exit_status = status.error->kind == ERROR_COMPILE ? 2 : 1;
    }
    if (call.cluster) cluster_finish(call.cluster);
    status_free(status);
    arena_free(&call.arena);
    return exit_status;
}
