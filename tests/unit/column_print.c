/* print_column against the C library, on generated columns; and the calendar that it stands on. */
#include "unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "column/calendar.h"
#include "column/digits.h"
#include "column/number_format.h"
#include "column/numeral.h"
#include "column/print.h"

enum { STRIDE = 2, TEXT_ROOM = 64 };

static uint64_t words[BATCH_ROWS];
static Cell cells[BATCH_ROWS * STRIDE];

static void print_words(TypeId type, size_t rows) {
    memset(cells, 0, sizeof cells);
    print_column(&(Vector){.type = type, .u64 = words}, rows, cells, STRIDE);
    for (size_t row = 0; row < rows; row++)
        assert_memory_equal(&cells[row * STRIDE + 1], &(Cell){0}, sizeof(Cell));
}

static const char *text_at(size_t row) {
    Cell *cell = &cells[row * STRIDE];
    cell->text[cell->length] = '\0';
    return cell->text;
}

TEST(bools_and_chars) {
    words[0] = 0;
    words[1] = 1;
    words[2] = 0xFFFF;
    print_words(TYPE_BOOL, 2);
    assert_string_equal(text_at(0), "False");
    assert_string_equal(text_at(1), "True");
    print_words(TYPE_CHAR, 3);
    assert_string_equal(text_at(2), "65535");
}

static void check_integers(TypeId type) {
    print_words(type, BATCH_ROWS);
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        char expected[TEXT_ROOM], alone[TEXT_ROOM];
        snprintf(expected, sizeof expected, type == TYPE_ULONG ? "%" PRIu64 : "%" PRId64, words[row]);
        assert_string_equal(text_at(row), expected);
        alone[type == TYPE_ULONG ? print_unsigned(words[row], alone) : print_signed(words[row], alone)] =
            '\0';
        assert_string_equal(alone, expected);
    }
}

TEST(integers) {
    uint64_t seed = 1;
    for (size_t digits = 1; digits <= MAX_POWER_OF_TEN; digits++) {
        for (size_t row = 0; row < BATCH_ROWS; row++) {
            uint64_t power = power_of_ten(1 + next_random(&seed) % digits);
            uint64_t size = next_random(&seed) % 8 ? next_random(&seed) % power : power / 10 - row % 2;
            words[row] = next_random(&seed) & 1 ? -size : size;
        }
        words[BATCH_ROWS - 3] = power_of_ten(digits);
        words[BATCH_ROWS - 2] = INT64_MAX;
        words[BATCH_ROWS - 1] = INT64_MIN;
        check_integers(TYPE_LONG);
        check_integers(TYPE_ULONG);
    }
}

static double read_back(TypeId type, const char *text) {
    return type == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
}

/* The text must read back, be shorter than any other that printf gives which does, and be the library's. */
static void check_real(TypeId type, double value, const char *text) {
    assert_int_equal(real_to_word(read_back(type, text)), real_to_word(value));
    Numeral numeral;
    numeral_shortest(&numeral, value, type == TYPE_FLOAT);
    char other[TEXT_ROOM] = "-";
    int most_whole = type == TYPE_FLOAT ? FLOAT_ROUND_TRIP_DIGITS : DOUBLE_ROUND_TRIP_DIGITS;
    *put_general_numeral(other + numeral.negative, &numeral, most_whole, 'E') = '\0';
    assert_string_equal(text, other);
    if (numeral.count < 2) return;
    snprintf(other, sizeof other, "%.*e", numeral.count - 2, value);
    assert_true(read_back(type, other) != value);
}

typedef double RealMaker(int style, uint64_t *seed);

static void check_reals(RealMaker *make, int styles) {
    uint64_t seed = 2;
    for (TypeId type = TYPE_FLOAT; type <= TYPE_DOUBLE; type++) {
        for (int style = 0; style < styles; style++) {
            for (size_t row = 0; row < BATCH_ROWS; row++) {
                double value = type == TYPE_FLOAT ? (float)make(style, &seed) : make(style, &seed);
                words[row] = real_to_word(!isfinite(value) ? 0 : next_random(&seed) & 1 ? -value : value);
            }
            print_words(type, BATCH_ROWS - style);
            for (int row = 0; row < BATCH_ROWS - style; row++)
                check_real(type, real_from_word(words[row]), text_at(row));
        }
    }
}

