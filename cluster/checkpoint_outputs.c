#include "cluster/checkpoint_outputs.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"

const char *saved_output_name(const SavedOutput *output, Arena *arena) {
    return arena_printf(arena, "output-%u-%u", output->rel, output->index);
}

static const char *saved_path(const char *folder, const SavedOutput *output, Arena *arena) {
    return arena_printf(arena, "%s/%s", folder, saved_output_name(output, arena));
}

static Status link_or_copy(const char *from, const char *to) {
    unlink(to);
    if (link(from, to) == 0) return STATUS_OK;
    struct stat about;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return system_error("read", from);
    int copy = fstat(source, &about) == 0
                   ? open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, about.st_mode & 0777)
                   : -1;
    Status status = copy < 0 ? system_error("write", to) : file_copy(source, copy, to);
    close(source);
    return copy < 0 ? status : status_first(status, file_sync_and_close(copy, to));
}

static Status save_file(const WrittenFile *file, const char *folder, Arena *arena, Buffer *record,
                        SavedOutput *output) {
    const char *path = saved_path(folder, output, arena);
    struct stat about;
    TRY(link_or_copy(file->pending, path));
    if (stat(path, &about) != 0) return system_error("read", path);
    output->saved = old_file_of(&about);
    output->name = span_put_text(record, file->name);
    output->stored = span_put_text(record, strrchr(file->pending, '/'));
    return STATUS_OK;
}

Status outputs_save(const Commit *commit, const uint32_t *rels, size_t count, const char *folder,
                    Arena *arena, Buffer *record, Span *saved) {
    SavedOutput *outputs = NULL;
    size_t output_count = 0;
    for (size_t i = 0; i < count; i++) {
        const WrittenFiles *written = &commit->outputs[rels[i]].written;
        for (size_t f = 0; f < written->count; f++) {
            SavedOutput output = {rels[i], f, written->files[f].rows, written->files[f].bytes};
            TRY(save_file(&written->files[f], folder, arena, record, &output));
            ARENA_PUSH(arena, outputs, output_count, output);
        }
    }
    *saved = SPAN_PUT(record, outputs, output_count);
    return STATUS_OK;
}

bool outputs_are_intact(const char *folder, const void *record, Span saved, Arena *arena) {
    for (size_t i = 0; i < saved.count; i++) {
        const SavedOutput *output = &STAGE_ITEMS(record, SavedOutput, saved)[i];
        struct stat about;
        if (stat(saved_path(folder, output, arena), &about) != 0) return false;
        OldFile now = old_file_of(&about);
        if (now.size != output->saved.size || now.modified != output->saved.modified) return false;
    }
    return true;
}

Status outputs_restore(Commit *commit, const char *folder, const void *record, Span saved) {
    Arena *arena = &commit->arena;
    for (size_t i = 0; i < saved.count; i++) {
        const SavedOutput *file = &STAGE_ITEMS(record, SavedOutput, saved)[i];
        PendingOutput *output = &commit->outputs[file->rel];
        const char *pending =
            arena_printf(arena, "%s%s", output->pending,
                         output->rel->output.file_set ? STAGE_ITEMS(record, char, file->stored) : "");
        TRY(link_or_copy(saved_path(folder, file, arena), pending));
        ARENA_PUSH(arena, output->written.files, output->written.count,
                   (WrittenFile){STAGE_ITEMS(record, char, file->name), pending, file->rows, file->bytes});
    }
    return STATUS_OK;
}
