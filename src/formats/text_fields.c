#include "formats/text_fields.h"

#include <float.h>
#include <math.h>

#include "column/cursor.h"
#include "column/lanes.h"
#include "column/parse.h"
#include "formats/text_value.h"

typedef struct Field {
    const char *text; /* without its quotes */
    size_t length;
    bool quoted;
} Field;

ALWAYS_INLINE Field field_at(const FieldTable *table, size_t row, size_t field, bool may_be_quoted) {
    const uint32_t *marks = table->marks + row * table->stride + field;
    const char *text = table->text + marks[0] + 1;
    size_t length = marks[1] - marks[0] - 1;
    bool quoted = may_be_quoted && *text == table->quote; /* an empty field is followed by its separator */
    return (Field){text + quoted, length - 2 * (size_t)quoted, quoted};
}

/* The fields that stand for null. */
typedef struct NullRules {
    bool empty, word;
    const char *escape; /* or NULL */
    size_t escape_length;
} NullRules;

static NullRules null_rules(const TextOptions *options, bool empty) {
    return (NullRules){empty, options->null_word_is_null,
                       options->has_null_escape ? options->null_escape : NULL, strlen(options->null_escape)};
}

/* With or without quotes. */
ALWAYS_INLINE bool spells_escape(Field field, NullRules rules) {
    return rules.escape && field.length == rules.escape_length &&
           (field.length == 0 ||
            (*field.text == *rules.escape && !memcmp(field.text, rules.escape, field.length)));
}

ALWAYS_INLINE bool is_null(Field field, NullRules rules) {
    if (field.length == 0) return (rules.empty && !field.quoted) || spells_escape(field, rules);
    if (field.quoted) return false;
    bool is_word = rules.word && field.length == strlen("null") &&
                   ((uint32_t)load_u64(field.text) | 0x20202020) == (uint32_t)load_u64("null    ");
    return is_word || spells_escape(field, rules);
}

/* One call's work. */
typedef struct Conversion {
    const FieldTable *table;
    size_t field;
    const FileColumn *column;
    const TextOptions *options;
    Arena *scratch;
    Vector *out;
    uint8_t *bad_rows;
} Conversion;

static bool is_guessed(const FileColumn *column) {
    return column->guess == GUESS_TYPE || column->guess == GUESS_EMPTY;
}

ALWAYS_INLINE Field field_of(const Conversion *c, size_t row) {
    return field_at(c->table, row, c->field, c->table->has_quotes);
}

static void set_null(const Conversion *c, size_t row) {
    if (!c->out->nulls) c->out->nulls = arena_zeroed(c->scratch, c->table->rows);
    vector_set(c->out, row, (Value){.is_null = true});
}

/* A quoted field ends with a quote, so the first one that is found tells. */
ALWAYS_INLINE bool holds_quotes(Field field, char quote) {
    if (!field.quoted) return false;
    for (size_t at = 0;; at += 2 * sizeof(Bytes)) {
        Bytes first = bytes_load(field.text + at), second = bytes_load(field.text + at + sizeof first);
        uint32_t found = bytes_mask((Bytes)(first == (uint8_t)quote)) |
                         bytes_mask((Bytes)(second == (uint8_t)quote)) << sizeof first;
        if (found) return at + __builtin_ctz(found) < field.length;
    }
}

static Field undouble_quotes(Field field, char quote, Arena *scratch) {
    char *text = arena_bytes(scratch, field.length), *out = text;
    for (const char *in = field.text, *end = in + field.length; in < end;) {
        const char *found = memchr(in, quote, end - in);
        size_t kept = (found ? found + 1 : end) - in;
        out = mempcpy(out, in, kept);
        in += kept + (found != NULL);
    }
    return (Field){text, out - text, true};
}

ALWAYS_INLINE void view_strings(FieldTable table, size_t field, bool may_be_quoted, Str *restrict out) {
    for (size_t row = 0; row < table.rows; row++) {
        Field found = field_at(&table, row, field, may_be_quoted);
        out[row] = str_view_padded(found.text, found.length);
    }
}

/* Codes, flags and names are mostly short and bare, and are then one masked load. False if some are not. */
static bool view_short_strings(FieldTable table, size_t field, Str *restrict out) {
    enum { RUN = 32 }; /* of rows between looks at whether to go on */
    const uint32_t *marks = table.marks + field;
    for (size_t row = 0; row < table.rows;) {
        Bytes quotes = {0};
        uint32_t lengths = 0;
        for (size_t end = MIN(row + RUN, table.rows); row < end; row++, marks += table.stride) {
            uint32_t length = marks[1] - marks[0] - 1;
            Bytes text = bytes_load(table.text + marks[0] + 1) &
                         bytes_load((const char *)str_short_masks[length & STR_SHORT]);
            quotes |= (Bytes)(text == (uint8_t)table.quote);
            lengths |= length;
            memcpy(&out[row], &text, sizeof text);
            out[row].in_place.length = length;
        }
        if (lengths > STR_SHORT || (table.has_quotes && quotes[0])) return false;
    }
    return true;
}

