#include "formats/text_fields.h"

#include <ctype.h>
#include <strings.h>

#include "column/parse.h"

typedef struct Field {
    const char *text; /* without its quotes */
    size_t length;
    bool quoted;
} Field;

ALWAYS_INLINE Field field_at(const FieldTable *table, size_t row, size_t field, bool may_be_quoted) {
    const uint32_t *marks = table->marks + row * table->stride + field;
    const char *text = table->text + marks[0] + 1;
    size_t length = marks[1] - marks[0] - 1;
    bool quoted = may_be_quoted && *text == '"'; /* an empty field is followed by its separator */
    return (Field){text + quoted, length - 2 * (size_t)quoted, quoted};
}

static bool is_null_escape(Field field, const TextOptions *options) {
    return options->has_null_escape && (!field.quoted || field.length == 0) &&
           field.length == strlen(options->null_escape) &&
           memcmp(field.text, options->null_escape, field.length) == 0;
}

static void set_null(Vector *vector, size_t row, size_t rows, Arena *scratch) {
    if (!vector->nulls) vector->nulls = arena_zeroed(scratch, rows);
    vector_set(vector, row, (Value){.is_null = true});
}

static Str undouble_quotes(Field field, Arena *scratch) {
    char *text = arena_bytes(scratch, field.length), *out = text;
    for (const char *in = field.text, *end = in + field.length; in < end;) {
        const char *quote = memchr(in, '"', end - in);
        size_t kept = (quote ? quote + 1 : end) - in;
        out = mempcpy(out, in, kept);
        in += kept + (quote != NULL);
    }
    return str_view_padded(text, out - text);
}

ALWAYS_INLINE void view_strings(FieldTable table, size_t field, bool may_be_quoted, Str *restrict out) {
    for (size_t row = 0; row < table.rows; row++) {
        Field found = field_at(&table, row, field, may_be_quoted);
        out[row] = str_view_padded(found.text, found.length);
    }
}

static void convert_strings(const FieldTable *table, size_t field, Arena *scratch, Str *out) {
    if (table->has_quotes)
        view_strings(*table, field, true, out);
    else
        view_strings(*table, field, false, out);
    if (!table->has_doubled_quotes) return;
    for (size_t row = 0; row < table->rows; row++) {
        Field found = field_at(table, row, field, true);
        if (found.quoted && memchr(found.text, '"', found.length)) out[row] = undouble_quotes(found, scratch);
    }
}

static bool is_blank(Field field) {
    for (size_t i = 0; i < field.length; i++)
        if (!isspace((uint8_t)field.text[i])) return false;
    return !field.quoted;
}

/* Some programs quote every field. Moving the marks inside the quotes keeps such numbers on the fast path. */
static FieldColumn column_of(const FieldTable *table, size_t field, Arena *scratch) {
    if (!field_at(table, 0, field, table->has_quotes).quoted)
        return (FieldColumn){table->text, table->marks + field, table->marks + field + 1, table->stride,
                             table->rows};
    uint32_t *marks = ARENA_ARRAY(scratch, uint32_t, 2 * table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        Field found = field_at(table, row, field, true);
        marks[2 * row] = found.text - table->text - 1;
        marks[2 * row + 1] = marks[2 * row] + 1 + found.length;
    }
    return (FieldColumn){table->text, marks, marks + 1, 2, table->rows};
}

static size_t convert_values(const FieldTable *table, size_t field, Type type, const TextOptions *options,
                             Arena *scratch, Vector *out) {
    FieldColumn column = column_of(table, field, scratch);
    uint32_t others[BATCH_ROWS];
    size_t other_count = parse_column(&column, out, others);
    for (size_t i = 0; i < other_count; i++) {
        uint32_t row = others[i];
        Field found = field_at(table, row, field, table->has_quotes);
        bool is_null = is_blank(found) || is_null_escape(found, options);
        Value value;
        if (!is_null && parse_value(type.id, found.text, found.length, options->today, scratch, &value)) {
            vector_set(out, row, value);
            continue;
        }
        if (!type.nullable || !(is_null || options->silent)) return row;
        set_null(out, row, table->rows, scratch);
    }
    return table->rows;
}

size_t text_fields_convert(const FieldTable *table, size_t field, Type type, const TextOptions *options,
                           Arena *scratch, Vector *out) {
    *out = vector_new(type.id, table->rows, scratch);
    size_t good_rows = table->rows;
    bool empty_is_null = type.id == TYPE_STRING && options->empty_string_is_null;
    if (type.id == TYPE_STRING)
        convert_strings(table, field, scratch, out->str);
    else
        good_rows = convert_values(table, field, type, options, scratch, out);
    if (!options->has_null_escape && !empty_is_null) return good_rows;

    /* The escape can be a valid value, such as -999. */
    for (size_t row = 0; row < good_rows; row++) {
        Field found = field_at(table, row, field, table->has_quotes);
        bool is_empty = empty_is_null && found.length == 0 && !found.quoted;
        if (!is_empty && !is_null_escape(found, options)) continue;
        if (!type.nullable) return row;
        set_null(out, row, table->rows, scratch);
    }
    return good_rows;
}

static bool is_usual_null(Field field) {
    static const char *const spellings[] = {"NULL", "\\N", "NA", "N/A", "None", "nil", "-"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (field.length == strlen(spellings[i]) && strncasecmp(field.text, spellings[i], field.length) == 0)
            return true;
    return field.length == 0;
}

static Status with_hint(Status status, Field field, Type type, bool is_first_row) {
    const char *name = type_table[type.id].name;
    if (type.id == TYPE_BYTES && !is_first_row)
        return status_hint(status, "write each byte as two hex digits");
    if (is_blank(field))
        return status_hint(status, "declare the column as %s? to read an empty field as null", name);
    if (is_usual_null(field))
        return status_hint(
            status, "to read it as null, declare the column as %s? and give the extractor nullEscape: %s",
            name,
            field.length == 2 && *field.text == '\\' ? "@\"\\N\""
                                                     : quote_value(field.text, field.length).text);
    if (is_first_row && isalpha((uint8_t)*field.text))
        return status_hint(status, "if this line is a header, give the extractor skipFirstNRows: 1");
    bool is_local = type.id == TYPE_DATETIME ? parse_is_day_first_date(field.text, field.length)
                                             : memchr(field.text, ',', field.length) != NULL;
    if (is_local)
        return status_hint(status,
                           "values are read in the invariant culture, as in 1234.5 and 12/31/2020; for "
                           "another spelling, extract the column as a string and convert it");
    return status_hint(status,
                       "correct the value, or extract the column as a string; or declare it as %s? and give "
                       "the extractor silent: true, which reads such a value as null",
                       name);
}

Status text_fields_error(const FieldTable *table, size_t row, size_t field, const TextColumn *column,
                         bool is_first_row) {
    Field found = field_at(table, row, field, table->has_quotes);
    Status status = run_error("column '%s' (%s): cannot read %s", column->name, type_name(column->type).text,
                              quote_value(found.text, found.length).text);
    return with_hint(status, found, column->type, is_first_row);
}
