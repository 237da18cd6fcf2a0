/* The JSON reader and writer: by example, and against Jansson on generated and damaged records. */
#include "unit.h"

#include <jansson.h>

#include "column/shape.h"
#include "formats/survey.h"
#include "json_transcript.h"

static Buffer transcript, other;

static Type maybe(TypeId id) { return type_nullable(type_of(id)); }
static Type array_of(Type item) { return type_holding(TYPE_ARRAY, item); }
static Type map_of(TypeId key, Type value) {
    return type_generic(TYPE_MAP, (Type[]){type_of(key), value}, 2);
}

/* Also checks that no way to cut the file changes the result. */
static const char *read_text(const char *text, size_t size, const FileColumn *columns, size_t count) {
    InputFile file = file_holding(text, size);
    transcribe(&file, columns, count, UNCUT, &transcript);
    size_t sizes[] = {SPREAD, size / 3 + 1, size < 2000 ? 1 : size / 50};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        transcribe(&file, columns, count, sizes[i], &other);
        assert_string_equal(transcript.bytes, other.bytes);
    }
    return transcript.bytes;
}

/* In both texts a backtick stands for a double quote. An error is compared as far as `expected` goes. */
static void expect(const FileColumn *columns, size_t count, const char *text, const char *expected) {
    char *texts[2] = {strdup(text), strdup(expected)};
    for (size_t i = 0; i < 2; i++)
        for (char *at = texts[i]; (at = strchr(at, '`'));) *at = '"';
    const char *found = read_text(texts[0], strlen(text), columns, count);
    size_t length = strlen(expected);
    bool is_error = length > 0 && expected[length - 1] != '\n';
    if (strncmp(found, texts[1], length + !is_error) != 0)
        fail_msg("%s gave\n%s\nnot\n%s", texts[0], found, texts[1]);
    free(texts[0]);
    free(texts[1]);
}

static void expect_a(Type type, const char *text, const char *expected) {
    expect(&(FileColumn){"a", type, true}, 1, text, expected);
}

/* `expected` is NULL if the value must be refused. */
static void expect_read(Type type, const char *value, const char *expected) {
    char text[256], row[256] = "1: column 'a'";
    snprintf(text, sizeof text, "{`a`:%s}", value);
    if (expected) snprintf(row, sizeof row, "{`a`:%s}\n", expected);
    expect_a(type, text, row);
}

