/* The spellings that are read. Values are compared as text, and NULL stands for a refusal. */
#include "unit.h"

#include <stdio.h>

#include "column/calendar.h"
#include "column/datetime_parse.h"
#include "column/digits.h"
#include "column/number_parse.h"
#include "column/parse.h"
#include "column/print.h"

typedef struct Case {
    const char *text, *expected;
} Case;

static uint64_t today(void) { return date_to_ticks((Date){2024, 5, 6}) + TICKS_PER_HOUR; }

static void check(Case example, bool read, TypeId type, uint64_t word) {
    if (read != !!example.expected) fail_msg("'%s' should be %s", example.text, read ? "refused" : "read");
    if (!read || !example.expected) return;
    Cell cell;
    print_column(&(Vector){.type = type, .u64 = &word}, 1, &cell, 1);
    cell.text[cell.length] = '\0';
    assert_string_equal(cell.text, example.expected);
}

static void check_fields(TypeId type, const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        bool read = parse_field(type, cases[i].text, strlen(cases[i].text), today(), &word);
        check(cases[i], read, type, word);
    }
}

#define CHECK_FIELDS(type, ...) check_fields(type, (Case[]){__VA_ARGS__}, COUNT_OF(((Case[]){__VA_ARGS__})))

TEST(integer_fields) {
    CHECK_FIELDS(TYPE_INT, {"+7", "7"}, {"-007", "-7"}, {" \t7 ", "7"}, {"-2147483648", "-2147483648"},
                 {"2147483648", NULL}, {"1.0", NULL}, {"1e3", NULL}, {"1,000", NULL}, {"0x10", NULL},
                 {"", NULL}, {"-", NULL}, {"+-1", NULL}, {"1 2", NULL});
    CHECK_FIELDS(TYPE_SBYTE, {"-128", "-128"}, {"-129", NULL}, {"128", NULL});
    CHECK_FIELDS(TYPE_CHAR, {"65535", "65535"}, {"65536", NULL}, {"a", NULL});
    CHECK_FIELDS(TYPE_LONG, {"-9223372036854775808", "-9223372036854775808"}, {"9223372036854775808", NULL});
    CHECK_FIELDS(TYPE_ULONG, {"18446744073709551615", "18446744073709551615"}, {"18446744073709551616", NULL},
                 {"-0", "0"}, {"-1", NULL});
}

TEST(an_overflow_is_told_from_bad_text) {
    uint64_t word;
    assert_int_equal(parse_integer(TYPE_BYTE, "256", 3, &word), PARSE_OUT_OF_RANGE);
    assert_int_equal(parse_integer(TYPE_BYTE, "256x", 4, &word), PARSE_MALFORMED);
}

TEST(real_fields) {
    CHECK_FIELDS(TYPE_DOUBLE, {".5", "0.5"}, {"5.", "5"}, {" +1e3 ", "1000"}, {"1d3", "1000"},
                 {"1D-2", "0.01"}, {"NaN", "NaN"}, {"Infinity", "Infinity"}, {"-Infinity", "-Infinity"},
                 {"1e-999", "0"}, {"-0", "-0"}, {"5e-324", "5E-324"}, {"0e99999999999", "0"}, {"1e999", NULL},
                 {"1e99999999999", NULL}, {"1,5", NULL}, {"inf", NULL}, {"0x1p3", NULL}, {"1e", NULL},
                 {".", NULL}, {"", NULL});
    CHECK_FIELDS(TYPE_FLOAT, {"1.00000005960464477539063", "1.0000001"},
                 {"+1.00000005960464477539063", "1.0000001"}, {"3.4028235e38", "3.4028235E+38"},
                 {"3.5e38", NULL}, {"1e-50", "0"});
}

TEST(a_far_digit_breaks_a_tie) {
    char tie[1100], above[sizeof tie];
    snprintf(tie, sizeof tie, "+9007199254740993.%01000d", 0);
    snprintf(above, sizeof above, "+9007199254740993.%01000d", 1);
    CHECK_FIELDS(TYPE_DOUBLE, {tie, "9007199254740992"}, {above, "9007199254740994"});
}

TEST(bool_fields) {
    CHECK_FIELDS(TYPE_BOOL, {"tRUE", "True"}, {" false ", "False"}, {"1", NULL}, {"yes", NULL},
                 {"truer", NULL}, {"", NULL});
}

TEST(datetime_fields) {
    CHECK_FIELDS(TYPE_DATETIME, {"2021-03-04T00:30+01:00", "2021-03-03T23:30:00.0000000"},
                 {"Mar 4", "2024-03-04T00:00:00.0000000"}, {"5:00 AM", "2024-05-06T05:00:00.0000000"},
                 {"0001-01-01T00:00+01:00", NULL}, {"1.5", NULL}, {"2021.03", NULL}, {"1.2.3", NULL});
}

/* From here on, every expected value is what .NET 10 gives. */

