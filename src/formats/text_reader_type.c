/* The text reader, as a ReaderType. */
#include "base/memory.h"
#include "formats/reader.h"
#include "formats/text_reader.h"

typedef struct Adapter {
    Reader base;
    TextReader text;
    TextColumn *columns;
} Adapter;

static Reader *create(const ReadSpec *spec) {
    Adapter *self = memory_zeroed(sizeof *self);
    self->base = (Reader){&text_reader_type, spec};
    self->columns = memory_alloc(spec->column_count * sizeof *self->columns);
    for (size_t c = 0; c < spec->column_count; c++)
        self->columns[c] =
            (TextColumn){spec->columns[c].name, spec->columns[c].type, spec->columns[c].wanted};
    text_reader_init(&self->text, &spec->format->text, self->columns, spec->column_count, SCAN_FASTEST);
    self->text.window.bytes_read = &self->base.bytes_read;
    return &self->base;
}

static void destroy(Reader *reader) {
    text_reader_free(&((Adapter *)reader)->text);
    memory_free(((Adapter *)reader)->columns);
    memory_free(reader);
}

static TextFile text_file(const Reader *reader, const InputFile *file) {
    return (TextFile){file->path, file->size, reader->spec->format->text.encoding};
}

static Status pass_records(const RecordSyntax *syntax, TextWindow *window, uint64_t offset) {
    for (RecordSize size = {1, 1}; window->offset < offset && size.whole > 0;
         text_window_pass(window, size.whole))
        TRY(record_measure(syntax, window, &size));
    return STATUS_OK;
}

/* The first extent always holds the first record, which is converted in full. */
static Status cut_off_extents(TextWindow *window, const RecordSyntax *syntax, uint64_t size, Extent *rest,
                              ExtentList *list) {
    TRY(records_pass_preamble(syntax, window));
    for (uint64_t cut = window->offset + size; cut < window->file.size; cut += size) {
        if (rest->exact) {
            TRY(pass_records(syntax, window, cut));
            cut = window->offset;
        }
        extents_add(list, (Extent){rest->begin, cut, cut - rest->begin, rest->file, rest->exact});
        rest->begin = cut;
    }
    return STATUS_OK;
}

static Status cut(Reader *reader, const InputFile *input, Cutting cutting, ExtentList *list) {
    TextFile file = text_file(reader, input);
    Extent rest = {0, UINT64_MAX, 0, cutting.file, cutting.exactly};
    if (file.size > cutting.size && !encoding_needs_decoding(file.encoding) &&
        !compression_of(file.path.host)) {
        TextWindow window = {0};
        Status status = text_window_open(&window, &file, 0, cutting.exactly ? UINT64_MAX : 0);
        if (!status.error)
            status = cut_off_extents(&window, &((Adapter *)reader)->text.scanner.syntax, cutting.size, &rest,
                                     list);
        text_window_free(&window);
        /* A fault in the text is left to the extent's reader: an earlier one may be the first to report. */
        if (status.error && !status.error->in_input) return status;
        status_free(status);
    }
    rest.weight = file.size - rest.begin;
    extents_add(list, rest);
    return STATUS_OK;
}

static Status start(Reader *reader, const InputFile *input, Extent extent) {
    TextFile file = text_file(reader, input);
    return text_reader_start(&((Adapter *)reader)->text, &file, extent);
}

static Status next(Reader *reader, Arena *scratch, Batch *batch) {
    return text_reader_next(&((Adapter *)reader)->text, scratch, batch);
}

static Status line_at(Reader *reader, const InputFile *input, Extent extent, uint64_t offset,
                      uint64_t *line) {
    (void)extent;
    TextFile file = text_file(reader, input);
    return records_line_at(&((Adapter *)reader)->text.scanner.syntax, &file, offset, line);
}

const ReaderType text_reader_type = {create, destroy, cut, start, next, NULL, line_at};