static void view_any_strings(const Conversion *c) {
    const FieldTable table = *c->table;
    if (table.has_quotes)
        view_strings(table, c->field, true, c->out->str);
    else
        view_strings(table, c->field, false, c->out->str);
    for (size_t row = 0; table.has_doubled_quotes && row < table.rows; row++) {
        Field found = field_at(&table, row, c->field, true);
        if (!holds_quotes(found, table.quote)) continue;
        found = undouble_quotes(found, table.quote, c->scratch);
        c->out->str[row] = str_view_padded(found.text, found.length);
    }
}

static size_t convert_strings(const Conversion *c) {
    const FieldTable table = *c->table;
    if (!view_short_strings(table, c->field, c->out->str)) view_any_strings(c);
    NullRules rules = null_rules(c->options, c->options->empty_string_is_null || c->column->guess);
    if (!rules.empty && !rules.word && !rules.escape) return table.rows;
    for (size_t row = 0; row < table.rows; row++) {
        if (is_null(field_at(&table, row, c->field, table.has_quotes), rules))
            set_null(c, row);
        else if (c->column->guess == GUESS_EMPTY)
            return row;
    }
    return table.rows;
}

/* Some programs quote every field. Moving the marks inside the quotes keeps such numbers on the fast path. */
static FieldColumn plain_column(const Conversion *c) {
    const FieldTable *table = c->table;
    if (!field_of(c, 0).quoted)
        return (FieldColumn){table->text, table->marks + c->field, table->marks + c->field + 1, table->stride,
                             table->rows};
    uint32_t *marks = ARENA_ARRAY(c->scratch, uint32_t, 2 * table->rows);
    for (size_t row = 0; row < table->rows; row++) {
        Field found = field_at(table, row, c->field, true);
        marks[2 * row] = found.text - table->text - 1;
        marks[2 * row + 1] = marks[2 * row] + 1 + found.length;
    }
    return (FieldColumn){table->text, marks, marks + 1, 2, table->rows};
}

/* A copy in the invariant culture's spelling. A field that cannot be respelled is empty there. */
static FieldColumn respelled_column(const Conversion *c) {
    enum { LONGEST = 48 };
    size_t rows = c->table->rows, end = PARSE_PADDING;
    char *text = arena_zeroed(c->scratch, rows * (LONGEST + 1) + 2 * (size_t)PARSE_PADDING);
    uint32_t *marks = ARENA_ARRAY(c->scratch, uint32_t, rows + 1);
    marks[0] = end - 1;
    for (size_t row = 0; row < rows; row++) {
        Field found = field_of(c, row);
        if (found.length <= LONGEST)
            end += c->out->type == TYPE_DATETIME
                       ? culture_respell_date(found.text, found.length, text + end)
                       : culture_respell_number(c->options->culture, found.text, found.length, text + end);
        text[end] = '\n';
        marks[row + 1] = end++;
    }
    return (FieldColumn){text, marks, marks + 1, 1, rows};
}

static bool is_letter(TypeId type, const TextOptions *options) {
    return type == TYPE_CHAR && options->char_as_string;
}

/* Converts the common spellings, and lists the other rows. */
static size_t convert_quickly(const Conversion *c, uint32_t *others) {
    TypeId type = c->out->type;
    Culture culture = c->options->culture;
    if (is_letter(type, c->options)) {
        for (size_t row = 0; row < c->table->rows; row++) others[row] = row;
        return c->table->rows;
    }
    bool differs = type == TYPE_DATETIME ? culture.order == DAY_FIRST
                                         : culture.decimal_mark == ',' && type_is_number(type);
    FieldColumn column = differs ? respelled_column(c) : plain_column(c);
    return parse_column(&column, c->out, others);
}

/* For a field that the fast path has read, a quick test that is enough for survey_type_holds. */
ALWAYS_INLINE bool surely_holds(const Conversion *c, TypeId type, Field field, size_t row) {
    if (type == TYPE_DATETIME) return field.text[4] == '-' || !culture_is_invariant(c->options->culture);
    const char *digits = field.text + (*field.text == '-');
    bool starts_well = ascii_is_digit(digits[0]) && (digits[0] != '0' || !ascii_is_digit(digits[1]));
    if (type != TYPE_DOUBLE || !starts_well) return starts_well;
    double value = c->out->f64[row];
    if (LIKELY(field.text + field.length - digits <= DBL_DIG) && fpclassify(value) != FP_SUBNORMAL)
        return true;
    return survey_double_prints_back(value, field.text, field.length);
}

ALWAYS_INLINE void mark_unsure_rows(const Conversion *c, TypeId type, uint8_t *restrict is_other) {
    const FieldTable table = *c->table;
    for (size_t row = 0, field = c->field; row < table.rows; row++)
        if (!is_other[row] &&
            UNLIKELY(!surely_holds(c, type, field_at(&table, row, field, table.has_quotes), row)))
            is_other[row] = 1;
}

/* Adds the rows that were read, but may not suit a guess, or may be null: the escape can be a valid value,
 * such as -999. */
