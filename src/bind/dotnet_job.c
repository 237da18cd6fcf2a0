#include "bind/dotnet_job.h"

#include "bind/assemblies.h"

DotnetCompiler *binder_dotnet(Binder *binder) {
    DotnetOptions options = binder->options->dotnet;
    options.script_text = binder->script->text;
    if (!binder->dotnet) binder->dotnet = dotnet_compiler(&options, binder->arena);
    return binder->dotnet;
}

static DotnetFile file_of(const CatalogFile *file) {
    return (DotnetFile){file->name, file->path, file->bytes, file->size};
}

DotnetScope binder_dotnet_scope(Binder *binder) {
    const Context *context = binder->context;
    DotnetFile *files = ARENA_NEW(binder->arena, DotnetFile, context->assembly_count);
    for (size_t i = 0; i < context->assembly_count; i++) files[i] = file_of(&context->assemblies[i]->file);
    return (DotnetScope){.assembly_count = context->assembly_count,
                         .assemblies = files,
                         .sees_code_behind = in_main_script(binder)};
}

/* Each statement that needs a broken code-behind has reported it. */
static void drop_repeats(Error *errors) {
    for (Error *error = errors; error; error = error->next) {
        for (Error **link = &error->next; *link && *error->place;) {
            Error *other = *link;
            if (strcmp(other->place, error->place) != 0) {
                link = &other->next;
                continue;
            }
            *link = other->next;
            other->next = NULL;
            status_free((Status){other});
        }
    }
}

Status finish_dotnet(Binder *binder, Status errors) {
    if (!binder->dotnet) return errors;
    drop_repeats(errors.error);
    TRY(errors);
    const Deployment *job = binder->deployment;
    DotnetScope scope = binder_dotnet_scope(binder);
    for (size_t i = 0; i < scope.assembly_count; i++)
        dotnet_add_assembly(binder->dotnet, scope.assemblies[i]);
    for (size_t i = 0; i < job->assembly_count; i++)
        dotnet_add_resource(binder->dotnet, file_of(&job->assemblies[i]->file));
    for (size_t i = 0; i < job->resource_count; i++)
        dotnet_add_resource(binder->dotnet, file_of(&job->resources[i]));

    LogicalPlan *plan = binder->plan;
    TRY(dotnet_finish(binder->dotnet, binder->wants_diagnostics, &plan->dotnet));
    if (plan->dotnet.size)
        plan->surroundings =
            lookup_hash((uint64_t[]){plan->surroundings, plan->dotnet.hash}, 2 * sizeof(uint64_t));
    return STATUS_OK;
}
