/* The command line and the script -> a plan. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "bind/flow.h"
#include "catalog/catalog_commit.h"
#include "cli/invocation.h"
#include "column/calendar.h"
#include "plan/rewrite.h"
#include "plan/sampling.h"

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
    *folder = arena_string(&call->arena, absolute);
    return STATUS_OK;
}

static Status survey_on_cluster(void *context, const Rel *extract, Survey *survey) {
    const Invocation *call = context;
    return coordinator_survey(call->cluster, extract, call->options.extent_size, survey);
}

static void note_code_file(void *context, const char *path) {
    Invocation *call = context;
    ARENA_PUSH(&call->arena, call->code_files, call->code_file_count, path);
}

static Status load_flow(Invocation *call) {
    const Options *options = &call->options;
    call->bind.dialect = script_dialect(&call->script);
    if (call->bind.dialect == DIALECT_USQL) {
        if (!options->flow) return STATUS_OK;
        return status_hint(
            compile_error(0, "--flow is for Data Accelerator scripts, but '%s' is U-SQL", options->script),
            "a Data Accelerator script starts with the line --DataXQuery--");
    }
    if (!options->flow)
        return compile_error(
            0, "'%s' is a Data Accelerator script, and needs --flow FILE for its input and sinks",
            options->script);
    if (options->param_count) return compile_error(0, "a Data Accelerator script takes no --param");
    Flow *flow = ARENA_NEW(&call->arena, Flow, 1);
    call->bind.flow = flow;
    return flow_load(options->flow, &call->arena, flow);
}

Status find_folders(Invocation *call) {
    Options *options = &call->options;
    if (options->data_root) TRY(find_folder(call, "the data root", &options->data_root));
    for (size_t i = 0; i < options->mount_count; i++)
        TRY(find_folder(call, "the mount", &options->mounts[i].folder));
    return STATUS_OK;
}

Status prepare_to_compile(Invocation *call) {
    const Options *options = &call->options;
    TRY(find_folders(call));
    call->bind = (BindOptions){{options->data_root, options->mount_count, options->mounts},
                               ticks_now(),
                               options->param_count,
                               options->params,
                               call->cluster ? cluster_rank_count(call->cluster) : 1,
                               .survey = call->cluster ? survey_on_cluster : NULL,
                               .note_code_file = note_code_file,
                               .context = call};
    call->bind.dotnet =
        (DotnetOptions){options->script, options->reference_count, options->references, options->debug};
    call->bind.catalog = catalog_open(options->data_root, call->bind.now, &call->arena);
    if (getentropy(call->bind.job_id, sizeof call->bind.job_id) != 0) return system_error("name", "the job");
    TRY(script_load(options->script, &call->arena, &call->script));
    return load_flow(call);
}

Status compile(Invocation *call, LogicalPlan *plan) {
    catalog_discard(call->bind.catalog);
    Status status = bind_script(&call->script, &call->bind, &call->arena, plan);
    for (; call->warnings_printed < plan->warning_count && !call->options.quiet; call->warnings_printed++) {
        const Warning *warning = &plan->warnings[call->warnings_printed];
        print_message(call, "warning", "", warning->pos, warning->message, "");
    }
    TRY(status);
    if (call->options.action == ACTION_RUN) TRY(accounts_check(call, plan));
    rewrite_plan(plan, &call->arena);
    if (plan->drops_guessed_files)
        return (Status){error_new(ERROR_MISTYPED, 0, "the types of EXTRACT * cannot be tested")};
    if (call->options.action != ACTION_CHECK) sample_inputs(plan, &call->arena);
    return STATUS_OK;
}
