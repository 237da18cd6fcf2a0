#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "bind/bind.h"
#include "catalog/catalog_commit.h"
#include "cli/options.h"
#include "cluster/coordinator.h"
#include "column/calendar.h"
#include "plan/rewrite.h"

typedef struct Invocation {
    Arena arena;
    Options options;
    Cluster *cluster; /* NULL where no MPI is needed */
    Script script;
    BindOptions bind;
    size_t warnings_printed;
    Checkpoint *checkpoint; /* or NULL */
    uint64_t fingerprint;   /* of the first plan that ran: a later start finds the checkpoint by it */
    uint64_t request;       /* see JobStart */
    bool has_run;
    Job job;
} Invocation;

static int64_t ticks_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return UNIX_EPOCH_TICKS + now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / 100;
}

/* Absolute, since ranks on other hosts may start in another folder. */
static Status find_folder(Invocation *call, const char *what, const char **folder) {
    struct stat about;
    char absolute[PATH_MAX];
    if (!realpath(*folder, absolute) || stat(absolute, &about) != 0)
        return status_as(system_error(arena_printf(&call->arena, "use %s", what), *folder), ERROR_COMPILE);
    if (!S_ISDIR(about.st_mode)) return compile_error(0, "%s '%s' is not a folder", what, *folder);
    *folder = arena_text(&call->arena, absolute, strlen(absolute));
    return STATUS_OK;
}

static Status survey_on_cluster(void *context, const Rel *extract, Survey *survey) {
    const Invocation *call = context;
    return coordinator_survey(call->cluster, extract, call->options.extent_size, survey);
}

static Status prepare(Invocation *call) {
    Options *options = &call->options;
    TRY(find_folder(call, "the data root", &options->data_root));
    for (size_t i = 0; i < options->mount_count; i++)
        TRY(find_folder(call, "the mount", &options->mounts[i].folder));
    call->bind = (BindOptions){{options->data_root, options->mount_count, options->mounts},
                               ticks_now(),
                               options->param_count,
                               options->params,
                               call->cluster ? cluster_rank_count(call->cluster) : 1,
                               .survey = call->cluster ? survey_on_cluster : NULL,
                               .context = call};
    call->bind.dotnet =
        (DotnetOptions){options->script, options->reference_count, options->references, options->debug};
    call->bind.catalog = catalog_open(options->data_root, call->bind.now, &call->arena);
    if (getentropy(call->bind.job_id, sizeof call->bind.job_id) != 0) return system_error("name", "the job");
    return script_load(options->script, &call->arena, &call->script);
}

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

/* In one write, so that a launcher's own words do not land inside it. */
static void print_message(const Invocation *call, const char *severity, const char *place, SourcePos pos,
                          const char *message, const char *hint) {
    Buffer text = {0};
    bool in_script = pos && call->script.text && !*place;
    if (in_script) {
        LineColumn at = script_locate(&call->script, pos);
        buffer_printf(&text, "%s:%u:%u", call->script.name, at.line, at.column);
    } else {
        buffer_printf(&text, "%s", *place ? place : "usql-mpi");
    }
    buffer_printf(&text, ": %s: %s\n", severity, message);
    if (in_script) script_excerpt(&call->script, pos, &text);
    if (*hint) buffer_printf(&text, "hint: %s\n", hint);
    fwrite(text.bytes, 1, text.size, stderr);
    buffer_free(&text);
}

static void print_note(const Invocation *call, const char *note) {
    if (!call->options.quiet) print_message(call, "note", "", 0, note, "");
}

static Status compile(Invocation *call, LogicalPlan *plan) {
    catalog_discard(call->bind.catalog);
    Status status = bind_script(&call->script, &call->bind, &call->arena, plan);
    for (; call->warnings_printed < plan->warning_count && !call->options.quiet; call->warnings_printed++) {
        const Warning *warning = &plan->warnings[call->warnings_printed];
        print_message(call, "warning", "", warning->pos, warning->message, "");
    }
    TRY(status);
    rewrite_plan(plan, &call->arena);
    if (!plan->drops_guessed_files) return STATUS_OK;
    return (Status){error_new(ERROR_MISTYPED, 0, "the types of EXTRACT * cannot be tested")};
}

