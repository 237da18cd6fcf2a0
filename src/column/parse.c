/* A column is read in passes. Each has a reader for one family of spellings, and leaves the fields that it
 * refuses to the next. The first pass takes all rows, two at a time; later ones take each row that is left by
 * itself. Readers of numbers come in several widths, and a sample of the column chooses the first. */
#include "column/parse.h"

#include "column/bytes.h"
#include "column/charconv.h"
#include "column/cursor.h"
#include "column/datetime_parse.h"
#include "column/decimal.h"
#include "column/number_parse.h"
#include "column/parse_dates.h"
#include "column/parse_numbers.h"

typedef struct Passes {
    const FieldColumn *fields;
    uint64_t *words;
    uint32_t *left; /* the rows not yet read, once `started` */
    size_t left_count;
    bool started;
} Passes;

ALWAYS_INLINE Field field_at(const FieldColumn *fields, size_t place) {
    uint32_t start = fields->befores[place] + 1, end = fields->ends[place];
    return (Field){fields->text + start, fields->text + end, end - start};
}

ALWAYS_INLINE void read_all_rows(Passes *passes, PairReader *read, const Target *target) {
    const FieldColumn fields = *passes->fields;
    uint64_t *words = passes->words;
    size_t row = 0;
    for (size_t place = 0; row + 1 < fields.rows; row += LANES, place += LANES * fields.stride) {
        FieldPair pair = {{field_at(&fields, place), field_at(&fields, place + fields.stride)}};
        Lanes values;
        if (LIKELY(read(pair, target, &values))) {
            memcpy(&words[row], &values, sizeof values);
        } else {
            passes->left[passes->left_count++] = row;
            passes->left[passes->left_count++] = row + 1;
        }
    }
    if (row < fields.rows) passes->left[passes->left_count++] = row;
    passes->started = true;
}

static void leave_all_rows(Passes *passes) {
    for (size_t row = 0; row < passes->fields->rows; row++) passes->left[passes->left_count++] = row;
}

/* Both lanes get the same field. */
ALWAYS_INLINE void read_left_rows(Passes *passes, PairReader *read, const Target *target) {
    const FieldColumn fields = *passes->fields;
    size_t refused = 0;
    for (size_t i = 0, count = passes->left_count; i < count; i++) {
        uint32_t row = passes->left[i];
        Field field = field_at(&fields, row * fields.stride);
        Lanes values;
        if (read((FieldPair){{field, field}}, target, &values))
            passes->words[row] = values[0];
        else
            passes->left[refused++] = row;
    }
    passes->left_count = refused;
}

ALWAYS_INLINE void run_pass(Passes *passes, PairReader *read, Target target) {
    if (!passes->started) read_all_rows(passes, read, &target);
    read_left_rows(passes, read, &target);
}

/* What a sample of a column of numbers is like. */
typedef struct Shape {
    size_t words;
    bool signs;
    bool exponents; /* most end as `1.5e+07` does */
} Shape;

/* `extra` bytes of a field are not digits. */
static Shape sample_shape(const FieldColumn *fields, size_t extra) {
    enum { SAMPLES = 24, OUTLIERS = 1 };
    size_t above_one = 0, above_two = 0, signs = 0, exponents = 0;
    for (size_t row = 0; row < fields->rows; row += (fields->rows / SAMPLES) | 1) {
        Field field = field_at(fields, row * fields->stride);
        size_t negative = field.length && field.text[0] == '-';
        above_one += field.length - negative > 8 + extra;
        above_two += field.length - negative > 16 + extra;
        signs += negative;
        exponents += field.length > strlen("e+07") && ascii_lower(*(field.end - strlen("e+07"))) == 'e';
    }
    return (Shape){1 + (above_one > OUTLIERS) + (above_two > OUTLIERS), signs > 0, exponents > SAMPLES / 2};
}

/* Whether a sample has short numbers with no sign and a point in one place, which it then notes. */
static bool sample_fixed_point(const FieldColumn *fields, Target *target) {
    enum { SAMPLES = 8, LONGEST = 9 };
    size_t scale = 0;
    for (size_t row = 0; row < fields->rows; row += (fields->rows / SAMPLES) | 1) {
        Field field = field_at(fields, row * fields->stride);
        if (field.length == 0) continue;
        const char *point =
            field.length <= LONGEST && *field.text != '-' ? memchr(field.text, '.', field.length) : NULL;
        if (!point || point + 1 == field.end || (scale && point + 1 + scale != field.end)) return false;
        scale = field.end - point - 1;
    }
    target->fraction = tail_mask(scale, 0);
    for (target->power = 1; scale > 0; scale--) target->power *= 10;
    return target->fraction;
}

ALWAYS_INLINE void run_widths(Passes *passes, PairReader *read, Target target, Shape shape) {
    target.words = 1;
    if (shape.words == 1 && !shape.signs && !passes->started) read_all_rows(passes, read, &target);
    target.signs = true;
    if (shape.words == 1) run_pass(passes, read, target);
    target.words = 2;
    if (shape.words <= 2) run_pass(passes, read, target);
    target.words = 3;
    run_pass(passes, read, target);
}

