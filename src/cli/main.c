#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "bind/bind.h"
#include "cli/options.h"
#include "cluster/coordinator.h"
#include "column/calendar.h"
#include "plan/rewrite.h"

typedef struct Invocation {
    Arena arena;
    Options options;
    Cluster *cluster; /* NULL where no MPI is needed */
    Script script;
    Job job;
} Invocation;

static int64_t ticks_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return UNIX_EPOCH_TICKS + now.tv_sec * TICKS_PER_SECOND + now.tv_nsec / 100;
}

/* Absolute, since ranks on other hosts may start in another folder. */
static Status find_data_root(const char *given, char absolute[PATH_MAX]) {
    struct stat about;
    if (!realpath(given, absolute) || stat(absolute, &about) != 0)
        return status_as(system_error("use the data root", given), ERROR_COMPILE);
    return S_ISDIR(about.st_mode) ? STATUS_OK : compile_error(0, "the data root '%s' is not a folder", given);
}

static Status compile(Invocation *call, LogicalPlan *plan) {
    const Options *options = &call->options;
    char data_root[PATH_MAX];
    TRY(find_data_root(options->data_root, data_root));
    TRY(script_load(options->script, &call->arena, &call->script));
    BindOptions bind = {data_root, ticks_now(), options->param_count, options->params,
                        call->cluster ? cluster_rank_count(call->cluster) : 1};
    return bind_script(&call->script, &bind, &call->arena, plan);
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
static void print_message(const Invocation *call, const char *severity, SourcePos pos, const char *message,
                          const char *hint) {
    Buffer text = {0};
    bool in_script = pos && call->script.text && call->job.input_place.size == 0;
    if (in_script) {
        LineColumn place = script_locate(&call->script, pos);
        buffer_printf(&text, "%s:%u:%u", call->script.name, place.line, place.column);
    } else {
        buffer_printf(&text, "%s", call->job.input_place.size ? call->job.input_place.bytes : "usql-mpi");
    }
    buffer_printf(&text, ": %s: %s\n", severity, message);
    if (in_script) script_excerpt(&call->script, pos, &text);
    if (*hint) buffer_printf(&text, "hint: %s\n", hint);
    fwrite(text.bytes, 1, text.size, stderr);
    buffer_free(&text);
}

static void print_warnings(const Invocation *call, const LogicalPlan *plan) {
    for (size_t i = 0; i < plan->warning_count && !call->options.quiet; i++)
        print_message(call, "warning", plan->warnings[i].pos, plan->warnings[i].message, "");
}

/* All that rank 0 does and the others do not. */
static Status lead(Invocation *call) {
    const Options *options = &call->options;
    if (options->action == ACTION_HELP) return print(options_help);
    if (options->action == ACTION_VERSION) return print("usql-mpi " USQL_VERSION "\n");
    LogicalPlan *plan = ARENA_NEW(&call->arena, LogicalPlan, 1);
    Status compiled = compile(call, plan);
    print_warnings(call, plan);
    TRY(compiled);
    rewrite_plan(plan, &call->arena);
    call->job = (Job){&call->script, plan, options->extent_size, .stats_path = options->stats_path};
    if (options->action == ACTION_CHECK) return STATUS_OK;
    if (options->action == ACTION_EXPLAIN) return explain(call);
    TRY(cluster_check_launch(call->cluster));
    return coordinator_run(call->cluster, &call->job);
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
        for (const Error *error = status.error; error; error = error->next)
            print_message(&call, "error", error->pos, error->message, error->hint);
        if (status.error) exit_status = status.error->kind == ERROR_COMPILE ? 2 : 1;
    }
    if (call.cluster) cluster_finish(call.cluster);
    status_free(status);
    buffer_free(&call.job.input_place);
    arena_free(&call.arena);
    return exit_status;
}
