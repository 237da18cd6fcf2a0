/* Extractors.Json() and the input of a flow, as a ReaderType. */
#include "base/memory.h"
#include "column/json_strings.h"
#include "formats/json_nested.h"
#include "formats/json_records.h"
#include "formats/json_values.h"
#include "formats/reader.h"
#include "formats/survey.h"
#include "partition/records.h"

typedef struct JsonReader {
    Reader base;
    JsonRecords records;
    JsonNested *nested;   /* for a flow, else NULL */
    bool at_first_record; /* of the file */
    Status failure;       /* waits for the rows before it to be taken */
    Buffer last_line;
    Arena names;
} JsonReader;

static Reader *create(const ReadSpec *spec) {
    JsonReader *self = memory_zeroed(sizeof *self);
    self->base = (Reader){&json_reader_type, spec};
    if (spec->format->is_flow) json_nested_init(self->nested = memory_alloc(sizeof *self->nested), spec);
    json_records_init(&self->records, spec->columns, spec->column_count,
                      self->nested ? &self->nested->walk : NULL);
    self->records.window.bytes_read = &self->base.bytes_read;
    return &self->base;
}

static void destroy(Reader *reader) {
    JsonReader *self = (JsonReader *)reader;
    json_records_free(&self->records);
    if (self->nested) json_nested_free(self->nested);
    memory_free(self->nested);
    status_free(self->failure);
    buffer_free(&self->last_line);
    arena_free(&self->names);
    memory_free(self);
}

static TextFile text_file(const InputFile *file) { return (TextFile){file->path, file->size, ""}; }

static Status take_failure(JsonReader *self) {
    Status failure = self->failure;
    self->failure = STATUS_OK;
    return failure;
}

/* No line break can stand inside a record of JSON Lines, so a cut is never wrong. The first extent always
 * holds the first record, which is converted in full. */
static Status cut(Reader *reader, const InputFile *input, Cutting cutting, ExtentList *list) {
    JsonRecords *records = &((JsonReader *)reader)->records;
    TextFile file = text_file(input);
    uint64_t begin = 0;
    if (file.size > cutting.size && !compression_of(file.path.host)) {
        Status status = json_records_start(records, &file, (Extent){0});
        if (status.error && !status.error->in_input) return status;
        uint64_t end = records->window.offset + cutting.size;
        for (; !status.error && records->layout == LAYOUT_LINES && end < file.size; end += cutting.size) {
            extents_add(list, (Extent){begin, end, end - begin, cutting.file});
            begin = end;
        }
        status_free(status);
    }
    extents_add(list, (Extent){begin, UINT64_MAX, file.size - begin, cutting.file});
    return STATUS_OK;
}

static Status start(Reader *reader, const InputFile *input, Extent extent) {
    JsonReader *self = (JsonReader *)reader;
    TextFile file = text_file(input);
    status_free(take_failure(self));
    self->at_first_record = extent.begin == 0;
    Status status = json_records_start(&self->records, &file, extent);
    reader->is_indivisible = self->records.layout != LAYOUT_LINES;
    if (!self->nested || !self->nested->walk.learns) return status;
    self->failure = status; /* a survey passes over a file that does not start, and that of a flow must not */
    return STATUS_OK;
}

static Status start_text(Reader *reader, const InputFile *input, RecordText text) {
    JsonReader *self = (JsonReader *)reader;
    TextFile file = text_file(input);
    status_free(take_failure(self));
    self->at_first_record = false;
    json_records_lend(&self->records, &file, text.bytes, text.size, text.offset);
    return STATUS_OK;
}

/* Cuts the batch short at the first row that does not convert. */
static Status convert_columns(const JsonReader *self, const JsonTable *table, Arena *scratch, Batch *batch) {
    const ReadSpec *spec = self->base.spec;
    Status failure = STATUS_OK;
    *batch = batch_new(table->rows, spec->column_count, scratch);
    for (size_t c = 0; c < spec->column_count; c++) {
        const FileColumn *column = &spec->columns[c];
        size_t good, rows = column->wanted ? batch->rows : MIN(batch->rows, self->at_first_record);
        if (rows == 0) continue;
        Vector vector;
        Status status = json_convert((JsonValues){table->text, table->spans + c, table->stride, rows}, column,
                                     spec->format, scratch, &vector, &good);
        if (column->wanted) batch->columns[c] = vector;
        if (status.error) batch->rows = good;
        failure = status_first(status, failure);
    }
    return failure;
}

static Status convert_rows(const JsonReader *self, const JsonTable *table, Arena *scratch, Batch *batch) {
    JsonValues records = {table->text, table->spans, table->stride, table->rows};
    Status failure = self->nested ? json_nested_convert(self->nested, records, scratch, batch)
                                  : convert_columns(self, table, scratch, batch);
    if (!failure.error) return STATUS_OK;
    failure = json_records_name(&self->records, self->records.count - table->rows + batch->rows, failure);
    return error_in_row(failure, table->offset + (json_record(table, batch->rows).before + 1));
}

