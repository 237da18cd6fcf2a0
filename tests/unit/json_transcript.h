/* Reads JSON as a job does and writes the rows as JSON again, for the unit test and the fuzzer. */
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "formats/reader.h"
#include "formats/writer.h"
#include "partition/window.h"

static const FileFormat json_format = {FORMAT_JSON};

/* In place of an extent size: the text after the first batch goes to another reader. */
#define SPREAD ((size_t)0)
#define UNCUT ((size_t)1 << 40)

/* There is one such file at a time. */
static InputFile file_holding(const char *text, size_t size) {
    static int fd = -1;
    static char path[32];
    if (fd < 0) fd = memfd_create("json", 0);
    if (ftruncate(fd, 0) != 0 || pwrite(fd, text, size, 0) != (ssize_t)size) abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return (InputFile){{.host = path, .shown = "in.json"}, size};
}

typedef struct Transcriber {
    const InputFile *file;
    Reader *reader, *fed;
    Writer *writer;
    Arena scratch;
    Buffer chunk, *out;
} Transcriber;

static Status copy_batches(Transcriber *self, Reader *reader, size_t most) {
    for (Batch batch = {1}; batch.rows > 0 && most > 0; most--) {
        arena_reset(&self->scratch);
        TRY(reader->type->next(reader, &self->scratch, &batch));
        if (batch.rows > 0) TRY(self->writer->type->rows(self->writer, &batch, self->out));
    }
    return STATUS_OK;
}

static Status copy_extent(Transcriber *self, Extent extent, bool spreads) {
    TRY(json_reader_type.start(self->reader, self->file, extent));
    if (!spreads || self->reader->is_indivisible) return copy_batches(self, self->reader, SIZE_MAX);
    TRY(copy_batches(self, self->reader, 1));
    self->fed = reader_new(self->reader->spec);
    for (RecordText text;;) {
        TRY(json_reader_type.next_text(self->reader, &text));
        if (text.size == 0) return STATUS_OK;
        size_t padded = text.size + 2 * (size_t)WINDOW_PADDING;
        char *copy = memset(buffer_reserve(&self->chunk, padded), '7', padded);
        text.bytes = memcpy(copy + WINDOW_PADDING, text.bytes, text.size);
        TRY(json_reader_type.start_text(self->fed, self->file, text));
        TRY(copy_batches(self, self->fed, SIZE_MAX));
    }
}

/* Sets `out` to the rows, and then "LINE: MESSAGE; HINT" if there is an error. Unwanted columns come last. */
static void transcribe(const InputFile *file, const FileColumn *columns, size_t count, size_t extent_size,
                       Buffer *out) {
    ReadSpec read = {&json_format, count, columns};
    WriteSpec write = {&json_format, 0, columns};
    while (write.column_count < count && columns[write.column_count].wanted) write.column_count++;
    Transcriber self = {file, reader_new(&read), NULL, writer_new(&write), .out = out};
    ExtentList list = {&(Arena){0}};
    out->size = 0;
    Status status =
        json_reader_type.cut(self.reader, file, (Cutting){0, extent_size ? extent_size : UNCUT}, &list);
    for (size_t e = 0; e < list.count && !status.error; e++)
        status = copy_extent(&self, list.extents[e], extent_size == SPREAD);
    if (status.error) {
        uint64_t line = 0;
        status_free(
            json_reader_type.line_at(self.reader, file, (Extent){0}, status.error->input_offset, &line));
        buffer_printf(out, "%" PRIu64 ": %s%s; %s", line,
                      status.error->kind == ERROR_MISTYPED ? "mistyped: " : "", status.error->message,
                      status.error->hint);
    }
    *buffer_reserve(out, 1) = '\0';
    status_free(status);
    reader_free(self.reader);
    reader_free(self.fed);
    writer_free(self.writer);
    arena_free(&self.scratch);
    arena_free(list.arena);
    buffer_free(&self.chunk);
}
