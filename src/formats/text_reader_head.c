/* Passes what stands before the first row of a file, and finds the field that each column is read from. */
#include "formats/text_reader.h"

#include <inttypes.h>

#include "base/memory.h"
#include "column/name_index.h"

enum { BYTES_FOR_A_NAME = 64 };

/* The names of a record's fields, after the projection. */
typedef struct Header {
    const char *text;
    size_t length, field_count;
    NameIndex names;
} Header;

static uint32_t projected(const ReadSpec *spec, size_t position) {
    return spec->projection_count ? spec->projection[position] : position;
}

static void begin_layout(TextReader *self, size_t column_count, size_t field_count) {
    const ReadSpec *spec = self->base.spec;
    RowShape shape = {spec->projection_count ? 1 : MAX(field_count, 1), spec->projection_count > 0};
    for (size_t i = 0; i < spec->projection_count; i++)
        shape.fields = MAX(shape.fields, (size_t)spec->projection[i] + 1);
    shape.skips_empty_lines = column_count > 1 || shape.fields > 1 || self->options->is_reference;
    self->scanner.shape = shape;
    self->layout.count = column_count;
    self->layout.fields = ARENA_ARRAY(&self->layout.arena, uint32_t, column_count);
}

static void lay_out_in_order(TextReader *self, size_t column_count, size_t field_count) {
    begin_layout(self, column_count, field_count);
    for (size_t c = 0; c < column_count; c++) self->layout.fields[c] = projected(self->base.spec, c);
}

static bool is_inferred(const TextReader *self) {
    return is_surveying(self) || self->base.spec->columns[0].guess != GUESS_NONE;
}

/* In ms.csv, a projection wins over the header. */
static bool goes_by_name(const TextReader *self) {
    if (is_surveying(self)) return true;
    return self->options->has_header &&
           (is_inferred(self) || !self->options->is_ms_csv || self->base.spec->projection_count == 0);
}

void text_layout_by_position(TextReader *self) {
    size_t count = goes_by_name(self) ? 0 : self->base.spec->column_count;
    lay_out_in_order(self, count, count);
}

static bool is_padding(char byte) { return byte == ' ' || byte == '\t'; }

static Status field_as_name(TextReader *self, size_t field, const char **name) {
    FieldTable table = hard_records_table(&self->hard);
    const char *text = table.text + table.marks[field] + 1, *end = table.text + table.marks[field + 1];
    if (*text == table.quote) text++, end--;
    while (text < end && is_padding(*text)) text++;
    while (text < end && is_padding(end[-1])) end--;
    if (memchr(text, 0, end - text))
        return text_hint_utf16(
            self, run_error("the header has a zero byte in %s", quote_value(text, end - text).text));
    *name = arena_text(&self->layout.arena, text, end - text);
    return STATUS_OK;
}

/* EXTRACT * needs a name for every column, and no two alike. */
static const char *distinct_name(const NameIndex *names, const char *name, Arena *arena) {
    if (!*name) name = arena_printf(arena, "col%zu", names->count);
    while (name_index_find(names, name, SIZE_MAX) != LOOKUP_END)
        name = arena_printf(arena, "%s_%zu", name, names->count);
    return name;
}

static Status split_header(TextReader *self, Header *header) {
    const ReadSpec *spec = self->base.spec;
    bool has_names = self->options->has_header;
    if (has_names || spec->projection_count == 0) {
        RecordFault fault = hard_records_take_alone(&self->hard, header->text, header->length);
        header->field_count = self->hard.fields_seen;
        if (!fault && spec->projection_count && header->field_count < self->scanner.shape.fields)
            fault = RECORD_RAGGED;
        if (fault) return text_record_error(self, fault, header->text, header->length);
    }
    size_t count = spec->projection_count ? spec->projection_count : header->field_count;
    TRY(memory_ask(count * BYTES_FOR_A_NAME, "the names of a file's columns"));
    for (size_t i = 0; i < count; i++) {
        const char *name = "";
        if (has_names) TRY(field_as_name(self, projected(spec, i), &name));
        if (is_inferred(self)) name = distinct_name(&header->names, name, &self->layout.arena);
        name_index_add(&header->names, name, &self->layout.arena);
    }
    return STATUS_OK;
}

static Status missing_column(const TextReader *self, const Header *header, const FileColumn *column) {
    Status status = run_error("the header has no column '%s': %s", column->name,
                              quote_value(header->text, header->length).text);
    char delimiter = text_other_delimiter(self, header->text, header->length);
    bool only_names_delimiter = header->length == strlen("sep=;") && memcmp(header->text, "sep=", 4) == 0;
    if (delimiter && !only_names_delimiter) return text_hint_delimiter(self, status, delimiter);
    return status_hint(
        status,
        "correct the name; or, if the names are on the next line, give columnHeaderIndex %" PRIu64
        "; or declare the column as %s?, to read it as null",
        self->base.lines + 1, type_table[column->type.id].name);
}

