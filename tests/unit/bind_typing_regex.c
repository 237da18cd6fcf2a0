/* Regex, Match and Group. The expected results are those of .NET 10, with the invariant culture. */
#include "bind_typing.h"

TEST(patterns_mean_what_they_do_in_dotnet) {
    static const char rows[] =
        "(VALUES (\"ab a_1\"), (\"\\u00e9\\U0001f600b\\u000a\"), (\"\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"Regex.Replace(s, @\"\\w+\", \"<$&>\")", "string: <ab> <a_1>|<é>😀<b>\n||fails"},
        {"Regex.Replace(s, @\"\\b\", \"<$&>\")", "string: <>ab<> <>a_1<>|<>é<>😀<>b<>\n||fails"},
        {"Regex.Replace(s, @\"a*\", \"<$&>\")",
         "string: <a><>b<> <a><>_<>1<>|<>é<>\355\240\275<>\355\270\200<>b<>\n<>|<>|fails"},
        {"Regex.Replace(s, @\"[\\W_]+\", \"<$&>\")", "string: ab< >a<_>1|é<😀>b<\n>||fails"},
        {"Regex.Replace(s, @\"[^\\W\\d]+\", \"<$&>\")", "string: <ab> <a_>1|<é>😀<b>\n||fails"},
        {"Regex.Replace(s, @\"[a-z-[a]]\", \"<$&>\")", "string: a<b> a_1|é😀<b>\n||fails"},
        {"Regex.Replace(s, @\"[\\w-.]+\", \"<$&>\")", "string: <ab> <a_1>|<é>😀<b>\n||fails"},
        {"Regex.Replace(s, @\"[[:alpha:]]\", \"<$&>\")", "string: ab a_1|é😀b\n||fails"},
        {"Regex.Replace(s, @\"(?m)^\", \"<$&>\")", "string: <>ab a_1|<>é😀b\n<>|<>|fails"},
        {"Regex.Replace(s, @\"b$\", \"<$&>\")", "string: ab a_1|é😀<b>\n||fails"},
        {"Regex.Replace(s, @\"(?i)\\u00C9\", \"<$&>\")", "string: ab a_1|<é>😀b\n||fails"},
        {"Regex.Replace(s, @\"(?i)\\p{Lu}\", \"<$&>\")", "string: <a><b> <a>_1|<é>😀<b>\n||fails"},
        {"Regex.Replace(s, @\"(?x) a | b # (\", \"<$&>\")", "string: <a><b> <a>_1|é😀<b>\n||fails"},
        {"Regex.Replace(s, @\"(?<=a)b\", \"<$&>\")", "string: a<b> a_1|é😀b\n||fails"},
        {"Regex.Replace(s, @\"(?<n>a)(.) \\k<n>\", \"<$&>\")", "string: <ab a>_1|é😀b\n||fails"},
        {"Regex.Replace(s, @\"a++\", \"<$&>\")", "string: fails|fails|fails|fails"},
        {"Regex.Replace(s, @\"\\h\", \"<$&>\")", "string: fails|fails|fails|fails"},
        {"Regex.Replace(s, @\"(\", \"<$&>\")", "string: fails|fails|fails|fails"},
        {"Regex.Replace(s, @\"\\2\", \"<$&>\")", "string: fails|fails|fails|fails"},
        {"Regex.Matches(s, \".\").Count", "int: 6|4|0|fails"},
        {"Regex.IsMatch(\"ab a_1\", s)", "bool: True|False|True|fails"},
        {"Regex.IsMatch(s, \"^AB\", RegexOptions.IgnoreCase | RegexOptions.Compiled)",
         "bool: True|False|False|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(groups_and_substitutions) {
    static const char rows[] =
        "(VALUES (\"ab a_1\"), (\"\\u00e9\\U0001f600b\\u000a\"), (\"\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"Regex.Match(s, \"b\").Success", "bool: True|True|False|fails"},
        {"Regex.Match(s, \"b\").Index", "int: 1|3|0|fails"},
        {"Regex.Match(s, \"b\").Length", "int: 1|1|0|fails"},
        {"Regex.Match(s, \"b\").Value", "string: b|b||fails"},
        {"Regex.Match(s, \"b\").Groups.Count", "int: 1|1|1|fails"},
        {"Regex.Match(s, \"b\").Groups[7].Success", "bool: False|False|False|fails"},
        {"Regex.Match(s, @\"(?<first>\\w)(\\w)?\").Groups[1].Value", "string: b|||fails"},
        {"Regex.Match(s, @\"(?<first>\\w)(\\w)?\").Groups[2].Value", "string: a|é||fails"},
        {"Regex.Match(s, @\"(?<first>\\w)(\\w)?\").Groups[\"first\"].Value", "string: a|é||fails"},
        {"Regex.Match(s, @\"(?<first>\\w)(\\w)?\").Groups[\"none\"].Value", "string: |||fails"},
        {"Regex.Replace(s, \"(?<n>b)(x)?\", \"$2$1\")", "string: ab a_1|é😀b\n||fails"},
        {"Regex.Replace(s, \"(?<n>b)(x)?\", \"${n}0\")", "string: ab0 a_1|é😀b0\n||fails"},
        {"Regex.Replace(s, \"(?<n>b)(x)?\", \"$$ $10 ${x} $\")",
         "string: a$ $10 ${x} $ a_1|é😀$ $10 ${x} $\n||fails"},
        {"Regex.Replace(s, \"(?<n>b)(x)?\", \"$`$'\")", "string: aa a_1 a_1|é😀é😀\n\n||fails"},
        {"new Regex(\"[ab]\").Replace(s, \"-\", 2)", "string: -- a_1|é😀-\n||fails"},
        {"string.Join(\"/\", Regex.Split(s, \"(b)|(_)\"))", "string: a/b/ a/_/1|é😀/b/\n||fails"},
        {"string.Join(\"/\", Regex.Matches(s, \"[ab]\").Select(m => m.Index))", "string: 0/1/3|3||fails"},
        {"Regex.Escape(s + \"(.\")", "string: ab\\ a_1\\(\\.|é😀b\\n\\(\\.|\\(\\.|\\(\\."},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_mean_what_they_do_in_dotnet),
        cmocka_unit_test(groups_and_substitutions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
