/* The members of string and char. The expected results are those of .NET 10, with the invariant culture. */
#include "bind_typing.h"

static const char rows[] = "(VALUES (\"a😀b-é\", \"B\", 2), "
                           "(\"  Hello, a long text-a \", \"a\", 9), "
                           "(\"\", (string)null, 0), "
                           "((string)null, \"\", -1)) "
                           "AS T(s, t, k)";

TEST(positions_count_utf16_units) {
    static const Expectation list[] = {
        {"s.Length", "int: 6|23|0|fails"},
        {"(int)s[k]", "int: 56832|97|fails|fails"},
        {"s.Substring(k)", "string: \355\270\200b-é|a long text-a ||fails"},
        {"s.Substring(1, k)", "string: 😀| Hello, a|fails|fails"},
        {"s.Substring(0, k) + s.Substring(k) == s", "bool: True|True|True|fails"},
        {"s.Remove(k)", "string: a\355\240\275|  Hello, ||fails"},
        {"s.Remove(0, k)", "string: \355\270\200b-é|a long text-a ||fails"},
        {"s.Insert(k, \"é\")", "string: a\355\240\275é\355\270\200b-é|  Hello, éa long text-a |é|fails"},
        {"s.PadLeft(8, '.')", "string: ..a😀b-é|  Hello, a long text-a |........|fails"},
        {"s.PadRight(k) + \".\"", "string: a😀b-é.|  Hello, a long text-a .|.|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(searches) {
    static const Expectation list[] = {
        {"s.IndexOf('-')", "int: 4|20|-1|fails"},
        {"s.IndexOf(\"a\", k)", "int: -1|9|-1|fails"},
        {"s.IndexOf(\"b\", 0, k)", "int: -1|-1|-1|fails"},
        {"s.IndexOf(\"\\ude00\")", "int: 2|-1|-1|fails"},
        {"s.IndexOf(t, StringComparison.OrdinalIgnoreCase)", "int: 3|9|fails|fails"},
        {"s.LastIndexOf('a')", "int: 0|21|-1|fails"},
        {"s.LastIndexOf(\"a\", k)", "int: 0|9|-1|fails"},
        {"s.LastIndexOf(\"\")", "int: 6|23|0|fails"},
        {"s.StartsWith(\"a\\ud83d\")", "bool: True|False|False|fails"},
        {"s.StartsWith(\"  Hello, a\")", "bool: False|True|False|fails"},
        {"s.EndsWith(\"É\", StringComparison.OrdinalIgnoreCase)", "bool: True|False|False|fails"},
        {"s.Contains(t)", "bool: False|True|fails|fails"},
        {"s.Contains('é')", "bool: True|False|False|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(comparisons) {
    static const Expectation list[] = {
        {"s == \"\"", "bool: False|False|True|False"},
        {"s != t", "bool: True|True|True|True"},
        {"s == \"  Hello, a long text-a \"", "bool: False|True|False|False"},
        {"s == \"  Hello, a long text-b \"", "bool: False|False|False|False"},
        {"s < t", "does not compile"},
        {"s == k", "does not compile"},
        {"s.Equals(t)", "bool: False|False|False|fails"},
        {"string.Equals(t, \"b\", StringComparison.OrdinalIgnoreCase)", "bool: True|False|False|False"},
        {"Math.Sign(s.CompareTo(t))", "int: 1|-1|1|fails"},
        {"Math.Sign(string.Compare(t, \"b\", true))", "int: 0|-1|-1|-1"},
        {"Math.Sign(string.CompareOrdinal(s, \"a\\uffff\"))", "int: -1|-1|-1|-1"},
        {"string.IsNullOrEmpty(s)", "bool: False|False|True|True"},
        {"string.IsNullOrWhiteSpace(t + \"\\u00a0\")", "bool: False|False|True|True"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(rewriting) {
    static const Expectation list[] = {
        {"s.ToUpper()", "string: A😀B-É|  HELLO, A LONG TEXT-A ||fails"},
        {"s.ToLowerInvariant()", "string: a😀b-é|  hello, a long text-a ||fails"},
        {"(t + \"ßıΩ@[`{\").ToUpper()", "string: BßıΩ@[`{|AßıΩ@[`{|ßıΩ@[`{|ßıΩ@[`{"},
        {"s.Trim()", "string: a😀b-é|Hello, a long text-a||fails"},
        {"s.TrimEnd(' ', 'a', 'é')", "string: a😀b-|  Hello, a long text-||fails"},
        {"(\" \\u00a0\" + t).TrimStart()", "string: B|a||"},
        {"s.Replace(\"a\", \"aa\")", "string: aa😀b-é|  Hello, aa long text-aa ||fails"},
        {"s.Replace(\"-\", null)", "string: a😀bé|  Hello, a long texta ||fails"},
        {"s.Replace(t, \"_\")", "string: a😀b-é|  Hello, _ long text-_ |fails|fails"},
        {"s.Replace('a', 'é')", "string: é😀b-é|  Hello, é long text-é ||fails"},
        {"new string('é', k)", "string: éé|ééééééééé||fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(concatenation) {
    static const Expectation list[] = {
        {"s + t", "string: a😀b-éB|  Hello, a long text-a a||"},
        {"1 + k + t + k + 1", "string: 3B21|10a91|101|0-11"},
        {"'a' + 'b' + t", "string: 195B|195a|195|195"},
        {"t + 'c' + true + null + 1.5", "string: BcTrue1.5|acTrue1.5|cTrue1.5|cTrue1.5"},
        {"string.Concat(t, k, string.Empty)", "string: B2|a9|0|-1"},
        {"t ?? s", "string: B|a||"},
        {"k > 0 ? t : null", "string: B|a|null|null"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(chars) {
    static const Expectation list[] = {
        {"char.IsLetter(s[k])", "bool: False|True|fails|fails"},
        {"char.IsDigit((\"\" + k)[0])", "bool: True|True|True|False"},
        {"char.IsWhiteSpace(s[0])", "bool: False|True|fails|fails"},
        {"char.ToUpper(s[0])", "char: A| |fails|fails"},
        {"char.Parse(t)", "char: B|a|fails|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_count_utf16_units),
        cmocka_unit_test(searches),
        cmocka_unit_test(comparisons),
        cmocka_unit_test(rewriting),
        cmocka_unit_test(concatenation),
        cmocka_unit_test(chars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
