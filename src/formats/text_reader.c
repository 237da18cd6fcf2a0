/* The reader of delimited text: its ReaderType, and tables of fields to batches. */
#include "formats/text_reader.h"

#include <utf8proc.h>

#include "base/memory.h"
#include "formats/text_fields.h"

static Symbol symbol_of(uint32_t point) {
    if (point == ROW_END_CRLF) return (Symbol){"\r\n", 2};
    Symbol symbol = {0};
    symbol.size = utf8proc_encode_char((int32_t)point, (uint8_t *)symbol.bytes);
    return symbol;
}

/* A character has only its first job, of: row end, delimiter, quote, escape. */
static Symbol unless_taken(const TextOptions *options, const RecordSyntax *syntax, uint32_t point) {
    bool ends_rows = options->row_delimiter && options->row_delimiter != ROW_END_CRLF
                         ? point == options->row_delimiter
                         : point == '\r' || point == '\n';
    Symbol symbol = symbol_of(point);
    bool is_taken = ends_rows || load_u64(&symbol) == load_u64(&syntax->delimiter) ||
                    load_u64(&symbol) == load_u64(&syntax->quote);
    return is_taken ? (Symbol){0} : symbol;
}

static RecordSyntax syntax_of(const TextOptions *options) {
    RecordSyntax syntax = {.escapes_like_opencsv = options->is_ms_csv};
    if (options->row_delimiter) syntax.line_end = symbol_of(options->row_delimiter);
    syntax.delimiter = unless_taken(options, &syntax, options->delimiter);
    if (options->quoting) syntax.quote = unless_taken(options, &syntax, options->quote);
    if (options->has_escape) syntax.escape = unless_taken(options, &syntax, options->escape);
    return syntax;
}

/* Which rows are kept must not depend on which columns are wanted. */
static bool is_always_converted(const TextOptions *options, const FileColumn *column) {
    if (column->wanted) return true;
    return options->silent ? !column->type.nullable
                           : options->drops_bad_rows && column->type.id != TYPE_STRING;
}

static Reader *create(const ReadSpec *spec) {
    TextReader *self = memory_alloc(sizeof *self);
    *self = (TextReader){{&text_reader_type, spec}, &spec->format->text, .rows_to_scan = BATCH_ROWS};
    self->window.bytes_read = &self->base.bytes_read;
    RecordSyntax syntax = syntax_of(self->options);
    scanner_init(&self->scanner, &syntax, SCAN_FASTEST);
    hard_records_init(&self->hard, &syntax, self->options);
    text_layout_by_position(self);
    self->vectors = memory_zeroed(spec->column_count * sizeof *self->vectors);
    self->converted = memory_alloc(spec->column_count * sizeof *self->converted);
    for (size_t c = 0; c < spec->column_count; c++)
        if (is_always_converted(self->options, &spec->columns[c]))
            self->converted[self->converted_count++] = c;
    return &self->base;
}

static void destroy(Reader *reader) {
    TextReader *self = (TextReader *)reader;
    text_window_free(&self->window);
    text_window_free(&self->probe);
    scanner_free(&self->scanner);
    hard_records_free(&self->hard);
    buffer_free(&self->layout.header);
    arena_free(&self->layout.arena);
    arena_free(&self->scratch);
    status_free(self->failure);
    memory_free(self->converted);
    memory_free(self->vectors);
    memory_free(self);
}

static TextReader *turn_to(Reader *reader, const InputFile *file) {
    TextReader *self = (TextReader *)reader;
    self->file = (TextFile){file->path, file->size, self->options->encoding};
    self->at_first_row = false;
    status_free(text_take_failure(self));
    return self;
}

static Status cut(Reader *reader, const InputFile *file, Cutting cutting, ExtentList *list) {
    return text_cut_file(turn_to(reader, file), cutting, list);
}