static size_t add_doubtful_rows(const Conversion *c, NullRules rules, uint32_t *others, size_t count) {
    uint8_t is_other[BATCH_ROWS] = {0};
    for (size_t i = 0; i < count; i++) is_other[others[i]] = 1;
    for (size_t row = 0; rules.escape_length > 0 && row < c->table->rows; row++)
        is_other[row] |= spells_escape(field_of(c, row), rules);
    switch (is_guessed(c->column) ? c->out->type : TYPE_BOOL) {
    case TYPE_BOOL: break;
    case TYPE_DOUBLE: mark_unsure_rows(c, TYPE_DOUBLE, is_other); break;
    case TYPE_DATETIME: mark_unsure_rows(c, TYPE_DATETIME, is_other); break;
    default: mark_unsure_rows(c, TYPE_LONG, is_other); break; /* a decimal's test is the same */
    }
    count = 0;
    for (const uint8_t *at = is_other; (at = memchr(at, 1, is_other + c->table->rows - at)); at++)
        others[count++] = at - is_other;
    return count;
}

static bool is_blank(Field field) {
    Cursor cursor = cursor_trimmed(field.text, field.length);
    return cursor_done(&cursor) && !field.quoted;
}

/* A quoted escape is text, and so no value of another type. */
static bool read_field(const Conversion *c, Field field, NullRules rules, Value *value) {
    TypeId type = c->out->type;
    bool guessed = is_guessed(c->column), letter = is_letter(type, c->options);
    *value = (Value){.is_null = true};
    if (is_null(field, rules) || (!letter && !guessed && is_blank(field))) return c->column->type.nullable;
    if (letter && holds_quotes(field, c->table->quote))
        field = undouble_quotes(field, c->table->quote, c->scratch);
    if (!letter && spells_escape(field, rules)) return false;
    if (guessed && !survey_type_holds(type, field.text, field.length, c->options)) return false;
    return text_value_parse(type, field.text, field.length, c->options, c->scratch, value);
}

static size_t convert_values(const Conversion *c) {
    uint32_t others[BATCH_ROWS];
    NullRules rules = null_rules(c->options, true);
    size_t count = convert_quickly(c, others);
    if (rules.escape_length > 0 || is_guessed(c->column)) count = add_doubtful_rows(c, rules, others, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = others[i];
        Value value;
        if (!read_field(c, field_of(c, row), rules, &value)) {
            value = (Value){.is_null = c->options->silent && c->column->type.nullable};
            if (is_guessed(c->column) || (!value.is_null && !c->bad_rows)) return row;
            if (!value.is_null) c->bad_rows[row] = 1;
        }
        if (value.is_null)
            set_null(c, row);
        else
            vector_set(c->out, row, value);
    }
    return c->table->rows;
}

size_t text_column_convert(const FieldTable *table, size_t field, const FileColumn *column,
                           const TextOptions *options, Arena *scratch, Vector *out, uint8_t *bad_rows) {
    *out = vector_new(column->type.id, table->rows, scratch);
    Conversion conversion = {table, field, column, options, scratch, out, bad_rows};
    if (table->rows == 0) return 0;
    return column->type.id == TYPE_STRING ? convert_strings(&conversion) : convert_values(&conversion);
}

/* Testing a guess is much faster than reading dates one by one. */
static bool has_only_dates(const FieldTable *table, size_t field, const TextOptions *options) {
    Arena arena = {0};
    FileColumn guess = {.type = type_nullable(type_of(TYPE_DATETIME)), .guess = GUESS_TYPE};
    size_t rows = text_column_convert(table, field, &guess, options, &arena, &(Vector){0}, NULL);
    arena_free(&arena);
    return rows == table->rows;
}

void text_column_survey(const FieldTable *table, size_t field, const TextOptions *options, SeenColumn *seen) {
    if (survey_type(seen).id == TYPE_DATETIME && has_only_dates(table, field, options)) return;
    NullRules rules = null_rules(options, true);
    for (size_t row = 0; row < table->rows; row++) {
        if (seen->has_value && survey_type(seen).id == TYPE_STRING) return;
        Field found = field_at(table, row, field, table->has_quotes);
        if (is_null(found, rules)) continue;
        /* Like an empty text, a quoted escape leaves only string. */
        survey_value(seen, found.text, spells_escape(found, rules) ? 0 : found.length, options);
    }
}

Status text_column_error(const FieldTable *table, size_t row, size_t field, const FileColumn *column,
                         const TextOptions *options, bool is_first_row) {
    Arena arena = {0};
    Field found = field_at(table, row, field, table->has_quotes);
    if (holds_quotes(found, table->quote)) found = undouble_quotes(found, table->quote, &arena);
    Status status = run_error("column '%s' (%s): cannot read %s", column->name, type_name(column->type).text,
                              quote_value(found.text, found.length).text);
    BadValue bad = {column->type.id, found.text,   found.length,
                    found.quoted,    is_first_row, column->type.nullable};
    if (is_guessed(column))
        status = status_as(status, ERROR_MISTYPED);
    else if (!options->drops_bad_rows) /* no one would see the hint, which is slow to find */
        status = text_value_hint(status, bad, options);
    arena_free(&arena);
    return status;
}