/* A key that is no column shows a guess to be wrong, if the columns still are one. */
static Status next_records(JsonReader *self, JsonTable *table) {
    Status status = json_records_next(&self->records, table);
    bool is_sure = status.error && status.error->kind == ERROR_MISTYPED && !self->nested &&
                   self->base.spec->columns->guess == GUESS_VERIFIED;
    return is_sure ? status_as(status, ERROR_RUN) : status;
}

static Status next(Reader *reader, Arena *scratch, Batch *batch) {
    JsonReader *self = (JsonReader *)reader;
    JsonTable table;
    *batch = (Batch){0};
    TRY(take_failure(self));
    TRY(next_records(self, &table));
    if (table.rows == 0) return STATUS_OK;
    self->failure = convert_rows(self, &table, scratch, batch);
    self->at_first_record = false;
    return batch->rows > 0 ? STATUS_OK : take_failure(self);
}

static Status next_text(Reader *reader, RecordText *text) {
    JsonReader *self = (JsonReader *)reader;
    TextWindow *window = &self->records.window;
    size_t size;
    *text = (RecordText){0};
    TRY(take_failure(self));
    TRY(json_records_have_lines(&self->records, &size));
    *text = (RecordText){window->text, size, window->offset};
    text_window_pass(window, size);
    if (size == 0 || text->bytes[size - 1] == '\n') return STATUS_OK;
    self->last_line.size = 0; /* lent text has no NUL after it, so it must end with LF */
    buffer_append(&self->last_line, text->bytes, size);
    buffer_append(&self->last_line, "\n", 1);
    *text = (RecordText){self->last_line.bytes, size + 1, text->offset};
    return STATUS_OK;
}

/* A value keeps its kind: text that looks like a number or a date stays a string. */
static Status survey_record(JsonReader *self, const char *text, JsonSpan record, Survey *survey) {
    JsonItems members = json_items(text, record);
    arena_reset(&self->names);
    for (JsonSpan key, value; json_next_item(&members, &key, &value);) {
        Str name = json_text(text, key, &self->names);
        if (memchr(str_bytes(&name), '\0', str_length(&name))) continue; /* no column can have this name */
        size_t known = survey->count, c = survey_column(survey, str_bytes(&name), str_length(&name));
        if (c == known) TRY(memory_ask(survey->arena.size, "the keys that EXTRACT * makes columns of"));
        SeenColumn *column = &survey->columns[c];
        if (value.kind == JSON_BOOL || value.kind == JSON_NUMBER) {
            survey_value(column, json_bytes(text, value), json_length(value), &self->base.spec->format->text);
            column->misfits |= 1u << TYPE_DATETIME;
        } else if (value.kind != JSON_NIL) {
            column->has_value = true;
            column->misfits |= ~(1u << TYPE_STRING);
        }
    }
    return STATUS_OK;
}

/* The walk learns as it goes. A broken line leaves the schema unknown, so it is not passed over. */
static Status survey_flow(JsonReader *self, uint64_t most_bytes, Survey *survey, bool *is_whole) {
    JsonRecords *records = &self->records;
    Status status = take_failure(self);
    for (uint64_t first = records->window.offset;
         !status.error && !*is_whole && records->window.offset - first <= most_bytes;) {
        JsonTable table;
        status = json_records_next(records, &table);
        *is_whole = table.rows == 0;
    }
    survey->news.size = 0;
    json_schema_save(&self->nested->schema, &survey->news);
    survey->count += survey->news.size > 0;
    return status;
}

static Status survey_extent(Reader *reader, uint64_t most_bytes, Survey *survey, bool *is_whole) {
    JsonReader *self = (JsonReader *)reader;
    JsonRecords *records = &self->records;
    *is_whole = false;
    if (self->nested) return survey_flow(self, most_bytes, survey, is_whole);
    for (uint64_t first = records->window.offset;
         !*is_whole && records->window.offset - first <= most_bytes;) {
        JsonTable table;
        Status status = json_records_next(records, &table);
        *is_whole = status.error ? !json_records_pass_fault(records) : table.rows == 0;
        status_free(status);
        for (size_t row = 0; row < table.rows; row++)
            TRY(survey_record(self, table.text, json_record(&table, row), survey));
    }
    return STATUS_OK;
}

static Status line_at(Reader *reader, const InputFile *input, Extent extent, uint64_t offset,
                      uint64_t *line) {
    (void)reader, (void)extent;
    TextFile file = text_file(input);
    return records_line_at(&(RecordSyntax){.line_end = {"\n", 1}}, &file, 0, offset, line);
}

const ReaderType json_reader_type = {create,        destroy, cut,       start,     next,
                                     survey_extent, line_at, next_text, start_text};
