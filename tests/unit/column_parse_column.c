/* parse_column against parse_field and the C library, on generated columns. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "column/calendar.h"
#include "column/digits.h"
#include "column/number_parse.h"
#include "column/parse.h"

enum { STRIDE = 3, ROUNDS = 60, FIELD_ROOM = 64 };

/* Writes a field in a common spelling. `style` is the same for a whole column. */
typedef void Generator(char *text, TypeId type, uint64_t style, uint64_t *seed);

static unsigned below(uint64_t *seed, unsigned limit) { return next_random(seed) % limit; }

/* What is most likely to be taken for part of a value. */
static char confusing_byte(uint64_t *seed) {
    static const char bytes[] = "0019--..//::+eEdTZ APM,\0\x1E\xB0\xFF";
    return below(seed, 8) ? bytes[below(seed, sizeof bytes - 1)] : (char)next_random(seed);
}

static size_t damage(char *text, size_t length, uint64_t *seed) {
    size_t place = below(seed, length);
    switch (below(seed, 5)) {
    case 0: return place;
    case 1: memmove(text + place, text + place + 1, length - place); return length - 1;
    case 2: memmove(text + place + 1, text + place, length++ - place); break;
    case 3: place = length++; break;
    default: break;
    }
    text[place] = confusing_byte(seed);
    return length;
}

typedef struct Column {
    char *text; /* with no more padding than is promised */
    uint32_t befores[BATCH_ROWS * STRIDE], ends[BATCH_ROWS * STRIDE];
    bool damaged[BATCH_ROWS];
} Column;

static void generate(Column *column, size_t rows, TypeId type, Generator *write, uint64_t *seed) {
    uint64_t style = next_random(seed);
    unsigned damaged_percent = (unsigned[]){0, 5, 60}[below(seed, 3)];
    Buffer text = {0};
    while (text.size < PARSE_PADDING) buffer_append(&text, &(char){confusing_byte(seed)}, 1);
    for (size_t row = 0; row < rows; row++) {
        char field[FIELD_ROOM];
        write(field, type, below(seed, 50) ? style : next_random(seed), seed);
        size_t length = strlen(field);
        column->damaged[row] = below(seed, 100) < damaged_percent;
        if (column->damaged[row]) length = damage(field, length, seed);
        column->befores[row * STRIDE] = text.size - 1;
        column->ends[row * STRIDE] = text.size + length;
        field[length] = confusing_byte(seed);
        buffer_append(&text, field, length + 1);
    }
    for (size_t i = 1; i < PARSE_PADDING; i++) buffer_append(&text, &(char){confusing_byte(seed)}, 1);
    column->text = memcpy(malloc(text.size), text.bytes, text.size);
    buffer_free(&text);
}

static uint64_t read_with_libc(TypeId type, const char *text) {
    if (type == TYPE_FLOAT) return real_to_word(strtof(text, NULL));
    if (type == TYPE_DOUBLE) return real_to_word(strtod(text, NULL));
    return type == TYPE_ULONG ? strtoull(text, NULL, 10) : (uint64_t)strtoll(text, NULL, 10);
}

static void check_value(TypeId type, const char *field, size_t length, uint64_t word) {
    char text[FIELD_ROOM] = {0};
    memcpy(text, field, length);
    uint64_t expected;
    if (!parse_field(type, field, length, 0, &expected)) fail_msg("'%s' should be refused", text);
    if (word != expected) fail_msg("'%s' differs from parse_field", text);
    if (type != TYPE_BOOL && type != TYPE_DATETIME && word != read_with_libc(type, text))
        fail_msg("'%s' differs from the C library", text);
}

static void check_decimal(const char *field, size_t length, const Str *got) {
    Value expected;
    if (!parse_value(TYPE_DECIMAL, field, length, 0, NULL, &expected) || !str_equal(got, &expected.str))
        fail_msg("'%.*s' differs from parse_value", (int)length, field);
}

static void check_column(TypeId type, Generator *write, size_t rows, uint64_t *seed) {
    static Column column;
    static Str values[BATCH_ROWS];
    Vector out = {.type = type, .str = values};
    static uint32_t others[BATCH_ROWS];
    generate(&column, rows, type, write, seed);
    FieldColumn fields = {column.text, column.befores, column.ends, STRIDE, rows};
    size_t count = parse_column(&fields, &out, others), passed = 0;
    for (size_t row = 0; row < rows; row++) {
        const char *field = column.text + column.befores[row * STRIDE] + 1;
        size_t length = column.text + column.ends[row * STRIDE] - field;
        bool refused = passed < count && others[passed] == row;
        passed += refused;
        if (!refused && type == TYPE_DECIMAL)
            check_decimal(field, length, &out.str[row]);
        else if (!refused)
            check_value(type, field, length, out.u64[row]);
        else if (!column.damaged[row])
            fail_msg("'%.*s' is a common spelling", (int)length, field);
    }
    assert_int_equal(passed, count);
    free(column.text);
}

static void check_type(TypeId type, Generator *write) {
    uint64_t seed = type;
    for (size_t rows = 0; rows < 4; rows++) check_column(type, write, rows, &seed);
    for (size_t i = 0; i < ROUNDS; i++) check_column(type, write, BATCH_ROWS - below(&seed, 2), &seed);
}

static uint64_t with_digits_at_most(unsigned digits, uint64_t *seed) {
    return next_random(seed) % power_of_ten(1 + below(seed, digits));
}

