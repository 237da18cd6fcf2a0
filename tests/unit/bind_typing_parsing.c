/* Parse with styles and bases, ParseExact, and the Try forms. The expected results are those of .NET 10, with
 * the invariant culture. */
#include "bind_typing.h"

TEST(number_styles) {
    static const char rows[] =
        "(VALUES (\"12\"), (\"1,234.50\"), (\"(5)\"), (\"5-\"), (\"1e3\"), (\"FFFFFFFF\"), (\" 1.0\"), "
        "(\"0.00000000000000000000000000005\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"int.Parse(s, NumberStyles.None)", "int: 12|fails|fails|fails|fails|fails|fails|fails|fails"},
        {"int.Parse(s, NumberStyles.HexNumber)", "int: 18|fails|fails|fails|483|-1|fails|fails|fails"},
        {"int.Parse(s, NumberStyles.Number)", "int: 12|fails|fails|-5|fails|fails|1|fails|fails"},
        {"int.Parse(s, NumberStyles.Any)", "int: 12|fails|-5|-5|1000|fails|1|fails|fails"},
        {"double.Parse(s, NumberStyles.Currency, null)", "double: 12|1234.5|-5|-5|fails|fails|1|5E-29|fails"},
        {"double.Parse(s, NumberStyles.HexNumber)",
         "double: fails|fails|fails|fails|fails|fails|fails|fails|fails"},
        {"decimal.Parse(s)",
         "decimal: 12|1234.50|fails|-5|fails|fails|1.0|0.0000000000000000000000000000|fails"},
        {"decimal.Parse(s, NumberStyles.Float)",
         "decimal: 12|fails|fails|fails|1000|fails|1.0|0.0000000000000000000000000000|fails"},
        {"((Func<string, int?>)(t => { int v; if (int.TryParse(t, out v)) return v; return null; }))(s)",
         "int?: 12|null|null|null|null|null|null|null|null"},
        {"((Func<string, decimal?>)(t => { decimal v; if (decimal.TryParse(t, NumberStyles.Any, null, out "
         "v)) return v; return null; }))(s)",
         "decimal?: 12|1234.50|-5|-5|1000|null|1.0|0.0000000000000000000000000000|null"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(bases) {
    static const char rows[] =
        "(VALUES (\"101\"), (\"-1\"), (\"0xFF\"), (\"80000000\"), (\" 1\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"Convert.ToInt32(s, 2)", "int: 5|fails|fails|fails|fails|0"},
        {"Convert.ToInt32(s, 10)", "int: 101|-1|fails|80000000|fails|0"},
        {"Convert.ToInt32(s, 16)", "int: 257|fails|255|-2147483648|fails|0"},
        {"Convert.ToInt32(s, 3)", "int: fails|fails|fails|fails|fails|fails"},
        {"Convert.ToSByte(s, 16)", "sbyte: fails|fails|-1|fails|fails|0"},
        {"Convert.ToString(2 - s.Length, 2)",
         "string: "
         "11111111111111111111111111111111|0|11111111111111111111111111111110|"
         "11111111111111111111111111111010|0|fails"},
        {"Convert.ToString((short)-s.Length, 16)", "string: fffd|fffe|fffc|fff8|fffe|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(exact_dates_in_fixed_places) {
    static const char rows[] =
        "(VALUES (\"29/Feb/2016:13:05:09\"), (\"01/DEC/0001:00:00:00\"), (\"29/Feb/2015:13:05:09\"), "
        "(\"01/Jam/2016:13:05:09\"), (\"01/Jan/2016:24:05:09\"), (\"1/Jan/2016:13:05:09 \")) AS T(s)";
    static const Expectation list[] = {
        {"DateTime.ParseExact(s, \"dd/MMM/yyyy:HH:mm:ss\", null)",
         "DateTime: 2016-02-29T13:05:09.0000000|0001-12-01T00:00:00.0000000|fails|fails|fails|fails"},
        {"((Func<string, DateTime?>)(t => { DateTime v; if (DateTime.TryParseExact(t, "
         "\"dd/MMM/yyyy:HH:mm:ss\", null, DateTimeStyles.None, out v)) return v; return null; }))(s)",
         "DateTime?: 2016-02-29T13:05:09.0000000|0001-12-01T00:00:00.0000000|null|null|null|null"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(every_month_has_its_short_name) {
    static const char rows[] =
        "(VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12)) AS T(m)";
    static const Expectation list[] = {
        {"DateTime.ParseExact(new DateTime(2020, m, 1).ToString(\"yyyyMMMdd\"), \"yyyyMMMdd\", null).Month",
         "int: 1|2|3|4|5|6|7|8|9|10|11|12"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(exact_dates_by_any_format) {
    static const char rows[] =
        "(VALUES (\"9/2/16\", \"d/M/yy\"), (\"9/02/2016\", \"dd/MM/yyyy\"), (\"March 4 2021\", \"MMMM d "
        "yyyy\"), (\"Fri 2021-03-04\", \"ddd yyyy-MM-dd\"), (\"2021-03-04 12:05 am\", \"yyyy-MM-dd hh:mm "
        "tt\"), (\"2021-03-04 01:05 PM\", \"yyyy-MM-dd HH:mm tt\"), (\"2021-03-04 05:06:07.120\", "
        "\"yyyy-MM-dd HH:mm:ss.fff\"), (\"2021-03-04 05:06:07\", \"yyyy-MM-dd HH:mm:ss.FFF\"), "
        "(\"2021-03-04T05:06:07.1234567Z\", \"o\"), (\"2021\", \"yyyy'\")) AS T(s, f)";
    static const Expectation list[] = {
        {"DateTime.ParseExact(s, f, null)",
         "DateTime: "
         "2016-02-09T00:00:00.0000000|fails|2021-03-04T00:00:00.0000000|fails|2021-03-04T00:05:00.0000000|"
         "fails|2021-03-04T05:06:07.1200000|2021-03-04T05:06:07.0000000|2021-03-04T05:06:07.1234567+00:00|"
         "fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(zones_and_date_styles) {
    static const char rows[] = "(VALUES (\"2021-03-04T05:06:07Z\"), (\"2021-03-04T05:06:07+02:30\"), "
                               "(\"2021-03-04T05:06:07\")) AS T(s)";
    static const Expectation list[] = {
        {"DateTime.ParseExact(s, \"yyyy-MM-ddTHH:mm:ssK\", null, DateTimeStyles.AssumeUniversal)",
         "DateTime: "
         "2021-03-04T05:06:07.0000000+00:00|2021-03-04T02:36:07.0000000+00:00|2021-03-04T05:06:07.0000000+00:"
         "00"},
        {"DateTime.ParseExact(s, \"yyyy-MM-ddTHH:mm:ssK\", null, DateTimeStyles.AdjustToUniversal)",
         "DateTime: 2021-03-04T05:06:07.0000000Z|2021-03-04T02:36:07.0000000Z|2021-03-04T05:06:07.0000000"},
        {"DateTime.ParseExact(s, \"yyyy-MM-ddTHH:mm:ssK\", null, DateTimeStyles.RoundtripKind)",
         "DateTime: "
         "2021-03-04T05:06:07.0000000Z|2021-03-04T02:36:07.0000000+00:00|2021-03-04T05:06:07.0000000"},
        {"DateTime.ParseExact(s, \"yyyy-MM-ddTHH:mm:ssK\", null, DateTimeStyles.AssumeUniversal | "
         "DateTimeStyles.AdjustToUniversal)",
         "DateTime: 2021-03-04T05:06:07.0000000Z|2021-03-04T02:36:07.0000000Z|2021-03-04T05:06:07.0000000Z"},
        {"DateTime.Parse(s)",
         "DateTime: "
         "2021-03-04T05:06:07.0000000+00:00|2021-03-04T02:36:07.0000000+00:00|2021-03-04T05:06:07.0000000"},
        {"DateTime.Parse(s, null, DateTimeStyles.RoundtripKind)",
         "DateTime: "
         "2021-03-04T05:06:07.0000000Z|2021-03-04T02:36:07.0000000+00:00|2021-03-04T05:06:07.0000000"},
        {"DateTime.ParseExact(s, new string[] {\"d\", \"s\"}, null, DateTimeStyles.None)",
         "DateTime: fails|fails|2021-03-04T05:06:07.0000000"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(number_styles),
        cmocka_unit_test(bases),
        cmocka_unit_test(exact_dates_in_fixed_places),
        cmocka_unit_test(every_month_has_its_short_name),
        cmocka_unit_test(exact_dates_by_any_format),
        cmocka_unit_test(zones_and_date_styles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
