/* Reads a text file as a job would, and writes down all that comes of it. The fuzz target uses this too. */
#pragma once

#include <inttypes.h>

#include "formats/text_reader.h"

typedef struct Method {
    uint64_t extent_size;
    ScanPath path;
    bool is_spread; /* all but the first batch goes through next_text to a second reader */
} Method;

typedef struct Outcome {
    Buffer rows;   /* each value followed by 0x01, and each row by 0x02; a null is 0x03 */
    Buffer faults; /* "LINE: CAUSE <TEXT>\n" for each bad row; then "LINE: ERROR", if there is one */
    bool was_cut_again;
    size_t extent_count;
    uint64_t lines_before; /* the extent that is being read */
} Outcome;

static inline void outcome_free(Outcome *outcome) {
    buffer_free(&outcome->rows);
    buffer_free(&outcome->faults);
}

static inline bool same_bytes(const Buffer *a, const Buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, a->size) == 0);
}

static inline Status note_bad_row(void *context, const BadRow *row) {
    Outcome *outcome = context;
    buffer_printf(&outcome->faults, "%" PRIu64 ": %s <%.*s>\n", outcome->lines_before + row->lines_before + 1,
                  row->cause, (int)row->length, row->text);
    return STATUS_OK;
}

static inline void note_value(const Vector *column, size_t row, Buffer *out) {
    if (vector_is_null(column, row))
        buffer_append(out, "\3", 1);
    else if (column->type == TYPE_STRING)
        buffer_append(out, str_bytes(&column->str[row]), str_length(&column->str[row]));
    else if (column->type != TYPE_NONE)
        buffer_printf(out, "%" PRId64, column->i64[row]);
    buffer_append(out, "\1", 1);
}

static inline Status note_batches(Reader *reader, size_t most, Outcome *outcome) {
    for (Batch batch = {1}; most > 0 && batch.rows > 0; most--) {
        TRY(reader->type->next(reader, NULL, &batch));
        for (size_t row = 0; row < batch.rows; row++) {
            for (size_t c = 0; c < batch.column_count; c++)
                note_value(&batch.columns[c], row, &outcome->rows);
            buffer_append(&outcome->rows, "\2", 1);
        }
    }
    outcome->lines_before += reader->lines;
    return STATUS_OK;
}

static inline Status note_spread(Reader *feeder, Reader *fed, const InputFile *file, Outcome *outcome) {
    TRY(note_batches(feeder, 1, outcome));
    for (RecordText text;;) {
        TRY(feeder->type->next_text(feeder, &text));
        if (text.size == 0) return STATUS_OK;
        TRY(fed->type->start_text(fed, file, text));
        TRY(note_batches(fed, SIZE_MAX, outcome));
    }
}

static inline Reader *reader_on_path(const ReadSpec *spec, ScanPath path) {
    Reader *reader = text_reader_type.create(spec);
    if (path == SCAN_PORTABLE) ((TextReader *)reader)->scanner.path = path;
    return reader;
}

/* Two readers take the extents in turn. Returns false if the file must be cut again. */
static inline bool note_extents(const ReadSpec *spec, const InputFile *file, Method method,
                                Outcome *outcome) {
    const ReaderType *type = &text_reader_type;
    Reader *readers[] = {reader_on_path(spec, method.path), reader_on_path(spec, method.path)};
    Arena arena = {0};
    ExtentList list = {&arena};
    Status status =
        type->cut(readers[1], file, (Cutting){0, method.extent_size, outcome->was_cut_again}, &list);
    Extent extent = {0};
    for (size_t i = 0; i < list.count && !status.error; i++) {
        status = type->start(readers[i % 2], file, extent = list.extents[i]);
        if (status.error) break;
        status = method.is_spread ? note_spread(readers[0], readers[1], file, outcome)
                                  : note_batches(readers[i % 2], SIZE_MAX, outcome);
    }
    outcome->extent_count = list.count;
    bool is_aligned = !status.error || status.error->kind != ERROR_MISALIGNED;
    uint64_t line = 0;
    if (status.error && status.error->in_input)
        status_free(type->line_at(readers[0], file, extent, status.error->input_offset, &line));
    if (status.error) buffer_printf(&outcome->faults, "%" PRIu64 ": %s", line, status.error->message);
    status_free(status);
    arena_free(&arena);
    type->destroy(readers[0]);
    type->destroy(readers[1]);
    return is_aligned;
}

static inline Outcome read_as_job(ReadSpec spec, const InputFile *file, Method method) {
    Outcome outcome = {0};
    spec.context = &outcome;
    if (spec.format->text.drops_bad_rows) spec.take_bad_row = note_bad_row;
    if (note_extents(&spec, file, method, &outcome)) return outcome;
    outcome_free(&outcome);
    outcome = (Outcome){.was_cut_again = true};
    note_extents(&spec, file, method, &outcome);
    return outcome;
}