/* Gives LOOKUP_END for a column that is to be null. */
static Status find_name(const TextReader *self, const Header *header, const FileColumn *column,
                        size_t *position) {
    const ReadSpec *spec = self->base.spec;
    *position = name_index_find(&header->names, column->name, SIZE_MAX);
    if (*position == LOOKUP_END)
        return column->type.nullable ? STATUS_OK : missing_column(self, header, column);
    for (size_t other = *position;
         (other = name_index_find(&header->names, column->name, other)) != LOOKUP_END;)
        if (projected(spec, other) != projected(spec, *position))
            return status_hint(run_error("the header has the column '%s' twice, as fields %u and %u",
                                         column->name, projected(spec, other) + 1,
                                         projected(spec, *position) + 1),
                               "choose one with columnProjection, which counts from 0");
    return STATUS_OK;
}

static Status lay_out_by_name(TextReader *self, const Header *header) {
    const ReadSpec *spec = self->base.spec;
    begin_layout(self, spec->column_count, header->field_count);
    size_t found = 0;
    for (size_t c = 0, position; c < spec->column_count; c++) {
        TRY(find_name(self, header, &spec->columns[c], &position));
        self->layout.fields[c] = position == LOOKUP_END ? NO_FIELD : projected(spec, position);
        found += position != LOOKUP_END;
    }
    if (spec->columns[0].guess >= GUESS_NAME && found < header->names.count)
        return text_unexpected_column(self);
    /* With the wrong delimiter, columns that may be null would all be. */
    if (found == 0 && text_other_delimiter(self, header->text, header->length))
        return missing_column(self, header, spec->columns);
    return STATUS_OK;
}

/* From the record at the start of the window. The files of a set mostly have the same header. */
static Status make_layout(TextReader *self, size_t length) {
    FieldLayout *layout = &self->layout;
    Header header = {self->window.text, length};
    if (layout->is_made && layout->header.size == length &&
        memcmp(layout->header.bytes, header.text, length) == 0)
        return STATUS_OK;
    layout->is_made = false;
    arena_reset(&layout->arena);
    text_layout_by_position(self);
    TRY(split_header(self, &header));
    layout->names = header.names.names;
    if (is_surveying(self))
        lay_out_in_order(self, header.names.count, header.field_count);
    else
        TRY(lay_out_by_name(self, &header));
    layout->header.size = 0;
    buffer_append(&layout->header, header.text, length);
    layout->is_made = true;
    return STATUS_OK;
}

/* The record that names the columns or, for a survey with no header, tells how many there are. */
static Status read_first_record(TextReader *self, RecordSize *size) {
    TRY(records_pass_empty_lines(&self->scanner.syntax, &self->window, &self->base.lines));
    TRY(text_measure_record(self, size));
    if (!goes_by_name(self)) return STATUS_OK;
    if (size->whole > 0) return error_in_row(make_layout(self, size->text), self->window.offset);
    self->layout.count = 0;
    self->layout.is_made = false;
    return STATUS_OK;
}

Status text_open_head(TextReader *self, uint64_t end, uint64_t wanted_end) {
    const RecordSyntax *syntax = &self->scanner.syntax;
    const TextOptions *options = self->options;
    TextWindow *window = &self->window;
    uint64_t *lines = &self->base.lines;
    self->layout.path = NULL;
    *lines = 0;
    Status opened =
        text_window_open(window, &(TextFile){self->file.path, end, self->file.encoding}, 0, wanted_end);
    TRY(opened.error && strstr(opened.error->hint, "encoding") ? text_hint_resaving(self, opened) : opened);
    RecordSize size;
    if (options->has_header) {
        TRY(records_pass_lines(syntax, window, options->header_line, lines));
        TRY(read_first_record(self, &size));
        *lines += records_count_lines(syntax, window->text, size.whole);
        text_window_pass(window, size.whole);
    }
    TRY(records_pass_lines(syntax, window, options->skipped_lines, lines));
    if (is_surveying(self) && !options->has_header) TRY(read_first_record(self, &size));
    if (self->scanner.shape.skips_empty_lines) TRY(records_pass_empty_lines(syntax, window, lines));
    self->layout.path = self->file.path.host;
    return STATUS_OK;
}

Status text_recall_layout(TextReader *self) {
    if (!goes_by_name(self) || self->layout.path == self->file.path.host) return STATUS_OK;
    return text_open_head(self, self->file.size, 0);
}