static void write_integer(char *text, TypeId type, uint64_t style, uint64_t *seed) {
    bool negative = style & 1 && type_table[type].is_signed && below(seed, 2);
    uint64_t limit = MIN(negative ? integer_max_negated(type) : type_greatest(type), 18 * power_of_ten(18));
    uint64_t size = below(seed, 100) ? with_digits_at_most(1 + style / 2 % MAX_POWER_OF_TEN, seed) : limit;
    int width = below(seed, 50) ? 1 : below(seed, 25);
    snprintf(text, FIELD_ROOM, "%s%0*" PRIu64, negative ? "-" : "", width, MIN(size, limit));
}

static void write_decimal(char *text, TypeId type __attribute__((unused)), uint64_t style, uint64_t *seed) {
    if (style & 1 && below(seed, 2)) *text++ = '-';
    size_t digits = 1 + below(seed, 1 + style / 2 % 26), zeros = below(seed, 4) ? 0 : below(seed, digits);
    size_t point = below(seed, digits + 1);
    for (size_t i = 0; i < digits; i++) {
        if (i == point) *text++ = '.';
        *text++ = i < zeros ? '0' : '0' + below(seed, 10);
    }
    *text = '\0';
}

/* The style chooses the digits after the point. A few are too long for one word, or negative. */
static void write_fixed(char *text, TypeId type __attribute__((unused)), uint64_t style, uint64_t *seed) {
    unsigned scale = 1 + style % 7;
    snprintf(text, FIELD_ROOM, "%s%" PRIu64 ".%0*" PRIu64, below(seed, 100) ? "" : "-",
             with_digits_at_most(8 - scale + !below(seed, 20), seed), (int)scale,
             with_digits_at_most(scale, seed));
}

/* Close to halfway between two reals, or to a power of two, where rounding twice goes wrong. */
static void write_hard_real(char *text, TypeId type, uint64_t style, uint64_t *seed) {
    int bits = type == TYPE_FLOAT ? FLOAT_FRACTION_BITS : DOUBLE_FRACTION_BITS;
    int64_t steps = style & 1 ? (int64_t)(next_random(seed) >> (64 - bits)) : (int64_t)below(seed, 7) - 3;
    long double halves = ((int64_t)2 << bits) + 2 * steps + (long double)below(seed, 4) / 2;
    long double value = ldexpl(halves, (int)below(seed, 76) - 13 - bits);
    snprintf(text, FIELD_ROOM, style & 6 ? "%.*Lg" : "%.*Le", 14 + (int)below(seed, 7), value);
}

static void write_bool(char *text, TypeId type __attribute__((unused)), uint64_t style, uint64_t *seed) {
    snprintf(text, FIELD_ROOM, "%s", below(seed, 2) ? "true" : "false");
    for (; *text; text++)
        if (style & 1 && below(seed, 2)) *text -= 'a' - 'A';
}

static void write_iso_date(char *text, Date date, TimeOfDay time, uint64_t style, uint64_t *seed) {
    char *end = text + sprintf(text, "%04d-%02d-%02d", date.year, date.month, date.day);
    if (style % 4 == 0) return;
    end += sprintf(end, "%c%02d:%02d:%02d", below(seed, 2) ? 'T' : ' ', time.hour, time.minute, time.second);
    if (style % 4 == 1) return;
    sprintf(end, ".%07d", time.fraction);
    size_t digits = below(seed, TICK_DIGITS + 1);
    sprintf(digits ? end + 1 + digits : end, "%s", below(seed, 2) ? "Z" : "");
}

static void write_american_date(char *text, Date date, TimeOfDay time, uint64_t style, uint64_t *seed) {
    int width = 1 + below(seed, 2), hour = style % 4 == 1 ? time.hour : (time.hour + 11) % 12 + 1;
    char *end = text + sprintf(text, "%0*d/%0*d/%04d", width, date.month, width, date.day, date.year);
    if (style % 4 == 0) return;
    end += sprintf(end, " %0*d:%02d:%02d", width, hour, time.minute, time.second);
    if (style % 4 > 1) sprintf(end, time.hour < 12 ? " AM" : " PM");
}

static void write_date(char *text, TypeId type __attribute__((unused)), uint64_t style, uint64_t *seed) {
    int64_t ticks = next_random(seed) % (DATETIME_MAX_TICKS + 1);
    (style & 4 ? write_iso_date : write_american_date)(text, ticks_to_date(ticks), ticks_to_time(ticks),
                                                       style, seed);
}

TEST(integers) {
    for (TypeId type = TYPE_CHAR; type <= TYPE_ULONG; type++) check_type(type, write_integer);
}

TEST(decimals) {
    check_type(TYPE_FLOAT, write_decimal);
    check_type(TYPE_DOUBLE, write_decimal);
}

TEST(reals_that_are_hard_to_round) {
    check_type(TYPE_FLOAT, write_hard_real);
    check_type(TYPE_DOUBLE, write_hard_real);
}

TEST(points_in_one_place) {
    check_type(TYPE_DOUBLE, write_fixed);
    check_type(TYPE_DECIMAL, write_fixed);
}

TEST(bools) { check_type(TYPE_BOOL, write_bool); }

TEST(dates) { check_type(TYPE_DATETIME, write_date); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers),
        cmocka_unit_test(decimals),
        cmocka_unit_test(reals_that_are_hard_to_round),
        cmocka_unit_test(points_in_one_place),
        cmocka_unit_test(bools),
        cmocka_unit_test(dates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
