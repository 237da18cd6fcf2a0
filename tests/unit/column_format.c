/* ToString with format strings. Every expected text is what .NET 10 gives; NULL is its FormatException. */
#include "unit.h"

#include <stdlib.h>

#include "column/datetime_format.h"
#include "column/digits.h"
#include "column/number_format.h"

/* Formats append, and must leave what is there alone, even a point. */
static Buffer used_buffer(void) {
    Buffer out = {0};
    buffer_append(&out, ".", 1);
    return out;
}

static void check(Status status, Buffer *out, const char *format, const char *expected) {
    if (!status.error != !!expected) fail_msg("'%s' should %s", format, expected ? "be valid" : "fail");
    status_free(status);
    buffer_append(out, "", 1);
    assert_int_equal(out->bytes[0], '.');
    assert_string_equal(out->bytes + 1, expected ? expected : "");
    buffer_free(out);
}

static uint64_t word_of(TypeId type, const char *text) {
    if (type_is_real(type)) return real_to_word(type == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL));
    return strtoull(text, NULL, 10);
}

TEST(numbers) {
    static const struct {
        TypeId type;
        const char *value, *format, *expected;
    } cases[] = {
        {TYPE_DOUBLE, "0", "", "0"},
        {TYPE_DOUBLE, "-0", "", "-0"},
        {TYPE_DOUBLE, "2.5", "", "2.5"},
        {TYPE_DOUBLE, "0.0001", "", "0.0001"},
        {TYPE_DOUBLE, "0.00001", "", "1E-05"},
        {TYPE_DOUBLE, "1e16", "", "10000000000000000"},
        {TYPE_DOUBLE, "1e17", "", "1E+17"},
        {TYPE_DOUBLE, "0.30000000000000004", "", "0.30000000000000004"},
        {TYPE_DOUBLE, "5e-324", "", "5E-324"},
        {TYPE_DOUBLE, "1.7976931348623157e308", "", "1.7976931348623157E+308"},
        {TYPE_DOUBLE, "1125899906842624.25", "", "1125899906842624.2"},
        {TYPE_DOUBLE, "1125899906842624.75", "", "1125899906842624.8"},
        {TYPE_FLOAT, "0.827765763", "", "0.82776576"},
        {TYPE_FLOAT, "123456789", "", "123456790"},
        {TYPE_FLOAT, "1e9", "", "1E+09"},
        {TYPE_INT, "-42", "D5", "-00042"},
        {TYPE_INT, "-1", "X", "FFFFFFFF"},
        {TYPE_SBYTE, "-2", "x4", "00fe"},
        {TYPE_INT, "5", "B8", "00000101"},
        {TYPE_LONG, "-9223372036854775808", "N0", "-9,223,372,036,854,775,808"},
        {TYPE_ULONG, "18446744073709551615", "E3", "1.845E+019"},
        {TYPE_INT, "12345", "G4", "1.235E+04"},
        {TYPE_INT, "12345", "F", "12345.00"},
        {TYPE_INT, "7", "P0", "700 %"},
        {TYPE_INT, "1", "Z", NULL},
        {TYPE_DOUBLE, "1", "D", NULL},
        {TYPE_DOUBLE, "2.675", "F2", "2.67"},
        {TYPE_DOUBLE, "0.125", "F2", "0.12"},
        {TYPE_DOUBLE, "2.5", "F0", "2"},
        {TYPE_DOUBLE, "-0.001", "F2", "-0.00"},
        {TYPE_DOUBLE, "0.1", "F20", "0.10000000000000000555"},
        {TYPE_DOUBLE, "1234567.891", "N", "1,234,567.89"},
        {TYPE_DOUBLE, "1234.5", "E3", "1.234E+003"},
        {TYPE_DOUBLE, "0", "e", "0.000000e+000"},
        {TYPE_DOUBLE, "1234.56", "G4", "1235"},
        {TYPE_DOUBLE, "0.00001234", "g2", "1.2e-05"},
        {TYPE_DOUBLE, "0.1", "G17", "0.10000000000000001"},
        {TYPE_DOUBLE, "1e20", "r", "1e+20"},
        {TYPE_DOUBLE, "0.375", "P1", "37.5 %"},
        {TYPE_DOUBLE, "-1234.5", "C", "(¤1,234.50)"},
        {TYPE_FLOAT, "0.1", "F10", "0.1000000015"},
        {TYPE_DOUBLE, "NaN", "F2", "NaN"},
        {TYPE_DOUBLE, "-Infinity", "0.0", "-Infinity"},
        {TYPE_DOUBLE, "2.675", "0.00", "2.68"},
        {TYPE_FLOAT, "16777216", "0", "16777220"},
        {TYPE_INT, "5", "#00", "05"},
        {TYPE_INT, "0", "#", ""},
        {TYPE_DOUBLE, "0.5", "#.##", ".5"},
        {TYPE_DOUBLE, "12", "0.##", "12"},
        {TYPE_DOUBLE, "9.9996", "0.000", "10.000"},
        {TYPE_DOUBLE, "-0.001", "0.0", "-0.0"},
        {TYPE_INT, "-1", "0,", "0"},
        {TYPE_INT, "1234567", "#,0", "1,234,567"},
        {TYPE_INT, "1234567", "#,0,.0", "1,234.6"},
        {TYPE_DOUBLE, "0.256", "0.0%", "25.6%"},
        {TYPE_DOUBLE, "0.256", "0‰", "256‰"},
        {TYPE_DOUBLE, "12345", "0.0E+00", "1.2E+04"},
        {TYPE_DOUBLE, "0.00012", "00.0e0", "12.0e-5"},
        {TYPE_INT, "5551234", "000-0000", "555-1234"},
        {TYPE_INT, "12", "'#'0\\%", "#12%"},
        {TYPE_INT, "12", "0 km", "12 km"},
        {TYPE_DOUBLE, "-5", "0.0;(0.0);nil", "(5.0)"},
        {TYPE_DOUBLE, "0.01", "0.0;(0.0);nil", "nil"},
        {TYPE_INT, "-5", "0;;nil", "-5"},
        {TYPE_DOUBLE, "123.4", ".0", "123.4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer out = used_buffer();
        const char *format = cases[i].format;
        uint64_t word = word_of(cases[i].type, cases[i].value);
        check(print_number(cases[i].type, word, format, strlen(format), &out), &out, format,
              cases[i].expected);
    }
}

#define LEAP_DAY 635923479091200000

TEST(datetimes) {
    static const struct {
        int64_t ticks;
        DateTimeKind kind;
        const char *format, *expected;
    } cases[] = {
        {LEAP_DAY, KIND_UNSPECIFIED, "", "02/29/2016 13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "d", "02/29/2016"},
        {LEAP_DAY, KIND_UNSPECIFIED, "D", "Monday, 29 February 2016"},
        {LEAP_DAY, KIND_UNSPECIFIED, "f", "Monday, 29 February 2016 13:05"},
        {LEAP_DAY, KIND_UNSPECIFIED, "F", "Monday, 29 February 2016 13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "g", "02/29/2016 13:05"},
        {LEAP_DAY, KIND_UNSPECIFIED, "G", "02/29/2016 13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "m", "February 29"},
        {LEAP_DAY, KIND_UNSPECIFIED, "o", "2016-02-29T13:05:09.1200000"},
        {LEAP_DAY, KIND_UNSPECIFIED, "r", "Mon, 29 Feb 2016 13:05:09 GMT"},
        {LEAP_DAY, KIND_UNSPECIFIED, "s", "2016-02-29T13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "t", "13:05"},
        {LEAP_DAY, KIND_UNSPECIFIED, "T", "13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "u", "2016-02-29 13:05:09Z"},
        {LEAP_DAY, KIND_UNSPECIFIED, "U", "Monday, 29 February 2016 13:05:09"},
        {LEAP_DAY, KIND_UNSPECIFIED, "y", "2016 February"},
        {LEAP_DAY, KIND_UNSPECIFIED, "Q", NULL},
        {LEAP_DAY, KIND_UNSPECIFIED, "yyyy-MM-dd", "2016-02-29"},
        {LEAP_DAY, KIND_UNSPECIFIED, "d/M/yy h:m:s t", "29/2/16 1:5:9 P"},
        {LEAP_DAY, KIND_UNSPECIFIED, "ddd MMM", "Mon Feb"},
        {LEAP_DAY, KIND_UNSPECIFIED, "yyyyy g", "02016 A.D."},
        {LEAP_DAY, KIND_UNSPECIFIED, "ss.f ss.FFFF ss.fffffff", "09.1 09.12 09.1200000"},
        {LEAP_DAY, KIND_UNSPECIFIED, "ffffffff", NULL},
        {LEAP_DAY, KIND_UNSPECIFIED, "%d", "29"},
        {LEAP_DAY, KIND_UNSPECIFIED, "'d'\\d \"y\"", "dd y"},
        {LEAP_DAY, KIND_UNSPECIFIED, "'open", NULL},
        {LEAP_DAY, KIND_UNSPECIFIED, "d\\", NULL},
        {LEAP_DAY, KIND_UNSPECIFIED, "%%", NULL},
        {LEAP_DAY, KIND_UNSPECIFIED, "z zz zzz K", "+0 +00 +00:00 "},
        {LEAP_DAY, KIND_UTC, "%K", "Z"},
        {LEAP_DAY, KIND_LOCAL, "%K", "+00:00"},
        {0, KIND_UNSPECIFIED, "hh tt ss.FFF", "12 AM 00"},
        {0, KIND_UNSPECIFIED, "%F", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer out = used_buffer();
        const char *format = cases[i].format;
        uint64_t value = datetime_make(cases[i].ticks, cases[i].kind);
        check(print_datetime(value, format, strlen(format), &out), &out, format, cases[i].expected);
    }
}

TEST(timespans) {
    static const struct {
        int64_t ticks;
        const char *format, *expected;
    } cases[] = {
        {0, "", "00:00:00"},
        {0, "g", "0:00:00"},
        {0, "G", "0:00:00:00.0000000"},
        {-937845000000, "", "-1.02:03:04.5000000"},
        {-937845000000, "g", "-1:2:03:04.5"},
        {-937845000000, "G", "-1:02:03:04.5000000"},
        {INT64_MIN, "c", "-10675199.02:48:05.4775808"},
        {37230000000, "c", "01:02:03"},
        {-937845000000, "dd\\.hh\\:mm\\:ss\\.ff", "01.02:03:04.50"},
        {-937845000000, "%h", "2"},
        {-937845000000, "m' min 'FFF", "3 min 5"},
        {-937845000000, "hh:mm", NULL},
        {-937845000000, "hhh", NULL},
        {-937845000000, "h", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer out = used_buffer();
        const char *format = cases[i].format;
        check(print_timespan(cases[i].ticks, format, strlen(format), &out), &out, format, cases[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers), cmocka_unit_test(datetimes),
                                       cmocka_unit_test(timespans)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
