/* Operators, conversions and the members of numbers. The expected results are those of .NET 10, with the
 * invariant culture. */
#include "bind_typing.h"

static const char rows[] =
    "(VALUES (7, 2, (int?)null, (byte)200, (uint)4000000000, (ulong)ulong.MaxValue, (float)0.1f, 2.5, "
    "(bool?)true, (bool?)null), "
    "(-2147483648, -1, (int?)5, (byte)255, (uint)0, (ulong)0, (float)16777216f, double.NaN, (bool?)false, "
    "(bool?)null), "
    "(0, 0, (int?)0, (byte)0, (uint)1, (ulong)1, (float)-0f, -300.75, (bool?)null, (bool?)true), "
    "(-7, 33, (int?)-7, (byte)1, (uint)7, (ulong)64, (float)3e9f, 1e20, (bool?)null, (bool?)false)) "
    "AS T(i, j, n, b, u, big, f, x, p, q)";

TEST(operands_are_promoted) {
    static const Expectation list[] = {
        {"b + b", "int: 400|510|0|2"},
        {"u + i", "long: 4000000007|-2147483648|1|0"},
        {"u + 1", "uint: 4000000001|1|2|8"},
        {"u - 8", "uint: 3999999992|4294967288|4294967289|4294967295"},
        {"-u", "long: -4000000000|0|-1|-7"},
        {"~b", "int: -201|-256|-1|-2"},
        {"big + 1", "ulong: 0|1|2|65"},
        {"big + i", "does not compile"},
        {"-big", "does not compile"},
        {"f + 1", "float: 1.1|16777216|1|3E+09"},
        {"f / 3", "float: 0.033333335|5592405.5|-0|1E+09"},
        {"f + 0.0", "double: 0.10000000149011612|16777216|0|3000000000"},
        {"'a' + b", "int: 297|352|97|98"},
        {"i + 1L", "long: 8|-2147483647|1|-6"},
        {"i + true", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(integers_wrap) {
    static const Expectation list[] = {
        {"i - 1", "int: 6|2147483647|-1|-8"},
        {"i * i", "int: 49|0|0|49"},
        {"-i", "int: -7|-2147483648|0|7"},
        {"i << j", "int: 28|0|0|-14"},
        {"i >> j", "int: 1|-1|0|-4"},
        {"u >> j", "uint: 1000000000|0|1|3"},
        {"big << j", "ulong: 18446744073709551612|0|1|549755813888"},
        {"i & 0xF0 | j ^ 1", "int: 3|-2|1|240"},
        {"(long)i * i", "long: 49|4611686018427387904|0|49"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(division_fails_without_a_trap) {
    static const Expectation list[] = {
        {"i / j", "int: 3|fails|fails|0"},
        {"i % j", "int: 1|fails|fails|-7"},
        {"(i * 4294967296L) / j", "long: 15032385536|fails|fails|-911053668"},
        {"big / u", "ulong: 4611686018|fails|1|9"},
        {"n / j", "int?: null|-5|fails|0"},
        {"i / n", "int?: null|-429496729|fails|1"},
        {"x / j", "double: 1.25|NaN|-Infinity|3.0303030303030303E+18"},
        {"x % 2", "double: 0.5|NaN|-0.75|0"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(casts_wrap_and_saturate) {
    static const Expectation list[] = {
        {"(int)x", "int: 2|0|-300|2147483647"},
        {"(uint)x", "uint: 2|0|0|4294967295"},
        {"(long)x", "long: 2|0|-300|9223372036854775807"},
        {"(ulong)x", "ulong: 2|0|0|18446744073709551615"},
        {"(byte)x", "byte: 2|0|212|255"},
        {"(sbyte)b", "sbyte: -56|-1|0|1"},
        {"(ulong)i", "ulong: 7|18446744071562067968|0|18446744073709551609"},
        {"(float)big", "float: 1.8446744E+19|0|1|64"},
        {"(float)x", "float: 2.5|NaN|-300.75|1E+20"},
        {"(int)n", "int: fails|5|0|-7"},
        {"(long?)n", "long?: null|5|0|-7"},
        {"(int)null", "does not compile"},
        {"(int)p", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(null_is_lifted) {
    static const Expectation list[] = {
        {"n + 1", "int?: null|6|1|-6"},
        {"n * x", "double?: null|NaN|-0|-7E+20"},
        {"n + null", "int?: null|null|null|null"},
        {"n == null", "bool: True|False|False|False"},
        {"n == i", "bool: False|False|True|True"},
        {"n != i", "bool: True|True|False|False"},
        {"n < 1", "bool: False|False|True|True"},
        {"!(n >= 1)", "bool: True|False|True|True"},
        {"x == x", "bool: True|False|True|True"},
        {"x != x", "bool: False|True|False|False"},
        {"p == q", "bool: False|False|False|False"},
        {"p & q", "bool?: null|False|null|False"},
        {"p | q", "bool?: True|null|True|null"},
        {"p ^ q", "bool?: null|null|null|null"},
        {"!p", "bool?: False|True|null|null"},
        {"p && q", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(nullable_members) {
    static const Expectation list[] = {
        {"n.HasValue", "bool: False|True|True|True"},
        {"n.Value", "int: fails|5|0|-7"},
        {"n.GetValueOrDefault()", "int: 0|5|0|-7"},
        {"n.GetValueOrDefault(9)", "int: 9|5|0|-7"},
        {"n.ToString()", "string: |5|0|-7"},
        {"n.Equals(5)", "bool: False|True|False|False"},
        {"i.Value", "does not compile"},
        {"Math.Abs(n)", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(choices_take_the_type_that_the_other_converts_to) {
    static const Expectation list[] = {
        {"n ?? 0", "int: 0|5|0|-7"},
        {"n ?? 0.5", "double: 0.5|5|0|-7"},
        {"n ?? (long?)null", "long?: null|5|0|-7"},
        {"(byte?)b ?? 0", "byte: 200|255|0|1"},
        {"i ?? 0", "does not compile"},
        {"j > 0 ? b : 1", "int: 200|1|1|1"},
        {"j > 0 ? u : 1", "uint: 4000000000|1|1|7"},
        {"j > 0 ? u : i", "does not compile"},
        {"j > 0 ? n : null", "int?: null|null|null|-7"},
        {"j > 0 ? 1 : null", "does not compile"},
        {"j > 0 ? n : x", "does not compile"},
        {"p ? 1 : 2", "does not compile"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(skipped_sides_do_not_fail) {
    static const Expectation list[] = {
        {"j > 0 ? i / j : 0", "int: 3|0|0|0"},
        {"j > 0 && i / j > 1", "bool: True|False|False|False"},
        {"j <= 0 || i / j > 1", "bool: True|True|True|False"},
        {"n ?? 10 / j", "int: 5|5|0|-7"},
        {"j == 5 ? int.Parse(\"x\") : j < 0 ? -1 : j == 0 ? 0 : 66 / j", "int: 33|-1|0|2"},
        {"n != null && n != 0 && 35 / (int)n > 0 || i == 0", "bool: False|True|True|False"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(math) {
    static const Expectation list[] = {
        {"Math.Abs(i)", "int: 7|fails|0|7"},
        {"Math.Sign(x)", "int: 1|fails|-1|1"},
        {"Math.Round(x)", "double: 2|NaN|-301|1E+20"},
        {"Math.Round(x, MidpointRounding.AwayFromZero)", "double: 3|NaN|-301|1E+20"},
        {"Math.Round(2.675, j)", "double: 2.68|fails|3|fails"},
        {"Math.Floor(x)", "double: 2|NaN|-301|1E+20"},
        {"Math.Max(x, 1)", "double: 2.5|NaN|1|1E+20"},
        {"Math.Min(f, 0)", "float: 0|0|-0|0"},
        {"Math.Max(u, i)", "long: 4000000000|0|1|7"},
        {"Math.Pow(j, 2)", "double: 4|1|0|1089"},
        {"Math.Log(8, j)", "double: 3|NaN|NaN|0.5947195895116816"},
        {"Math.Sqrt(j)", "double: 1.4142135623730951|NaN|0|5.744562646538029"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(convert_parse_and_print) {
    static const Expectation list[] = {
        {"Convert.ToInt32(x)", "int: 2|fails|-301|fails"},
        {"Convert.ToByte(n)", "byte: 0|5|0|fails"},
        {"Convert.ToInt64(big)", "long: fails|0|1|64"},
        {"Convert.ToBoolean(x)", "bool: True|True|True|True"},
        {"Convert.ToDouble(n)", "double: 0|5|0|-7"},
        {"Convert.ToDouble((char)b)", "double: fails|fails|fails|fails"},
        {"Convert.ToString(n)", "string: |5|0|-7"},
        {"Convert.ToInt32(p == true ? \" 12\" : null)", "int: 12|0|0|0"},
        {"byte.Parse(j + \"0\")", "byte: 20|fails|0|fails"},
        {"double.Parse(\"1,\" + b)", "double: 1200|1255|10|11"},
        {"x.ToString(\"0.0\")", "string: 2.5|NaN|-300.8|100000000000000000000.0"},
        {"i.ToString(\"D3\")", "string: 007|-2147483648|000|-007"},
        {"\"\" + f + p", "string: 0.1True|16777216False|-0|3E+09"},
        {"b.CompareTo(b > 1 ? (byte)9 : b)", "int: 191|246|0|0"},
        {"x.CompareTo(0)", "int: 1|-1|-1|1"},
        {"double.IsNaN(x)", "bool: False|True|False|False"},
        {"long.MinValue + j",
         "long: -9223372036854775806|9223372036854775807|-9223372036854775808|-9223372036854775775"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_are_promoted),
        cmocka_unit_test(integers_wrap),
        cmocka_unit_test(division_fails_without_a_trap),
        cmocka_unit_test(casts_wrap_and_saturate),
        cmocka_unit_test(null_is_lifted),
        cmocka_unit_test(nullable_members),
        cmocka_unit_test(choices_take_the_type_that_the_other_converts_to),
        cmocka_unit_test(skipped_sides_do_not_fail),
        cmocka_unit_test(math),
        cmocka_unit_test(convert_parse_and_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
