#include <stdlib.h>

#include "base/memory.h"
#include "formats/file_encoder.h"
#include "formats/file_sink.h"
#include "operators/output.h"

typedef struct Completion {
    FileEncoder encoder;
    FileSink sink;
    Buffer bytes;
    Arena scratch;
} Completion;

static const OutputNote *output_note(const Note *note) { return (const OutputNote *)note->bytes; }

static const char *file_name(const Note *note) { return (const char *)(output_note(note) + 1); }

static int compare_places(const void *left, const void *right) {
    const WrittenSegment *a = &output_note(left)->segment, *b = &output_note(right)->segment;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file)
                              : (a->offset > b->offset) - (a->offset < b->offset);
}

/* The notes are those of one file's segments, in order. */
static Status complete_file(Completion *self, const Note *notes, size_t count, WrittenFile *file) {
    WrittenPart *parts = ARENA_NEW(&self->scratch, WrittenPart, count);
    WrittenSegment last = {0};
    for (size_t i = 0; i < count; i++) {
        last = output_note(&notes[i])->segment;
        const char *index = strchr(file_name(&notes[i]), '\0') + 1;
        parts[i] = (WrittenPart){last.offset, index, notes[i].bytes + notes[i].size - index};
        file->rows += last.rows;
    }
    Writer *writer = self->encoder.writer;
    self->bytes.size = 0;
    if (writer->spec->format->is_share) {
        output_list_parts(parts, count, last.offset + last.size, &self->bytes);
    } else {
        if (count == 0) TRY(file_encoder_head(&self->encoder, false, &self->bytes));
        if (writer->type->tail) TRY(writer->type->tail(writer, parts, count, &self->bytes));
    }
    file->bytes = last.offset + last.size + self->bytes.size;
    return file_sink_write(&self->sink, last.file, last.offset + last.size, self->bytes.bytes,
                           self->bytes.size);
}

static Status complete_files(Completion *self, NoteList list, Arena *arena, WrittenFiles *written) {
    Note *notes = ARENA_NEW(&self->scratch, Note, list.count);
    for (size_t i = 0; i < list.count; i++) notes[i] = list.notes[i];
    qsort(notes, list.count, sizeof *notes, compare_places);
    const FileSink *sink = &self->sink;
    if (!sink->is_set) {
        ARENA_PUSH(arena, written->files, written->count,
                   (WrittenFile){"", arena_text(arena, sink->path, strlen(sink->path))});
        return complete_file(self, notes, list.count, written->files);
    }
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        uint64_t number = output_note(&notes[first])->segment.file;
        while (end < list.count && output_note(&notes[end])->segment.file == number) end++;
        const char *name = file_name(&notes[first]);
        WrittenFile file = {arena_text(arena, name, strlen(name)),
                            numbered_file_path(sink->path, number, arena)};
        TRY(complete_file(self, notes + first, end - first, &file));
        ARENA_PUSH(arena, written->files, written->count, file);
    }
    return STATUS_OK;
}

Status output_complete(const Stage *stage, const Step *step, NoteList notes, Arena *arena,
                       WrittenFiles *written) {
    *written = (WrittenFiles){0};
    const char *name = STAGE_ITEMS(stage, char, step->output.name);
    Completion self = {
        .sink = {STAGE_ITEMS(stage, char, step->output.pending_path), name, step->output.is_set}};
    self.encoder =
        (FileEncoder){writer_new(output_write_spec(stage, step, &self.scratch)), compression_of(name)};
    Status status = complete_files(&self, notes, arena, written);
    if (!status.error) status = file_sink_sync(&self.sink);
    file_sink_free(&self.sink);
    file_encoder_free(&self.encoder);
    buffer_free(&self.bytes);
    arena_free(&self.scratch);
    return status_at(status, step->pos);
}
