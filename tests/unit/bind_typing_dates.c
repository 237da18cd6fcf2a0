/* DateTime and TimeSpan. The expected results are those of .NET 10, with the invariant culture. */
#include "bind_typing.h"

static const char rows[] =
    "(VALUES ((DateTime)DateTime.Parse(\"2016-02-29 13:05:09.1234567\"), (DateTime?)new DateTime(2016, 3, "
    "2), 12, \"2017-05-01T00:20:30+02:00\"), "
    "((DateTime)DateTime.Parse(\"1969-12-31T20:17:40Z\"), (DateTime?)null, 2, \"5/1/2017\"), "
    "((DateTime)DateTime.MinValue, (DateTime?)DateTime.MaxValue, -1, \"2021-02-29\")) "
    "AS T(d, e, k, s)";

TEST(parts) {
    static const Expectation list[] = {
        {"d.Year * 10000 + d.Month * 100 + d.Day", "int: 20160229|19691231|10101"},
        {"d.Hour + \":\" + d.Minute + \":\" + d.Second + \".\" + d.Millisecond",
         "string: 13:5:9.123|20:17:40.0|0:0:0.0"},
        {"d.Date",
         "DateTime: "
         "2016-02-29T00:00:00.0000000|1969-12-31T00:00:00.0000000+00:00|0001-01-01T00:00:00.0000000"},
        {"d.Ticks", "long: 635923479091234567|621355834600000000|0"},
        {"d.DayOfYear", "int: 60|365|1"},
        {"d.TimeOfDay.ToString()", "string: 13:05:09.1234567|20:17:40|00:00:00"},
        {"d.DayOfWeek + \" \" + d.Kind", "string: Monday Unspecified|Wednesday Local|Monday Unspecified"},
        {"d.DayOfWeek == DayOfWeek.Monday", "bool: True|False|True"},
        {"d.DayOfWeek - DayOfWeek.Tuesday", "int: -1|1|-1"},
        {"(int)(d.DayOfWeek + k)", "int: 13|5|0"},
        {"d.DayOfWeek == 1", "does not compile"},
        {"e.Year", "does not compile"},
        {"e.Value.Year", "int: 2016|fails|9999"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(construction) {
    static const Expectation list[] = {
        {"new DateTime(2021, k, 29)", "DateTime: 2021-12-29T00:00:00.0000000|fails|fails"},
        {"new DateTime(2021, 1, 1, k, 0, 0, 5, DateTimeKind.Utc)",
         "DateTime: 2021-01-01T12:00:00.0050000Z|2021-01-01T02:00:00.0050000Z|fails"},
        {"new DateTime(k)", "DateTime: 0001-01-01T00:00:00.0000012|0001-01-01T00:00:00.0000002|fails"},
        {"DateTime.DaysInMonth(2000, k)", "int: 31|29|fails"},
        {"DateTime.IsLeapYear(k)", "bool: True|False|fails"},
        {"DateTime.SpecifyKind(d, DateTimeKind.Utc)",
         "DateTime: 2016-02-29T13:05:09.1234567Z|1969-12-31T20:17:40.0000000Z|0001-01-01T00:00:00.0000000Z"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(arithmetic) {
    static const Expectation list[] = {
        {"d.AddMonths(k)", "DateTime: 2017-02-28T13:05:09.1234567|1970-02-28T20:17:40.0000000+00:00|fails"},
        {"d.AddYears(k)", "DateTime: 2028-02-29T13:05:09.1234567|1971-12-31T20:17:40.0000000+00:00|fails"},
        {"d.AddDays(k * 1.5)",
         "DateTime: 2016-03-18T13:05:09.1234567|1970-01-03T20:17:40.0000000+00:00|fails"},
        {"d.AddSeconds(0.00000015)",
         "DateTime: "
         "2016-02-29T13:05:09.1234568|1969-12-31T20:17:40.0000001+00:00|0001-01-01T00:00:00.0000001"},
        {"d.AddDays(1e300)", "DateTime: fails|fails|fails"},
        {"d.AddTicks(long.MaxValue)", "DateTime: fails|fails|fails"},
        {"e + new TimeSpan(k, 0, 0)",
         "DateTime?: 2016-03-02T12:00:00.0000000|null|9999-12-31T22:59:59.9999999"},
        {"d.Subtract(TimeSpan.FromMinutes(k))",
         "DateTime: "
         "2016-02-29T12:53:09.1234567|1969-12-31T20:15:40.0000000+00:00|0001-01-01T00:01:00.0000000"},
        {"(e - d).ToString()", "string: 1.10:54:50.8765433||3652058.23:59:59.9999999"},
        {"e > d", "bool: True|False|True"},
        {"d == d.ToUniversalTime()", "bool: True|True|True"},
        {"d + d", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(text) {
    static const Expectation list[] = {
        {"DateTime.Parse(s)",
         "DateTime: 2017-04-30T22:20:30.0000000+00:00|2017-05-01T00:00:00.0000000|fails"},
        {"DateTime.Parse(s).ToUniversalTime()",
         "DateTime: 2017-04-30T22:20:30.0000000Z|2017-05-01T00:00:00.0000000Z|fails"},
        {"DateTime.Parse(s, null, DateTimeStyles.AssumeUniversal)",
         "DateTime: 2017-04-30T22:20:30.0000000+00:00|2017-05-01T00:00:00.0000000+00:00|fails"},
        {"DateTime.Parse(s, CultureInfo.InvariantCulture, DateTimeStyles.AdjustToUniversal)",
         "DateTime: 2017-04-30T22:20:30.0000000Z|2017-05-01T00:00:00.0000000|fails"},
        {"Convert.ToDateTime(s)",
         "DateTime: 2017-04-30T22:20:30.0000000+00:00|2017-05-01T00:00:00.0000000|fails"},
        {"Convert.ToDateTime(e)",
         "DateTime: 2016-03-02T00:00:00.0000000|0001-01-01T00:00:00.0000000|9999-12-31T23:59:59.9999999"},
        {"d.ToString()", "string: 02/29/2016 13:05:09|12/31/1969 20:17:40|01/01/0001 00:00:00"},
        {"d.ToString(\"yyyy-MM-dd\")", "string: 2016-02-29|1969-12-31|0001-01-01"},
        {"d.ToShortDateString()", "string: 02/29/2016|12/31/1969|01/01/0001"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(time_spans) {
    static const Expectation list[] = {
        {"(e.Value - d).Days", "int: 1|fails|3652058"},
        {"(e.Value - d).TotalHours", "double: 34.91413237313889|fails|87649416"},
        {"new TimeSpan(k, 2, 3, 4, 5).ToString()",
         "string: 12.02:03:04.0050000|2.02:03:04.0050000|-21:56:55.9950000"},
        {"TimeSpan.FromDays(k / 7.0).Hours", "int: 17|6|-3"},
        {"TimeSpan.FromSeconds(k * 1e11).Ticks", "long: fails|2000000000000000000|-1000000000000000000"},
        {"(-new TimeSpan(0, k, 0)).Duration().TotalSeconds", "double: 720|120|60"},
        {"(new TimeSpan(5) * k / 2).Ticks", "long: 30|5|-2"},
        {"(TimeSpan.MaxValue + new TimeSpan(k)).TotalMilliseconds", "double: fails|fails|922337203685477"},
        {"TimeSpan.Parse(\"1:\" + k).Minutes", "int: 12|2|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts), cmocka_unit_test(construction), cmocka_unit_test(arithmetic),
        cmocka_unit_test(text),  cmocka_unit_test(time_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