static double with_few_decimals(int style, uint64_t *seed) {
    uint64_t digits = next_random(seed) % power_of_ten(1 + next_random(seed) % (style & 1 ? 17 : 9));
    return (double)digits / (double)power_of_ten(style / 2);
}

static double with_few_bits(int style, uint64_t *seed) {
    return ldexp((double)(next_random(seed) >> (11 + 4 * style)),
                 (int)(next_random(seed) % 80) - 70 + 4 * style);
}

static double near_a_power_of_two(int style, uint64_t *seed) {
    return real_from_word(real_to_word(ldexp(1, (int)(next_random(seed) % 100) - 30)) + style - 1);
}

static double with_any_bits(int style __attribute__((unused)), uint64_t *seed) {
    return real_from_word(next_random(seed));
}

TEST(reals_are_shortest) {
    check_reals(with_few_decimals, 18);
    check_reals(with_few_bits, 14);
    check_reals(near_a_power_of_two, 3);
    check_reals(with_any_bits, 2);
}

TEST(reals_that_are_not_numbers) {
    words[0] = real_to_word(-NAN);
    words[1] = real_to_word(INFINITY);
    words[2] = real_to_word(-INFINITY);
    for (TypeId type = TYPE_FLOAT; type <= TYPE_DOUBLE; type++) {
        print_words(type, 3);
        assert_string_equal(text_at(0), "NaN");
        assert_string_equal(text_at(1), "Infinity");
        assert_string_equal(text_at(2), "-Infinity");
    }
}

static struct tm with_libc(int64_t ticks) {
    struct tm parts;
    gmtime_r(&(time_t){ticks / TICKS_PER_SECOND - UNIX_EPOCH_TICKS / TICKS_PER_SECOND}, &parts);
    parts.tm_year += 1900;
    parts.tm_mon++;
    return parts;
}

TEST(datetimes) {
    static const char *const suffixes[] = {
        [KIND_UNSPECIFIED] = "", [KIND_UTC] = "Z", [KIND_LOCAL] = "+00:00"};
    uint64_t seed = 3;
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        int64_t ticks = next_random(&seed) % DATETIME_MAX_TICKS;
        words[row] = datetime_make(row % 2 ? ticks : ticks - ticks % TICKS_PER_DAY, row % 3);
    }
    words[0] = 0;
    words[1] = DATETIME_MAX_TICKS;
    print_words(TYPE_DATETIME, BATCH_ROWS);
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        int64_t ticks = datetime_ticks(words[row]);
        struct tm t = with_libc(ticks);
        char expected[2 * TEXT_ROOM];
        snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d.%07d%s", t.tm_year, t.tm_mon,
                 t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, (int)(ticks % TICKS_PER_SECOND),
                 suffixes[datetime_kind(words[row])]);
        assert_string_equal(text_at(row), expected);
    }
}

TEST(every_day_of_the_calendar) {
    for (int64_t ticks = 0; ticks < DATETIME_MAX_TICKS; ticks += TICKS_PER_DAY) {
        Date date = ticks_to_date(ticks);
        assert_true(date_is_valid(date) && date_to_ticks(date) == ticks);
        if (date.day < days_in_month(date.year, date.month)) continue;
        struct tm t = with_libc(ticks);
        assert_true(date.year == t.tm_year && date.month == t.tm_mon && date.day == t.tm_mday);
        assert_int_equal(ticks_to_day_of_week(ticks), t.tm_wday);
        assert_int_equal(ticks_to_day_of_year(ticks), t.tm_yday + 1);
        assert_int_equal(with_libc(ticks + TICKS_PER_DAY).tm_mday, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bools_and_chars),    cmocka_unit_test(integers),
        cmocka_unit_test(reals_are_shortest), cmocka_unit_test(reals_that_are_not_numbers),
        cmocka_unit_test(datetimes),          cmocka_unit_test(every_day_of_the_calendar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