static uint64_t fingerprint_of(const Invocation *call, const LogicalPlan *plan) {
    return job_fingerprint(&call->script, &call->bind, plan) ^ catalog_fingerprint(call->bind.catalog);
}

static JobStart start_of(const Invocation *call, const LogicalPlan *plan) {
    const BindOptions *bind = &call->bind;
    return (JobStart){bind->now,
                      {bind->job_id[0], bind->job_id[1]},
                      bind->rank_count,
                      bind->infers_exactly,
                      fingerprint_of(call, plan),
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
    if (!call->has_run) call->fingerprint = now.fingerprint;
    const JobStart *first = call->has_run ? NULL : checkpoint_match(call->checkpoint, call->fingerprint);
    size_t stages = call->has_run ? 0 : checkpoint_stage_count(call->checkpoint);
    call->has_run = true;
    if (first) {
        start_as(&call->bind, first);
        Status status = compile(call, plan);
        if (!status.error && fingerprint_of(call, plan) == first->fingerprint) {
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

static Status act(Invocation *call, LogicalPlan *plan) {
    const Options *options = &call->options;
    call->job = (Job){&call->script,
                      plan,
                      options->extent_size,
                      .stats_path = options->stats_path,
                      .data_root = options->data_root,
                      .catalog = call->bind.catalog};
    if (options->action == ACTION_CHECK) return STATUS_OK;
    if (options->action == ACTION_EXPLAIN) return explain(call);
    TRY(cluster_check_launch(call->cluster));
    bool has_committed = false;
    if (options->checkpoint && !call->checkpoint) TRY(open_checkpoint(call, plan, &has_committed));
    if (has_committed) return STATUS_OK;
    if (call->checkpoint) {
        TRY(take_up_checkpoint(call, plan));
        catalog_set_checkpoint(call->bind.catalog, call->bind.job_id[0]);
    }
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

/* All that rank 0 does and the others do not. */
static Status lead(Invocation *call) {
    if (call->options.action == ACTION_HELP) return print(options_help);
    if (call->options.action == ACTION_VERSION) return print("usql-mpi " USQL_VERSION "\n");
    TRY(prepare(call));
    if (call->options.action == ACTION_RUN)
        TRY(coordinator_recover(call->options.data_root, call->bind.catalog));
    call->bind.infers_exactly = call->options.action == ACTION_CHECK; /* no run will test a guess */
    LogicalPlan *plan = ARENA_NEW(&call->arena, LogicalPlan, 1);
    Status status = compile(call, plan);
    if (!status.error) status = act(call, plan);
    return status.error && plan->has_guesses ? try_exact_types(call, plan, status) : status;
}

int main(int argc, char **argv) {
    Invocation call = {0};
    Status status = options_parse(argc, argv, &call.arena, &call.options);
    bool runs_stages = !status.error && call.options.action == ACTION_RUN;
    if (runs_stages || cluster_has_launcher()) call.cluster = cluster_start(&call.options.cluster);

    /* The other ranks exit with 0: a launcher ends the job at the first failure, and could cut the message
     * off. */
    int exit_status = 0;
    if (!call.cluster || cluster_rank(call.cluster) == 0) {
        if (!status.error) status = lead(&call);
        if (call.job.catalog && runs_stages) catalog_reclaim(call.job.catalog);
        if (call.bind.catalog) catalog_close(call.bind.catalog);
        checkpoint_close(call.checkpoint, !status.error);
        for (const Error *error = status.error; error; error = error->next)
            print_message(&call, "error", error->place, error->pos, error->message, error->hint);
        if (status.error) exit_status = status.error->kind == ERROR_COMPILE ? 2 : 1;
    }
    if (call.cluster) cluster_finish(call.cluster);
    status_free(status);

    arena_free(&call.arena);
    return exit_status;
}