static Status start(Reader *reader, const InputFile *file, Extent extent) {
    TextReader *self = turn_to(reader, file);
    self->at_first_row = extent.begin == 0;
    Status status = text_settle_extent(self, &extent);
    if (!status.error) status = text_open_extent(self, extent);
    self->start_offset = self->window.offset;
    if (!status.error || status.error->kind != ERROR_MISALIGNED) return status;
    self->failure = status; /* a survey passes over a file that does not start */
    return STATUS_OK;
}

/* The rows of one table, as its columns are converted. */
typedef struct Conversion {
    const FoundRows *rows;
    size_t good_rows;      /* those before the first that fails the job */
    size_t failed_column;  /* in that row */
    uint8_t *is_bad;       /* all zero between columns; NULL unless bad rows are dropped */
    uint32_t *bad_columns; /* for each row, 1 + its first that does not convert, or 0; NULL if none has one */
} Conversion;

static void note_bad_values(TextReader *self, Conversion *work, size_t column) {
    size_t rows = work->rows->table.rows;
    if (!memchr(work->is_bad, 1, rows)) return;
    if (!work->bad_columns) work->bad_columns = ARENA_NEW(&self->scratch, uint32_t, rows);
    for (size_t row = 0; row < rows; row++)
        if (work->is_bad[row] && !work->bad_columns[row]) work->bad_columns[row] = 1 + column;
    memset(work->is_bad, 0, rows);
}

static void convert_column(TextReader *self, Conversion *work, size_t c) {
    const FileColumn *column = &self->base.spec->columns[c];
    FieldTable table = work->rows->table;
    table.rows = is_always_converted(self->options, column) ? work->good_rows : 1;
    Vector vector;
    size_t field = self->layout.fields[c], converted = table.rows;
    if (field == NO_FIELD)
        vector = vector_repeat(column->type.id, (Value){.is_null = true}, table.rows, &self->scratch);
    else
        converted = text_column_convert(&table, field * work->rows->marks_per_field, column, self->options,
                                        &self->scratch, &vector, work->is_bad);
    if (column->wanted) self->vectors[c] = vector;
    if (work->is_bad) note_bad_values(self, work, c);
    if (converted == table.rows) return;
    work->good_rows = converted;
    work->failed_column = c;
}

static Conversion convert_rows(TextReader *self, const FoundRows *rows) {
    Conversion work = {rows, rows->table.rows};
    if (self->options->drops_bad_rows) work.is_bad = arena_zeroed(&self->scratch, rows->table.rows);
    size_t count = self->at_first_row ? self->base.spec->column_count : self->converted_count;
    for (size_t i = 0; i < count && work.good_rows > 0; i++)
        convert_column(self, &work, self->at_first_row ? i : self->converted[i]);
    return work;
}

static Status value_error(const TextReader *self, const FoundRows *rows, size_t row, size_t column) {
    return text_column_error(&rows->table, row, self->layout.fields[column] * rows->marks_per_field,
                             &self->base.spec->columns[column], self->options,
                             self->at_first_row && row == 0 && !self->options->has_header);
}

/* How far the bad rows of a run have been handed over, and its lines counted. */
typedef struct Handover {
    const FoundRows *rows;
    size_t counted_bytes, left_out_count;
} Handover;

static void count_lines_up_to(TextReader *self, Handover *done, size_t end) {
    self->base.lines += records_count_lines(&self->scanner.syntax, done->rows->text + done->counted_bytes,
                                            end - done->counted_bytes);
    done->counted_bytes = end;
}

static Status hand_over(TextReader *self, Handover *done, LeftOut bad) {
    count_lines_up_to(self, done, bad.start);
    const char *text = done->rows->text + bad.start;
    size_t length = record_find(&self->scanner.syntax, text, done->rows->size - bad.start, false).text;
    const ReadSpec *spec = self->base.spec;
    return spec->take_bad_row(spec->context, &(BadRow){self->base.lines, bad.cause, text, length});
}

static Status hand_over_left_out(TextReader *self, Handover *done, size_t end) {
    const FoundRows *rows = done->rows;
    while (done->left_out_count < rows->left_out_count && rows->left_out[done->left_out_count].start < end)
        TRY(hand_over(self, done, rows->left_out[done->left_out_count++]));
    return STATUS_OK;
}

