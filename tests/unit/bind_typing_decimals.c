/* The operators and members of decimal. The expected results are those of .NET 10, with the invariant
 * culture. */
#include "bind_typing.h"

TEST(scales_and_rounding) {
    static const char rows[] =
        "(VALUES (1.50m, 0.125m), (-2m, 3m), (100m, 0.10m), (0.00m, 5000000000m), (7.5m, 0m)) AS T(a, b)";
    static const Expectation list[] = {
        {"a + b", "decimal: 1.625|1|100.10|5000000000.00|7.5"},
        {"a - b", "decimal: 1.375|-5|99.90|-5000000000.00|7.5"},
        {"a * b", "decimal: 0.18750|-6|10.00|0|0.0"},
        {"a / b", "decimal: 12|-0.6666666666666666666666666667|1000|0.00|fails"},
        {"a % b", "decimal: 0.000|-2|0.00|0.00|fails"},
        {"a < b", "bool: False|True|False|True|False"},
        {"a == b", "bool: False|False|False|False|False"},
        {"a == a * 1.0m", "bool: True|True|True|True|True"},
        {"Math.Max(a, b)", "decimal: 1.50|3|100|5000000000|7.5"},
        {"Math.Round(b, 2)", "decimal: 0.12|3|0.10|5000000000|0"},
        {"Math.Round(b, 2, MidpointRounding.AwayFromZero)", "decimal: 0.13|3|0.10|5000000000|0"},
        {"Math.Floor(-a)", "decimal: -2|2|-100|0|-8"},
        {"Math.Ceiling(a)", "decimal: 2|-2|100|0|8"},
        {"Math.Abs(a)", "decimal: 1.50|2|100|0.00|7.5"},
        {"Math.Round(a, 29)", "decimal: fails|fails|fails|fails|fails"},
        {"(double)(-a * 0)", "double: -0|0|-0|-0|-0"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(the_edges_of_96_bits) {
    static const char rows[] =
        "(VALUES (79228162514264337593543950335m, 0.5m), (7.9228162514264337593543950335m, "
        "0.0000000000000000000000000001m), (0.0000000000000000000000000001m, 0.5m), (-4611686018427387904m, "
        "4611686018427387904.5m)) AS T(a, b)";
    static const Expectation list[] = {
        {"a + b", "decimal: fails|7.922816251426433759354395034|0.5000000000000000000000000001|0.5"},
        {"a - b", "decimal: "
                  "79228162514264337593543950334|7.9228162514264337593543950334|-0."
                  "4999999999999999999999999999|-9223372036854775808.5"},
        {"a * b",
         "decimal: "
         "39614081257132168796771975168|0.0000000000000000000000000008|0.0000000000000000000000000000|fails"},
        {"a / b", "decimal: "
                  "fails|79228162514264337593543950335|0.0000000000000000000000000002|-0."
                  "9999999999999999998915797828"},
        {"a % b",
         "decimal: 0.0|0.0000000000000000000000000000|0.0000000000000000000000000001|-4611686018427387904"},
        {"a > b", "bool: True|True|False|False"},
        {"(long)a", "long: fails|7|0|-4611686018427387904"},
        {"(double)a",
         "double: 7.922816251426434E+28|7.922816251426434|1.0000000000000001E-28|-4.611686018427388E+18"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(conversions) {
    static const char rows[] = "(VALUES (2.5m, 0.1), (-3.5m, 1e29), (255.5m, 123456789.123456789), "
                               "(2147483648m, -1e-30)) AS T(a, x)";
    static const Expectation list[] = {
        {"(int)a", "int: 2|-3|255|fails"},
        {"Convert.ToInt32(a)", "int: 2|-4|256|fails"},
        {"Convert.ToByte(a)", "byte: 2|fails|fails|fails"},
        {"(float)a", "float: 2.5|-3.5|255.5|2.1474836E+09"},
        {"(decimal)x", "decimal: 0.1|fails|123456789.123457|0"},
        {"(decimal)(float)x", "decimal: 0.1|fails|123456800|0"},
        {"(decimal)1e-5f", "decimal: 0.000010|0.000010|0.000010|0.000010"},
        {"Convert.ToDecimal((long)a)", "decimal: 2|-3|255|2147483648"},
        {"Convert.ToBoolean(a - 2.5m)", "bool: False|True|True|True"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(formats) {
    static const char rows[] = "(VALUES (1234.5650m), (-0.001m), (0.00m), (0.000001m)) AS T(a)";
    static const Expectation list[] = {
        {"a.ToString(\"F2\")", "string: 1234.57|0.00|0.00|0.00"},
        {"a.ToString(\"N0\")", "string: 1,235|0|0|0"},
        {"a.ToString(\"E2\")", "string: 1.23E+003|-1.00E-003|0.00E+000|1.00E-006"},
        {"a.ToString(\"G\")", "string: 1234.5650|-0.001|0.00|0.000001"},
        {"a.ToString(\"G29\")", "string: 1234.565|-0.001|0|1E-06"},
        {"a.ToString(\"P1\")", "string: 123,456.5 %|-0.1 %|0.0 %|0.0 %"},
        {"a.ToString(\"D\")", "string: fails|fails|fails|fails"},
        {"a.ToString(\"#,0.00\")", "string: 1,234.57|0.00|0.00|0.00"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_and_rounding),
        cmocka_unit_test(the_edges_of_96_bits),
        cmocka_unit_test(conversions),
        cmocka_unit_test(formats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