static void parse_integers(Passes *passes, TypeId type) {
    Target target = {.limits = {type_greatest(type), integer_max_negated(type)}};
    run_widths(passes, read_integers, target, sample_shape(passes->fields, 0));
}

/* For read_left_rows alone. */
ALWAYS_INLINE bool read_any_real(FieldPair pair, const Target *target, Lanes *values) {
    double value = 0;
    bool read = charconv_read(pair.lane[0].text, pair.lane[0].length, target->single, &value);
    *values = (Lanes){real_to_word(value)};
    return read;
}

ALWAYS_INLINE void parse_reals(Passes *passes, Target target) {
    bool is_fixed = !target.single && sample_fixed_point(passes->fields, &target);
    if (is_fixed) read_all_rows(passes, read_fixed_reals, &target);
    Shape shape = is_fixed ? (Shape){1} : sample_shape(passes->fields, strlen("."));
    if (shape.exponents)
        leave_all_rows(passes);
    else
        run_widths(passes, read_decimals, target, shape);
    read_left_rows(passes, read_any_real, &target);
}

static size_t parse_decimals(Passes passes, Str *out) {
    uint64_t words[BATCH_ROWS];
    size_t rows = passes.fields->rows;
    passes.words = memset(words, 0, rows * sizeof *words);
    Target target = {0};
    bool is_fixed = sample_fixed_point(passes.fields, &target);
    if (is_fixed) read_all_rows(&passes, read_fixed_scaled, &target);
    run_widths(&passes, read_scaled, target,
               is_fixed ? (Shape){1} : sample_shape(passes.fields, strlen(".")));
    for (size_t row = 0; row < rows; row++) {
        uint64_t magnitude = words[row] & (((uint64_t)1 << SCALE_SHIFT) - 1);
        out[row] = decimal_pack((Decimal){magnitude, words[row] >> SCALE_SHIFT & 0x7F, words[row] >> 63});
    }
    return passes.left_count;
}

static bool looks_american(const FieldColumn *fields) {
    for (size_t row = 0; row < fields->rows; row++) {
        Field field = field_at(fields, row * fields->stride);
        if (field.length >= strlen("M/d/yyyy")) return field.text[1] == '/' || field.text[2] == '/';
    }
    return false;
}

static void parse_dates(Passes *passes) {
    prepare_day_tables();
    if (looks_american(passes->fields)) read_all_rows(passes, read_american_dates, NULL);
    run_pass(passes, read_iso_dates, (Target){0});
    read_left_rows(passes, read_american_dates, NULL);
}

size_t parse_column(const FieldColumn *fields, Vector *out, uint32_t *others) {
    Passes passes = {.fields = fields, .words = out->u64, .left = others};
    switch (out->type) {
    case TYPE_BOOL: run_pass(&passes, read_bools, (Target){0}); break;
    case TYPE_FLOAT: parse_reals(&passes, (Target){.single = true}); break;
    case TYPE_DOUBLE: parse_reals(&passes, (Target){.single = false}); break;
    case TYPE_DATETIME: parse_dates(&passes); break;
    case TYPE_DECIMAL: return parse_decimals(passes, out->str);
    case TYPE_GUID:
    case TYPE_BYTES: leave_all_rows(&passes); break;
    default: parse_integers(&passes, out->type); break;
    }
    return passes.left_count;
}

bool parse_field(TypeId type, const char *text, size_t length, uint64_t today, uint64_t *word) {
    bool truth;
    double real;
    switch (type) {
    case TYPE_BOOL:
        if (!parse_bool(text, length, &truth)) return false;
        *word = truth;
        return true;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (parse_real(type, REAL_RULES_EXTRACTOR, text, length, &real) != PARSE_OK) return false;
        *word = real_to_word(real);
        return true;
    case TYPE_DATETIME:
        if (!parse_datetime(text, length, MONTH_FIRST, today, word)) return false;
        *word = datetime_ticks(*word);
        return true;
    default: return parse_integer(type, text, length, word) == PARSE_OK;
    }
}

bool parse_value(TypeId type, const char *text, size_t length, uint64_t today, Arena *arena, Value *value) {
    Decimal decimal;
    *value = (Value){0};
    switch (type) {
    case TYPE_STRING: value->str = str_keep(str_view(text, length), arena); return true;
    case TYPE_GUID: return guid_parse(text, length, arena, &value->str);
    case TYPE_BYTES: return bytes_parse(text, length, arena, &value->str);
    case TYPE_DECIMAL:
        if (decimal_parse(text, length, &decimal) != PARSE_OK) return false;
        value->str = decimal_pack(decimal);
        return true;
    default: return type < TYPE_DECIMAL && parse_field(type, text, length, today, &value->u64);
    }
}