/* Those that did not split and those that did not convert, in the order of the file. */
static Status hand_over_bad_rows(TextReader *self, const Conversion *work) {
    const FoundRows *rows = work->rows;
    Handover done = {rows};
    for (size_t row = 0; work->bad_columns && row < work->good_rows; row++) {
        if (!work->bad_columns[row]) continue;
        TRY(hand_over_left_out(self, &done, row_start(rows, row)));
        Status cause = value_error(self, rows, row, work->bad_columns[row] - 1);
        Status status = hand_over(self, &done, (LeftOut){row_start(rows, row), cause.error->message});
        status_free(cause);
        TRY(status);
    }
    size_t end = work->good_rows < rows->table.rows ? row_start(rows, work->good_rows) : rows->size;
    TRY(hand_over_left_out(self, &done, end));
    count_lines_up_to(self, &done, end);
    return STATUS_OK;
}

static Batch keep_good_rows(TextReader *self, const Conversion *work) {
    Batch batch = {work->good_rows, self->base.spec->column_count, self->vectors};
    if (!work->bad_columns || batch.rows == 0) return batch;
    uint32_t *kept = ARENA_ARRAY(&self->scratch, uint32_t, batch.rows);
    size_t count = 0;
    for (size_t row = 0; row < batch.rows; row++)
        if (!work->bad_columns[row]) kept[count++] = row;
    return batch_gather(&batch, (Selection){kept, count}, &self->scratch);
}

/* It has an arena of its own, which it can reset while it goes through rows that are all bad. */
static Status next(Reader *reader, Arena *scratch, Batch *batch) {
    (void)scratch;
    TextReader *self = (TextReader *)reader;
    for (*batch = (Batch){0}; batch->rows == 0;) {
        TRY(text_take_failure(self));
        FoundRows rows;
        TRY(text_find_rows(self, &rows));
        if (rows.size == 0) break;
        Conversion work = convert_rows(self, &rows);
        /* The rows before a bad one go first, as one of them may fail in a later step. */
        if (work.good_rows < rows.table.rows)
            self->failure = error_in_row(value_error(self, &rows, work.good_rows, work.failed_column),
                                         rows.offset + row_start(&rows, work.good_rows));
        if (reader->spec->take_bad_row) TRY(hand_over_bad_rows(self, &work));
        self->at_first_row &= rows.table.rows == 0;
        *batch = keep_good_rows(self, &work);
    }
    return STATUS_OK;
}

static Status survey(Reader *reader, uint64_t most_bytes, Survey *found, bool *is_whole) {
    return text_survey((TextReader *)reader, most_bytes, found, is_whole);
}

static Status line_at(Reader *reader, const InputFile *file, Extent extent, uint64_t offset, uint64_t *line) {
    TextReader *self = turn_to(reader, file);
    extent.end = UINT64_MAX;
    if (!encoding_needs_decoding(self->file.encoding)) extent.begin = 0; /* offsets are the file's own */
    TRY(text_settle_extent(self, &extent));
    return records_line_at(&self->scanner.syntax, &self->file, extent.begin, offset, line);
}

static Status next_text(Reader *reader, RecordText *text) {
    TextReader *self = (TextReader *)reader;
    TextWindow *window = &self->window;
    TRY(text_take_failure(self));
    size_t size = window->length;
    while (!window->at_end && (size = scanner_whole_records(&self->scanner, window)) == 0) {
        TRY(text_window_extend(window));
        size = window->length;
    }
    *text = (RecordText){window->text, size, window->offset};
    text_window_pass(window, size);
    return STATUS_OK;
}

static Status start_text(Reader *reader, const InputFile *file, RecordText text) {
    TextReader *self = turn_to(reader, file);
    TRY(text_recall_layout(self));
    reader->lines = 0;
    text_window_lend(&self->window, &self->file, text.bytes, text.size, text.offset);
    return STATUS_OK;
}

const ReaderType text_reader_type = {create, destroy, cut,       start,     next,
                                     survey, line_at, next_text, start_text};
