#include "cluster/commit_sinks.h"

#include <fcntl.h>
#include <unistd.h>

static Status create_in_folder(Commit *commit, const PendingSink *sink, const char *name, const char **path) {
    *path = arena_printf(&commit->arena, "%s/%s", sink->folder, name);
    int fd = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) return system_error("write", sink->rel->output.path.shown);
    close(fd);
    return STATUS_OK;
}

static Status add_sink(Commit *commit, const Rel *rel) {
    const OutputRel *output = &rel->output;
    JournalEntry entry = {"", ""};
    TRY(commit_create_folder(commit, output->path.host, output->path.shown, &entry));
    PendingSink sink = {output->sink, rel, entry.target, entry.pending};
    if (output->format.is_share)
        TRY(output->sink->kind == SINK_COMMAND ? create_in_folder(commit, &sink, "whole", &sink.whole.pending)
                                               : commit_create_file(commit, rel, &sink.whole));
    ARENA_PUSH(&commit->arena, commit->sinks, commit->sink_count, sink);
    return STATUS_OK;
}

Status sinks_create_output(Commit *commit, const Rel *rel) {
    size_t at = 0;
    while (at < commit->sink_count && commit->sinks[at].sink != rel->output.sink) at++;
    if (at == commit->sink_count) TRY(add_sink(commit, rel));
    PendingSink *sink = &commit->sinks[at];
    const char *path;
    TRY(create_in_folder(commit, sink, arena_printf(&commit->arena, "%zu", sink->table_count), &path));
    ARENA_PUSH(&commit->arena, sink->tables, sink->table_count, path);
    commit->outputs[rel->id] = (PendingOutput){rel, path, NO_MODE};
    return STATUS_OK;
}

Status sinks_check(const Commit *commit) {
    for (size_t i = 0; i < commit->sink_count; i++) {
        const PendingSink *sink = &commit->sinks[i];
        if (sink->sink->kind != SINK_SQLITE) continue;
        for (size_t f = 0; f < commit->file_count; f++)
            if (strcmp(commit->files[f].target, sink->target) == 0)
                return compile_error(sink->rel->pos, "the output '%s' is the database of the sink '%s'",
                                     commit->files[f].shown, sink->sink->name);
        TRY(status_at(database_check(sink), sink->rel->pos));
    }
    return STATUS_OK;
}

static Status join_tables(const PendingSink *sink) {
    if (!sink->whole.pending) return STATUS_OK;
    TRY(output_join(sink->rel, sink->tables, sink->table_count, sink->whole.pending));
    if (sink->whole.rel && sink->whole.mode != NO_MODE) chmod(sink->whole.pending, sink->whole.mode);
    for (size_t t = 0; t < sink->table_count; t++) unlink(sink->tables[t]);
    return STATUS_OK;
}

Status sinks_deliver(Commit *commit) {
    for (size_t i = 0; i < commit->sink_count; i++)
        TRY(status_at(join_tables(&commit->sinks[i]), commit->sinks[i].rel->pos));
    TRY(databases_load(commit));
    for (size_t i = 0; i < commit->sink_count; i++) {
        const PendingSink *sink = &commit->sinks[i];
        if (sink->sink->kind != SINK_COMMAND) continue;
        const char *input = sink->whole.pending ? sink->whole.pending : sink->tables[0];
        TRY(status_at(command_run(sink->sink, commit->data_root, input), sink->rel->pos));
    }
    return STATUS_OK;
}