TEST(double_parse) {
    static const Case cases[] = {
        {"1,5", "15"},
        {"1,,5,.5", "15.5"},
        {"1e999", "Infinity"},
        {"-1e999", "-Infinity"},
        {" +.5 ", "0.5"},
        {"-nan", "NaN"},
        {"+infinity", "Infinity"},
        {"1d3", NULL},
        {",5", NULL},
        {"1.5,5", NULL},
        {"1e", NULL},
        {".", NULL},
        {"- 5", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value = 0;
        ParseResult result =
            parse_real(TYPE_DOUBLE, REAL_RULES_PARSE, cases[i].text, strlen(cases[i].text), &value);
        check(cases[i], result == PARSE_OK, TYPE_DOUBLE, real_to_word(value));
    }
}

TEST(datetime_parse) {
    static const Case cases[] = {
        {"2021-03-04", "2021-03-04T00:00:00.0000000"},
        {"2021/3/4", "2021-03-04T00:00:00.0000000"},
        {"2021-03", "2021-03-01T00:00:00.0000000"},
        {"3/4/2021", "2021-03-04T00:00:00.0000000"},
        {"03-04-2021", "2021-03-04T00:00:00.0000000"},
        {"03.04.2021", "2021-03-04T00:00:00.0000000"},
        {"3/4/49", "2049-03-04T00:00:00.0000000"},
        {"3/4/50", "1950-03-04T00:00:00.0000000"},
        {"4 March 2021", "2021-03-04T00:00:00.0000000"},
        {"04-Mar-2021", "2021-03-04T00:00:00.0000000"},
        {"mar 4, 2021", "2021-03-04T00:00:00.0000000"},
        {"Mar  4 2021 10:00AM", "2021-03-04T10:00:00.0000000"},
        {"March 2021", "2021-03-01T00:00:00.0000000"},
        {"Thursday, March 4, 2021", "2021-03-04T00:00:00.0000000"},
        {"Thu, 04 Mar 2021 10:00:00 GMT", "2021-03-04T10:00:00.0000000+00:00"},
        {" 2020-02-29 1:02 ", "2020-02-29T01:02:00.0000000"},
        {"2021-03-04T10:00:00.12345675", "2021-03-04T10:00:00.1234568"},
        {"2021-03-04 12:00 am", "2021-03-04T00:00:00.0000000"},
        {"2021-03-04 12:00 PM", "2021-03-04T12:00:00.0000000"},
        {"2021-03-04 10 PM", "2021-03-04T22:00:00.0000000"},
        {"3/4/2021 5:06:07 PM +01:00", "2021-03-04T16:06:07.0000000+00:00"},
        {"5:06 am GMT 2021", NULL},
        {"Mar 4, 2021 5:06 am  GMT", "2021-03-04T05:06:00.0000000+00:00"},
        {"2021-03-04T10:00Z", "2021-03-04T10:00:00.0000000+00:00"},
        {"2021-03-04T00:30:00+01:00", "2021-03-03T23:30:00.0000000+00:00"},
        {"2021-03-04 10:00 -0530", "2021-03-04T15:30:00.0000000+00:00"},
        {"9999-12-31T23:59:59.9999999", "9999-12-31T23:59:59.9999999"},
        {"9999-12-31T23:59:59.99999999", NULL},
        {"9999-12-31T23:59-01:00", NULL},
        {"", NULL},
        {"20210304", NULL},
        {"25/01/2016", NULL},
        {"2021-02-29", NULL},
        {"1900-02-29", NULL},
        {"24:00:00", NULL},
        {"0000-00-00", NULL},
        {"1614816000", NULL},
        {"Fri, 04 Mar 2021", NULL},
        {"2021-03-04T", NULL},
        {"2021-03-04 10", NULL},
        {"2021-03-04 10:00:60", NULL},
        {"2021-03-04 13:00 AM", NULL},
        {"2021-03-04T10:00:00.", NULL},
        {"2021-03-04 10:00+14:01", NULL},
        {"2021-03-04 10:00 UTC", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t value = 0;
        bool read = parse_datetime(cases[i].text, strlen(cases[i].text), MONTH_FIRST, today(), &value);
        check(cases[i], read, TYPE_DATETIME, value);
    }
}

TEST(timespan_parse) {
    static const Case cases[] = {
        {"1", "864000000000"},
        {"-1", "-864000000000"},
        {"1:2", "37200000000"},
        {" 1:2:3 ", "37230000000"},
        {"1.2:3", "937800000000"},
        {"1.2:3:4.5", "937845000000"},
        {"1:2:3:4", "937840000000"},
        {"24:00:00", "20736000000000"},
        {"-10675199.02:48:05.4775808", "-9223372036854775808"},
        {"10675199.02:48:05.4775808", NULL},
        {"24:00", NULL},
        {"23:60", NULL},
        {"1.5", NULL},
        {"1:2.5", NULL},
        {"1:2:3.", NULL},
        {"1:2:3.12345678", NULL},
        {"+1", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ticks = 0;
        bool read = parse_timespan(cases[i].text, strlen(cases[i].text), &ticks);
        check(cases[i], read, TYPE_LONG, ticks);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_fields), cmocka_unit_test(an_overflow_is_told_from_bad_text),
        cmocka_unit_test(real_fields),    cmocka_unit_test(a_far_digit_breaks_a_tie),
        cmocka_unit_test(bool_fields),    cmocka_unit_test(datetime_fields),
        cmocka_unit_test(double_parse),   cmocka_unit_test(datetime_parse),
        cmocka_unit_test(timespan_parse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