TEST(scalars) {
    static const struct {
        TypeId type;
        const char *value, *expected;
    } cases[] = {
        {TYPE_LONG, "9007199254740993", "9007199254740993"},
        {TYPE_LONG, "9223372036854775808", NULL},
        {TYPE_ULONG, "18446744073709551615", "18446744073709551615"},
        {TYPE_INT, "` +0\\u0037`", "7"},
        {TYPE_INT, "1.0", NULL},
        {TYPE_INT, "1e3", NULL},
        {TYPE_INT, "``", NULL},
        {TYPE_INT, "true", NULL},
        {TYPE_INT, "[1]", NULL},
        {TYPE_INT, "null", NULL},
        {TYPE_DOUBLE, "-0", "-0"},
        {TYPE_DOUBLE, "1e-999", "0"},
        {TYPE_DOUBLE, "1e999", NULL},
        {TYPE_DOUBLE, "100000000000000000000000000000000000.5", "1E+35"},
        {TYPE_DOUBLE, "`NaN`", "`NaN`"},
        {TYPE_FLOAT, "`-Infinity`", "`-Infinity`"},
        {TYPE_DECIMAL, "0.1234567890123456789012345670", "0.1234567890123456789012345670"},
        {TYPE_BOOL, "false", "false"},
        {TYPE_BOOL, "`True`", "true"},
        {TYPE_BOOL, "1", NULL},
        {TYPE_CHAR, "`7`", "`7`"},
        {TYPE_CHAR, "`\\n`", "`\\n`"},
        {TYPE_CHAR, "`한`", "`한`"},
        {TYPE_CHAR, "65", "`A`"},
        {TYPE_CHAR, "`ab`", NULL},
        {TYPE_DATETIME, "`2021-03-04T05:06:07+01:00`", "`2021-03-04T04:06:07.0000000`"},
        {TYPE_DATETIME, "`3\\/4\\/2021`", "`2021-03-04T00:00:00.0000000`"},
        {TYPE_DATETIME, "1614834367", NULL},
        {TYPE_GUID, "`0123456789ABCDEF0123456789abcdef`", "`01234567-89ab-cdef-0123-456789abcdef`"},
        {TYPE_BYTES, "`0aff`", "`0AFF`"},
        {TYPE_BYTES, "12", NULL},
        {TYPE_STRING, "1.50E+999", "`1.50E+999`"},
        {TYPE_STRING, "{ `b c` : [ 1 ,\ttrue, `\\u00e9 ` ] }", "`{\\`b c\\`:[1,true,\\`\\\\u00e9 \\`]}`"},
        {TYPE_STRING, "`\\u0000\\u001F\\b\\/\x7F\\uD83D\\uDE00`", "`\\u0000\\u001f\\b/\x7F😀`"},
        {TYPE_STRING, "`\\uDE00\\uD83D\\u0041`",
         "`\xEF\xBF\xBD\xEF\xBF\xBD"
         "A`"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_read(type_of(cases[i].type), cases[i].value, cases[i].expected);
    expect_a(maybe(TYPE_DECIMAL), "{}\n{`a`:1.5}\n{`a`:null}\n{`a`:`2`}\n",
             "{`a`:null}\n{`a`:1.5}\n{`a`:null}\n{`a`:2}\n");
}

TEST(collections) {
    expect_read(array_of(maybe(TYPE_INT)), "[ 1 , null,`3` ]", "[1,null,3]");
    expect_read(array_of(type_of(TYPE_INT)), "[1,null]", NULL);
    expect_read(array_of(type_of(TYPE_INT)), "1", NULL);
    expect_read(array_of(array_of(type_of(TYPE_STRING))), "[[],null,[`x`,{}]]", "[[],null,[`x`,`{}`]]");
    expect_read(map_of(TYPE_STRING, maybe(TYPE_BOOL)), "{`z`:true,`\\u0062`:null,`z`:false}",
                "{`b`:null,`z`:false}");
    expect_read(map_of(TYPE_INT, map_of(TYPE_STRING, maybe(TYPE_INT))), "{`10`:{},`9`:null}",
                "{`9`:null,`10`:{}}");
    expect_read(map_of(TYPE_INT, maybe(TYPE_INT)), "{`x`:1}", NULL);
    expect_a(array_of(type_of(TYPE_INT)), "{`a`:[1]}\n{}\n{`a`:[2,`x`]}\n{`a`:3}",
             "{`a`:[1]}\n{`a`:null}\n3: column 'a' (SQL.ARRAY<int>): cannot read `x` as int");
}

TEST(names) {
    FileColumn columns[] = {{"a.b.c", maybe(TYPE_INT), true}, {"a.b", type_of(TYPE_STRING), true}};
    expect(columns, 1,
           "{`a`:{`b`:{`c`:1}}}\n{`a.b.c`:2}\n{`a`:{`b.c`:3}}\n{`\\u0061.b` "
           ":{`c`:4}}\n{`a`:[{`b`:{`c`:5}}],`A.b.c`:6}",
           "{`a.b.c`:1}\n{`a.b.c`:2}\n{`a.b.c`:3}\n{`a.b.c`:4}\n{`a.b.c`:null}\n");
    expect(columns, 2, "{`a`:{`b`:{`c`:1,`c`:2}}}\n{`a`:{`b`:{`c`:1}},`a`:{}}\n",
           "{`a.b.c`:2,`a.b`:`{\\`c\\`:1,\\`c\\`:2}`}\n{`a.b.c`:null,`a.b`:null}\n");
    FileColumn unwanted[] = {{"a", type_of(TYPE_INT), true}, {"b", type_of(TYPE_INT)}};
    expect(unwanted, 2, "{`a`:1,`b`:2}\n{`a`:3,`b`:`x`}", "{`a`:1}\n{`a`:3}\n");
    expect(unwanted, 2, "\n\n {`a`:1}", "3: column 'b' (int): the record has no such key");
}

TEST(layouts) {
    const char *both = "{`a`:1}\n{`a`:2}\n";
    Type type = type_of(TYPE_INT);
    expect_a(type, "\xEF\xBB\xBF\r\n {`a`:1} \r\n\t\r\n{`a`:2}", both);
    expect_a(type, " [{`a`:1},{`a`:2}]", both);
    expect_a(type, "[\r\n{\r\n`a`\n:1},\n{`a`:2}\n]\n", both);
    expect_a(type, "{\r\n `a`: 1\n}\n{\n `a`: 2\n}", both);
    expect_a(type, "", "");
    expect_a(type, " \n", "");
    expect_a(type, "[ ]", "");
    expect_a(type, "[{`a`:1},\n{`a`:\n`x`}]", "{`a`:1}\n2: column 'a' (int): cannot read `x`, in record 2");
    expect_a(type, "[{`a`:1},\n{`a`:\nx}]", "{`a`:1}\n3: invalid JSON: expected a value, but found `x}]`");
    expect_a(type, "[{`a`:1}",
             "{`a`:1}\n1: invalid JSON: expected ',' or ']', but found the end of the file");
    expect_a(type, "[{`a`:1},]", "{`a`:1}\n1: invalid JSON: expected an object");
    expect_a(type, "[]\n[]", "2: invalid JSON: expected nothing after the array");
    expect_a(
        type, "{`a`:1}\n{\n`a`:2}",
        "{`a`:1}\n2: invalid JSON at byte 2 of the line: expected a key in double quotes, but found the end "
        "of the line; a file must have one whole object on each line");
    expect_a(type, "{`a`:1}{`a`:2}", "1: invalid JSON at byte 8 of the line: expected the end of the line");
    expect_a(type, "{`a`:1}\n[]", "{`a`:1}\n2: invalid JSON at byte 1 of the line: expected an object");
}

static void append(Buffer *out, const char *text, size_t times) {
    while (times-- > 0) buffer_append(out, text, strlen(text));
    *buffer_reserve(out, 1) = '\0';
}

TEST(limits) {
    Buffer text = {0};
    for (size_t depth = 1000; depth <= 1001; depth++, text.size = 0) {
        append(&text, "{`b`:", depth);
        append(&text, "1", 1);
        append(&text, "}", depth);
        expect_a(maybe(TYPE_INT), text.bytes, depth == 1000 ? "{`a`:null}\n" : "1: the JSON nests deeper");
    }
    memory_set_limit(8 * MIB);
    for (size_t is_array = 0; is_array < 2; is_array++, text.size = 0) {
        append(&text, is_array ? "[{},\n{`b`:`" : "{}\n{`b`:`", 1);
        append(&text, "0123456789abcdef", (2 * MIB + 4 * KIB) / 16);
        append(&text, "`}", 1);
        expect_a(maybe(TYPE_INT), text.bytes, "{`a`:null}\n2: the record is longer than the limit of 2 MB");
    }
    memory_set_limit(SIZE_MAX);
    buffer_free(&text);
}

TEST(inferring) {
    const char text[] =
        "{\"n\":1,\"r\":1,\"s\":\"1\",\"b\":true,\"x\":1,\"e\":null}\nbroken\n"
        "{\"r\":0.5,\"x\":true,\"o\":{},\"d\":\"2021-03-04\",\"big\":12345678901234567890123}\n";
    InputFile file = file_holding(text, strlen(text));
    ReadSpec spec = {&json_format};
    Reader *reader = reader_new(&spec);
    Survey survey = {0};
    bool is_whole;
    assert_ok(reader->type->start(reader, &file, (Extent){.end = UINT64_MAX}));
    assert_ok(reader->type->survey(reader, KIB, &survey, &is_whole));
    assert_true(is_whole);
    other.size = 0;
    for (size_t c = 0; c < survey.count; c++)
        buffer_printf(&other, "%s %s,", survey.columns[c].name,
                      type_name(survey_type(&survey.columns[c])).text);
    assert_string_equal(
        other.bytes, "n long?,r double?,s string,b bool?,x string,e string,o string,d string,big decimal?,");
    survey_free(&survey);
    reader_free(reader);

    FileColumn guessed = {"a", maybe(TYPE_DOUBLE), true, GUESS_TYPE};
    expect(&guessed, 1, "{`a`:1}\n{`a`:`2`}", "{`a`:1}\n2: mistyped");
    expect(&guessed, 1, "{`a`:9007199254740993}", "1: mistyped");
    expect(&guessed, 1, "{}\n{`b`:null}", "{`a`:null}\n2: mistyped");
    expect(&(FileColumn){"a", type_of(TYPE_STRING), true, GUESS_EMPTY}, 1, "{`a`:1}", "1: mistyped");
    expect(&(FileColumn){"a", type_of(TYPE_STRING), true, GUESS_VERIFIED}, 1, "{`\\u0000`:1}",
           "1: EXTRACT * has no column for the key");
}

#define ANY_OF(seed, texts) (texts)[next_random(seed) % COUNT_OF(texts)]

static void add_space(uint64_t *seed, Buffer *out) {
    static const char *const spaces[] = {"", "", "", "", "", " ", "\t \r"};
    append(out, ANY_OF(seed, spaces), 1);
}

static void add_string(uint64_t *seed, Buffer *out) {
    static const char *const parts[] = {"a",       "é",       "語",
                                        "😀",       "한",      "\\\"",
                                        "\\\\",    "\\n",     "\\/",
                                        "\\u0001", "\\u20AC", "\\ud83d\\ude00",
                                        "}],",     " ",       "a longer run of plain text"};
    append(out, "\"", 1);
    for (size_t n = next_random(seed) % 6; n > 0; n--) append(out, ANY_OF(seed, parts), 1);
    append(out, "\"", 1);
}

static void add_value(uint64_t *seed, size_t depth, Buffer *out);

static void add_nested(uint64_t *seed, size_t depth, bool is_object, Buffer *out) {
    static const char *const keys[] = {"a", "b",     "\\u0061",
                                       "",  "other", "a key that is longer than any pattern"};
    append(out, is_object ? "{" : "[", 1);
    for (size_t i = 0, count = next_random(seed) % 5; i < count; i++) {
        append(out, ",", i > 0);
        add_space(seed, out);
        if (is_object && next_random(seed) % 4 == 0)
            buffer_printf(out, "\"key %d\"", (int)(next_random(seed) % 100000));
        else if (is_object)
            buffer_printf(out, "\"%s\"", ANY_OF(seed, keys));
        add_space(seed, out);
        append(out, ":", is_object);
        add_value(seed, depth + 1, out);
    }
    append(out, is_object ? "}" : "]", 1);
}

static void add_value(uint64_t *seed, size_t depth, Buffer *out) {
    static const char *const words[] = {"null",   "true",
                                        "false",  "0",
                                        "-12",    "1234567890123456",
                                        "-0.5",   "1e5",
                                        "2.5E-3", "0.12345678901234567890123456789012"};
    size_t choice = next_random(seed) % (depth < 3 ? 7 : 4);
    add_space(seed, out);
    if (choice < 2)
        append(out, ANY_OF(seed, words), 1);
    else if (choice < 4)
        add_string(seed, out);
    else
        add_nested(seed, depth, choice > 4, out);
    add_space(seed, out);
}

static json_t *ask_jansson(const char *text, size_t size) {
    return json_loadb(text, size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
}

/* `found` is the value as a string column has it. */
static void expect_like(json_t *expected, json_t *found) {
    if (!expected) expected = json_null();
    bool is_text = !json_is_null(expected) && !json_is_string(expected);
    json_t *meant =
        is_text ? ask_jansson(json_string_value(found), json_string_length(found)) : json_incref(found);
    assert_true(json_equal(expected, meant));
    json_decref(meant);
}

static void expect_row(const char *record, size_t record_size, const char *row, size_t row_size) {
    json_t *expected = ask_jansson(record, record_size), *found = ask_jansson(row, row_size);
    assert_true(expected && found);
    json_t *b = json_object_get(expected, "b");
    expect_like(json_object_get(expected, "a"), json_object_get(found, "a"));
    expect_like(json_object_get(b, "a"), json_object_get(found, "b.a"));
    expect_like(json_object_get(json_object_get(b, "b"), "other"), json_object_get(found, "b.b.other"));
    json_decref(expected);
    json_decref(found);
}

#define STRING_COLUMN(name) \
    { name, {TYPE_STRING, true}, true }
static const FileColumn strings[] = {STRING_COLUMN("a"), STRING_COLUMN("b.a"), STRING_COLUMN("b.b.other")};

TEST(generated_files) {
    Buffer text = {0}, array = {0};
    for (uint64_t round = 0; round < 60; round++, text.size = array.size = 0) {
        uint64_t seed = round;
        append(&array, "[", 1);
        for (size_t r = 0, count = round == 0 ? 8000 : 8; r < count; r++) {
            size_t begin = text.size;
            add_nested(&seed, 0, true, &text);
            append(&array, ",\n", r > 0);
            append(&array, text.bytes + begin, 1);
            append(&text, "\n", 1);
        }
        append(&array, "]", 1);
        char *rows = strdup(read_text(array.bytes, array.size, strings, COUNT_OF(strings)));
        assert_string_equal(rows, read_text(text.bytes, text.size, strings, COUNT_OF(strings)));
        const char *row = rows;
        for (const char *line = text.bytes; *line; line = strchr(line, '\n') + 1, row = strchr(row, '\n') + 1)
            expect_row(line, strcspn(line, "\n"), row, strcspn(row, "\n"));
        assert_string_equal(row, "");
        free(rows);
    }
    buffer_free(&text);
    buffer_free(&array);
}

TEST(damaged_records) {
    static const char bytes[] = "\"\\{}[],:.-+0e1tn \t\x01\x7F\x80\xA0\xC0\xE0\xED\xF0\xF4\xF5";
    Buffer text = {0};
    size_t refused = 0;
    for (uint64_t round = 0; round < 10000; round++, text.size = 0) {
        uint64_t seed = round;
        add_nested(&seed, 0, true, &text);
        text.bytes[1 + next_random(&seed) % (text.size - 1)] = bytes[next_random(&seed) % strlen(bytes)];
        json_error_t error;
        json_t *record = json_loadb(text.bytes, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
        json_decref(record);
        /* The standard allows what Jansson refuses here: half a pair, a NUL in a key, and any number. */
        if (!record &&
            (strstr(error.text, "Unicode") || strstr(error.text, "NUL") || strstr(error.text, "overflow")))
            continue;
        InputFile file = file_holding(text.bytes, text.size);
        transcribe(&file, strings, COUNT_OF(strings), UNCUT, &transcript);
        if (record)
            expect_row(text.bytes, text.size, transcript.bytes, transcript.size);
        else if (strncmp(transcript.bytes, "1: invalid JSON", strlen("1: invalid JSON")) != 0)
            fail_msg("%s gave %s", text.bytes, transcript.bytes);
        refused += !record;
    }
    assert_in_range(refused, 5000, 9500);
    buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scalars),         cmocka_unit_test(collections),
                                       cmocka_unit_test(names),           cmocka_unit_test(layouts),
                                       cmocka_unit_test(limits),          cmocka_unit_test(inferring),
                                       cmocka_unit_test(generated_files), cmocka_unit_test(damaged_records)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
