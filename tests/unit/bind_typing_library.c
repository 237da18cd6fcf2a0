/* Split, Join, Format, Guid, encodings, Uri and Path. The expected results are those of .NET 10, with the
 * invariant culture. */
#include "bind_typing.h"

TEST(splitting_and_joining) {
    static const char rows[] =
        "(VALUES (\"a,,b; c\"), (\"\\u00e9\\U0001f600, ,x::y\"), (\"\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"string.Join(\"/\", s.Split())", "string: a,,b;/c|é😀,/,x::y||fails"},
        {"string.Join(\"/\", s.Split(',', ';'))", "string: a//b/ c|é😀/ /x::y||fails"},
        {"string.Join(\"/\", s.Split(new char[] {','}, 2))", "string: a/,b; c|é😀/ ,x::y||fails"},
        {"string.Join(\"/\", s.Split(',', 2, StringSplitOptions.RemoveEmptyEntries))",
         "string: a/b; c|é😀/ ,x::y||fails"},
        {"string.Join(\"/\", s.Split(',', StringSplitOptions.TrimEntries))",
         "string: a//b; c|é😀//x::y||fails"},
        {"string.Join(\"/\", s.Split(new string[] {\"::\", \",,\"}, StringSplitOptions.None))",
         "string: a/b; c|é😀, ,x/y||fails"},
        {"string.Join(\"/\", s.Split(\"\"))", "string: a,,b; c|é😀, ,x::y||fails"},
        {"string.Join(\"/\", s.Split(',', -1))", "string: fails|fails|fails|fails"},
        {"s.IndexOfAny(new char[] {';', 'x'})", "int: 4|6|-1|fails"},
        {"s.LastIndexOfAny(new char[] {',', ' '})", "int: 5|5|-1|fails"},
        {"new string(s.ToCharArray()) == s", "bool: True|True|True|fails"},
        {"new string(s.ToCharArray(1, 3))", "string: ,,b|😀,|fails|fails"},
        {"s.Trim(new char[] {'a', 'c', 'y'})", "string: ,,b; |é😀, ,x::||fails"},
        {"string.Join('-', s, 1, null, 2.50m)",
         "string: a,,b; c-1--2.50|é😀, ,x::y-1--2.50|-1--2.50|-1--2.50"},
        {"s.Replace(',', '.')", "string: a..b; c|é😀. .x::y||fails"},
        {"string.Compare(s, 0, \"A,,x\", 0, 3, true)", "int: 0|136|-3|fails"},
        {"s.Count(char.IsPunctuation)", "int: 3|4|0|fails"},
        {"s.Count(char.IsSurrogate)", "int: 0|2|0|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(composite_formats) {
    static const char rows[] = "(VALUES (\"a\\U0001f600\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"string.Format(\"[{0,5}][{0,-5}]\", s, 1.5m, DayOfWeek.Monday)",
         "string: [  a😀][a😀  ]|[     ][     ]"},
        {"string.Format(\"{{{1:F2}}}\", s, 1.5m, DayOfWeek.Monday)", "string: {1.50}|{1.50}"},
        {"string.Format(\"{2} {2:D}\", s, 1.5m, DayOfWeek.Monday)", "string: Monday 1|Monday 1"},
        {"string.Format(\"{3}\", s, 1.5m, DayOfWeek.Monday)", "string: fails|fails"},
        {"string.Format(\"}\", s, 1.5m, DayOfWeek.Monday)", "string: fails|fails"},
        {"string.Format(\"{0\", s, 1.5m, DayOfWeek.Monday)", "string: fails|fails"},
        {"string.Format(\"{1:D}\", s, 1.5m, DayOfWeek.Monday)", "string: fails|fails"},
        {"(RegexOptions.Multiline | RegexOptions.IgnoreCase) + s",
         "string: IgnoreCase, Multilinea😀|IgnoreCase, Multiline"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(guids) {
    static const char rows[] = "(VALUES (\"0f8fad5b-d9cb-469f-a165-70867728950e\"), "
                               "(\"{FF8FAD5B-D9CB-469F-A165-70867728950E}\"), (\"0f8f\")) AS T(s)";
    static const Expectation list[] = {
        {"Guid.Parse(s)",
         "Guid: 0f8fad5b-d9cb-469f-a165-70867728950e|ff8fad5b-d9cb-469f-a165-70867728950e|fails"},
        {"new Guid(s).ToString(\"N\")",
         "string: 0f8fad5bd9cb469fa16570867728950e|ff8fad5bd9cb469fa16570867728950e|fails"},
        {"new Guid(s).ToString(\"P\")",
         "string: (0f8fad5b-d9cb-469f-a165-70867728950e)|(ff8fad5b-d9cb-469f-a165-70867728950e)|fails"},
        {"new Guid(s).CompareTo(new Guid(\"1f8fad5bd9cb469fa16570867728950e\"))", "int: -1|1|fails"},
        {"new Guid(s) == Guid.Empty", "bool: False|False|fails"},
        {"BitConverter.ToString(new Guid(s).ToByteArray(), 0, 9)",
         "string: 5B-AD-8F-0F-CB-D9-9F-46-A1|5B-AD-8F-FF-CB-D9-9F-46-A1|fails"},
        {"Guid.NewGuid() != Guid.NewGuid()", "bool: True|True|True"},
        {"Guid.NewGuid().ToString()[14]", "char: 4|4|4"},
        {"new Random().Next(s.Length, s.Length + 1)", "int: 36|38|4"},
        {"new Random().NextDouble() < 1", "bool: True|True|True"},
        {"new Random().Next(-1)", "int: fails|fails|fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(encodings) {
    static const char rows[] =
        "(VALUES (\"a\\u00e9\"), (\"\\U0001f600\\ud83d\"), (\"\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"BitConverter.ToString(Encoding.UTF8.GetBytes(s))", "string: 61-C3-A9|F0-9F-98-80-EF-BF-BD||fails"},
        {"BitConverter.ToString(Encoding.Unicode.GetBytes(s))",
         "string: 61-00-E9-00|3D-D8-00-DE-FD-FF||fails"},
        {"BitConverter.ToString(Encoding.GetEncoding(\"us-ascii\").GetBytes(s))",
         "string: 61-3F|3F-3F-3F||fails"},
        {"BitConverter.ToString(Encoding.GetEncoding(28591).GetBytes(s))", "string: 61-E9|3F-3F-3F||fails"},
        {"BitConverter.ToString(Encoding.GetEncoding(7).GetBytes(s))", "string: fails|fails|fails|fails"},
        {"Encoding.UTF8.GetString(Encoding.Latin1.GetBytes(s))", "string: a\357\277\275|?\??||fails"},
        {"Encoding.Unicode.GetString(Encoding.Unicode.GetBytes(s))", "string: aé|😀\357\277\275||fails"},
        {"Encoding.UTF8.GetByteCount(s)", "int: 3|7|0|fails"},
        {"Convert.ToBase64String(Encoding.UTF8.GetBytes(s))", "string: YcOp|8J+YgO+/vQ==||fails"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(base64) {
    static const char rows[] =
        "(VALUES (\"QQ==\"), (\"QUI=\"), (\"QU JD\"), (\"QQ=\"), (\"Q===\"), (\"Q*==\"), (\"\")) AS T(s)";
    static const Expectation list[] = {
        {"Convert.ToHexString(Convert.FromBase64String(s))", "string: 41|4142|414243|fails|fails|fails|"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

TEST(uris_and_paths) {
    static const char rows[] =
        "(VALUES (\"/a.b/c d.tar.gz\"), (\"\\u00e9?x=%41%C3%A9%C3.\"), ((string)null)) AS T(s)";
    static const Expectation list[] = {
        {"Uri.EscapeUriString(s)", "string: /a.b/c%20d.tar.gz|%C3%A9?x=%2541%25C3%25A9%25C3.|fails"},
        {"Uri.EscapeDataString(s)", "string: %2Fa.b%2Fc%20d.tar.gz|%C3%A9%3Fx%3D%2541%25C3%25A9%25C3.|fails"},
        {"Uri.UnescapeDataString(s)", "string: /a.b/c d.tar.gz|é?x=Aé%C3.|fails"},
        {"Path.GetFileName(s)", "string: c d.tar.gz|é?x=%41%C3%A9%C3.|null"},
        {"Path.GetFileNameWithoutExtension(s)", "string: c d.tar|é?x=%41%C3%A9%C3|null"},
        {"Path.GetDirectoryName(s)", "string: /a.b||null"},
        {"Path.GetDirectoryName(s == null ? \"/\" : \"//x//y//\" + s.Length)", "string: /x/y|/x/y|null"},
        {"Path.Combine(\"x/\", \"\", \"y\", s)", "string: /a.b/c d.tar.gz|x/y/é?x=%41%C3%A9%C3.|fails"},
        {"Path.GetExtension(s)", "string: .gz||null"},
    };
    expect_all(rows, list, COUNT_OF(list));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_and_joining),
        cmocka_unit_test(composite_formats),
        cmocka_unit_test(guids),
        cmocka_unit_test(encodings),
        cmocka_unit_test(base64),
        cmocka_unit_test(uris_and_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
