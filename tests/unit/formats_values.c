/* Fields -> values -> text: nulls, cultures, inference, hints, and the text outputter. */
#include "column/parse.h"
#include "formats/text_fields.h"
#include "formats/writer.h"
#include "unit.h"

static Arena arena;

#define PLAIN .delimiter = ',', .quote = '"', .quoting = true
#define NULLABLE(id) ((Type){id, true})

/* One column, with | after each field. */
static FieldTable table_of(const char *fields) {
    size_t length = strlen(fields), rows = 0;
    char *text = (char *)arena_zeroed(&arena, length + 1 + 2 * (size_t)PARSE_PADDING) + PARSE_PADDING;
    memcpy(text + 1, fields, length + 1);
    uint32_t *marks = ARENA_NEW(&arena, uint32_t, length + 1);
    for (size_t i = 0; i < length; i++)
        if (fields[i] == '|') marks[++rows] = i + 1;
    return (FieldTable){.text = text,
                        .marks = marks,
                        .stride = 1,
                        .rows = rows,
                        .has_quotes = true,
                        .has_doubled_quotes = true,
                        .quote = '"'};
}

/* What the outputter makes of one column named `a,b`, or its error. Zero bytes are shown as 0. */
static const char *written(Vector column, size_t rows, TextOptions options) {
    FileFormat format = {FORMAT_TEXT, .text = options};
    WriteSpec spec = {&format, 1, &(FileColumn){"a,b", NULLABLE(column.type)}};
    Writer *writer = writer_new(&spec);
    Buffer out = {0};
    buffer_reserve(&out, 1);
    assert_ok(writer->type->head(writer, &out));
    Status status = writer->type->rows(writer, &(Batch){rows, 1, &column}, &out);
    for (size_t i = 0; i < out.size; i++) out.bytes[i] = out.bytes[i] ? out.bytes[i] : '0';
    const char *text = status.error ? arena_printf(&arena, "%s", status.error->message)
                                    : arena_text(&arena, out.bytes, out.size);
    status_free(status);
    buffer_free(&out);
    writer_free(writer);
    return text;
}

/* The values, with ! for a bad one, ? where the reading stops, and ~ for null. */
static const char *converted(const char *fields, FileColumn column, TextOptions options) {
    FieldTable table = table_of(fields);
    uint8_t *bad = arena_zeroed(&arena, table.rows);
    Vector vector;
    size_t rows = text_column_convert(&table, 0, &column, &options, &arena, &vector, bad);
    TextOptions shown = {.row_delimiter = '|',
                         .has_null_escape = true,
                         .null_escape = "~",
                         .char_as_string = options.char_as_string,
                         .datetime_format = "yyyy-MM-dd HH"};
    const char *text = "";
    for (size_t row = 0; row < rows; row++)
        text = arena_printf(&arena, "%s%s", text,
                            bad[row] ? "!|" : written(vector_from(&vector, row), 1, shown));
    return rows < table.rows ? arena_printf(&arena, "%s?", text) : text;
}

#define CHECK(type, fields, expected, ...)                                                             \
    assert_string_equal(converted(fields, (FileColumn){"c", type}, (TextOptions){PLAIN, __VA_ARGS__}), \
                        expected)
#define ESCAPE(text) .has_null_escape = true, .null_escape = text

static Culture culture(const char *name) {
    Culture found;
    assert_true(culture_named(name, &found));
    return found;
}

TEST(nulls_and_empties) {
    const Type string = type_of(TYPE_STRING), optional = NULLABLE(TYPE_INT), required = type_of(TYPE_INT);
    CHECK(string, "|\"\"|-9|\"-9\"|", "||~|-9|", ESCAPE("-9"));
    CHECK(optional, "|\"\"|-9|\"-9\"|-8|", "~|!|~|!|-8|", ESCAPE("-9"));
    CHECK(required, "|\"\"|-9|\"-9\"|\"7\"|", "!|!|!|!|7|", ESCAPE("-9"));
    CHECK(string, "|\"\"|", "~|~|", ESCAPE(""));
    CHECK(optional, "|\"\"|", "~|~|", ESCAPE(""));
    CHECK(string, "|\"\"| |", "~|| |", .empty_string_is_null = true);
    CHECK(string, "NuLL|\"null\"|nulls||", "~|null|nulls||", .null_word_is_null = true);
    CHECK(optional, "null|\"null\"|", "~|!|", .null_word_is_null = true);
    CHECK(NULLABLE(TYPE_BYTES), "|\"\"|0aFF|", "~||0AFF|");
    CHECK(optional, "1|x|\"\"|", "1|~|~|", .silent = true);
    CHECK(required, "1|x||2|", "1|!|!|2|", .silent = true);
    CHECK(NULLABLE(TYPE_CHAR), "7| |é|\"\"\"\"|ab|😀||", "7| |é|\"|!|!|~|", .char_as_string = true);
}

TEST(cultures) {
    const Type real = type_of(TYPE_DOUBLE), date = type_of(TYPE_DATETIME);
    CHECK(real, "1,5|-1.234,5|1.234|,5|1,5e3|NaN|\" +2,5\"|", "1.5|-1234.5|1234|0.5|1500|NaN|2.5|",
          .culture = culture("de-DE"));
    CHECK(real, "1.5|0.123|1234.567|1.23,4|1,2,3|1,234.5|.123|1.2345|", "!|!|!|!|!|!|!|!|",
          .culture = culture("de-DE"));
    CHECK(type_of(TYPE_DECIMAL), "1 234,50|1\u00A0234|\u22121\u202F000,0|1.5|1 23|",
          "1234.50|1234|-1000.0|!|!|", .culture = culture("fr-FR"));
    CHECK(type_of(TYPE_INT), "1,000|12|1,00|1.0|", "1000|12|!|!|", .culture = culture("en-US"));
    CHECK(real, "1'234.5|1\u2019234|1,5|", "1234.5|1234|!|", .culture = culture("de-CH"));
    CHECK(date, "2.3.2021|02/3/2021 4:05:06|1-12-2021|2021-03-02|2/3/21|2. 3. 2021|Mar 2, 2021|1/13/2021|",
          "2021-03-02 00|2021-03-02 04|2021-12-01 00|2021-03-02 00|2021-03-02 00|2021-03-02 00|2021-03-02 "
          "00|!|",
          .culture = culture("en-GB"));
    CHECK(date, "03/04/21|3/4/2021|", "2003-04-21 00|2021-03-04 00|", .culture = culture("ja-JP"));
}

static const char *inferred(const char *fields, TextOptions options) {
    FieldTable table = table_of(fields);
    SeenColumn seen = {0};
    text_column_survey(&table, 0, &options, &seen);
    return type_table[survey_type(&seen).id].name;
}

/* A guess stands if and only if a survey would leave its type in the running. */
static void assert_guesses_agree(const char *fields, TextOptions options) {
    static const TypeId types[] = {TYPE_BOOL, TYPE_LONG, TYPE_DOUBLE, TYPE_DECIMAL, TYPE_DATETIME};
    FieldTable table = table_of(fields);
    SeenColumn seen = {0};
    text_column_survey(&table, 0, &options, &seen);
    options.silent = true;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *read =
            converted(fields, (FileColumn){"c", NULLABLE(types[i]), true, GUESS_TYPE}, options);
        if ((strchr(read, '?') != NULL) != (seen.misfits >> types[i] & 1))
            fail_msg("%s as %s gives %s", fields, type_table[types[i]].name, read);
    }
}

TEST(inference) {
    static const char *const cases[][3] = {
        {"TRUE|false||", "bool"},
        {"true|1|", "string"},
        {"0|-7|\"8\"| 9|9223372036854775807|", "long"},
        {"1|007|", "string"},
        {"1|-01.5|", "string"},
        {"1|1.50|1e3|.5|NaN|-Infinity|0.30000000000000004|5e-324|1.7976931348623157e308|", "double"},
        {"1|1d3|", "string"},
        {"1|nan|", "string"},
        {"1|1e999|", "string"},
        {"1|1e-999|", "string"},
        {"1|1.2345e-323|", "string"},
        {"1|9223372036854775808|", "decimal"},
        {"0.5|9007199254740993|", "decimal"},
        {"0.5|0.10000000000000001|", "decimal"},
        {"1|79228162514264337593543950335|", "decimal"},
        {"1|79228162514264337593543950336|", "string"},
        {"1|0.12345678901234567890123456789|", "string"},
        {"1e300|9007199254740993|", "string"},
        {"2021-03-04|2021-03-04T05:06|2021-03-04 05:06:07.123456700+02:00|", "DateTime"},
        {"2021-03-04|2021-03-04T05:06:07.12345678|", "string"},
        {"2021-03-04|3/4/2021|", "string"},
        {"2021-03-04|2021-03-04-05|", "string"},
        {"2021-03-04|2021-02-29|", "string"},
        {"5:00|", "string"},
        {"||", "string"},
        {"1|\"\"|", "string"},
        {"1| |", "string"},
        {"2021-03-04|3/4/2021|03/04/2021 5:06:07 PM|", "DateTime", "en-US"},
        {"31.01.2024|01.02.2024 13:05|2024-02-01|", "DateTime", "de-DE"},
        {"1.234|12|", "long", "de-DE"},
        {"1.234,5|0,25|", "double", "de-DE"},
        {"1|1.5|", "string", "de-DE"},
        {"1| 007|", "string", "de-DE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TextOptions options = {PLAIN, .culture = culture(cases[i][2] ? cases[i][2] : "")};
        const char *type = inferred(cases[i][0], options);
        if (strcmp(type, cases[i][1]) != 0) fail_msg("%s is inferred as %s", cases[i][0], type);
        assert_guesses_agree(cases[i][0], options);
    }
    assert_string_equal(inferred("1|NA|", (TextOptions){PLAIN, ESCAPE("NA")}), "long");
    assert_string_equal(inferred("1|\"-9\"|", (TextOptions){PLAIN, ESCAPE("-9")}), "string");
    FileColumn empty = {"c", type_of(TYPE_STRING), true, GUESS_EMPTY};
    assert_string_equal(converted("||1|", empty, (TextOptions){PLAIN}), "~|~|?");
}

TEST(guesses_agree_with_surveys_on_random_text) {
    uint64_t seed = 1;
    for (int round = 0; round < 4000; round++) {
        static const char letters[] = "0000112345678999-.,e ";
        char field[32] = {0};
        size_t length = 1 + next_random(&seed) % (round % 2 ? 5 : 24);
        for (size_t i = 0; i < length; i++)
            field[i] = letters[next_random(&seed) % (i % 3 && length > 5 ? 16 : strlen(letters))];
        static const char *const names[] = {"", "de-DE", "en-US"};
        assert_guesses_agree(arena_printf(&arena, "%s|%s|", field, field),
                             (TextOptions){PLAIN, .culture = culture(names[round % 3])});
        arena_reset(&arena);
    }
}

TEST(surveys_merge_by_name) {
    Survey first = {.ignores_case = true}, second = {.ignores_case = true}, all = {0};
    const TextOptions options = {0};
    survey_column(&first, "Id", 2);
    survey_column(&second, "none", 4);
    survey_column(&second, "ID", 2);
    survey_value(&first.columns[0], "1", 1, &options);
    survey_value(&second.columns[1], "2.5", 3, &options);
    Buffer saved = {0};
    survey_save(&first, &saved);
    survey_save(&second, &saved);
    survey_merge(&all, saved.bytes, saved.size);
    assert_int_equal(all.count, 2);
    assert_string_equal(all.columns[0].name, "Id");
    assert_int_equal(survey_type(&all.columns[0]).id, TYPE_DOUBLE);
    assert_int_equal(survey_type(&all.columns[1]).id, TYPE_STRING);
    buffer_free(&saved);
    survey_free(&first);
    survey_free(&second);
    survey_free(&all);
}

TEST(hints_name_the_fix) {
    static const struct {
        TypeId type;
        const char *field, *part;
        TextOptions options;
        bool nullable;
    } cases[] = {
        {TYPE_INT, "|", "int?"},
        {TYPE_INT, " |", "null, give the extractor nullEscape: \" \"", .nullable = true},
        {TYPE_INT, "NA|", "as int? and give"},
        {TYPE_INT, "NULL|", "nullEscape: \"NULL\""},
        {TYPE_DATETIME, "\\N|", "nullEscape: @\"\\N\""},
        {TYPE_DOUBLE, "\"\"|", "nullEscape: \"\""},
        {TYPE_INT, "count|", "skipFirstNRows"},
        {TYPE_INT, "count|", "linesToSkip", {.is_ms_csv = true}},
        {TYPE_INT, "null|", "keepNullString", {.is_ms_csv = true}},
        {TYPE_DOUBLE, "1,5|", "culture: \"de-DE\""},
        {TYPE_INT, "1,000|", "culture: \"en-US\""},
        {TYPE_DOUBLE, "1.5|", "culture: \"en-US\"", {.culture = {',', '.', DAY_FIRST}}},
        {TYPE_DATETIME, "25/01/2016|", "culture: \"en-GB\""},
        {TYPE_INT, "1.5|", "decimal or double"},
        {TYPE_BYTE, "256|", "out of range"},
        {TYPE_INT, "1,5|", "culture"},
        {TYPE_DOUBLE, "5 kg|", "no unit"},
        {TYPE_CHAR, "x|", "charFormat"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FieldTable table = table_of(cases[i].field);
        FileColumn column = {"c", {cases[i].type, cases[i].nullable}};
        Status status = text_column_error(&table, 0, 0, &column, &cases[i].options, true);
        if (!strstr(status.error->hint, cases[i].part))
            fail_msg("%s: %s", cases[i].field, status.error->hint);
        status_free(status);
    }
}

static const char *rewritten(TypeId type, const char *fields, TextOptions options) {
    FieldTable table = table_of(fields);
    Vector vector;
    TextOptions reading = {PLAIN, ESCAPE("~")};
    assert_int_equal(
        text_column_convert(&table, 0, &(FileColumn){"c", NULLABLE(type)}, &reading, &arena, &vector, NULL),
        table.rows);
    return written(vector, table.rows, options);
}

#define CHECK_WRITTEN(type, fields, expected, ...) \
    assert_string_equal(rewritten(type, fields, (TextOptions){__VA_ARGS__}), expected)

TEST(outputter_options) {
    CHECK_WRITTEN(TYPE_STRING, "a,^\r\n\"|~|", "\"a,b\"\r\n\"a,^^^r^n\"\"\"\r\n^N\r\n", PLAIN, .header = true,
                  .has_escape = true, .escape = '^', ESCAPE("^N"));
    CHECK_WRITTEN(TYPE_STRING, "€¶§©\"|", "§€§¶§§©\"¶", .delimiter = 0x20AC, .row_delimiter = 0xB6,
                  .has_escape = true, .escape = 0xA7);
    CHECK_WRITTEN(TYPE_CHAR, "34|233|55296|~|", "\"\"\"\"\r\n\"é\"\r\n\"\uFFFD\"\r\n\r\n", PLAIN,
                  .char_as_string = true);
    CHECK_WRITTEN(TYPE_DATETIME, "2021-03-04 05:06:07.5|2021-03-04|~|", "\"07,5\"\n\"00,\"\n\n", PLAIN,
                  .row_delimiter = '\n', .datetime_format = "ss,F");
    CHECK_WRITTEN(TYPE_DATETIME, "2021-03-04|2021-04-04|", "Mar\n\"Apr\"\n", .quoting = true,
                  .delimiter = 'p', .row_delimiter = '\n', .datetime_format = "MMM");
    CHECK_WRITTEN(TYPE_DATETIME, "2021-03-04|", "\"2021-03-04T00:00:00.0000000\"\r\n", .quoting = true,
                  .delimiter = ':');
}

TEST(outputter_encodings) {
    CHECK_WRITTEN(TYPE_STRING, "é€上😀 and a longer text: 上上上上上上上上é|",
                  "\xE9\x80?? and a longer text: ????????\xE9\r\n", .encoding = "CP1252");
    CHECK_WRITTEN(TYPE_STRING, "é|",
                  "0\xE9"
                  "0\r0\n",
                  .encoding = "UTF-16BE");
    CHECK_WRITTEN(TYPE_STRING, "é|",
                  "\xE9"
                  "000\r000\n000",
                  .encoding = "UTF-32LE");
    CHECK_WRITTEN(TYPE_STRING, "é|", "+AOk\r\n", .encoding = "UTF-7");
    CHECK_WRITTEN(TYPE_STRING, "é|", "cannot write \"é\" in ASCII", .encoding = "ASCII");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nulls_and_empties),
        cmocka_unit_test(cultures),
        cmocka_unit_test(inference),
        cmocka_unit_test(guesses_agree_with_surveys_on_random_text),
        cmocka_unit_test(surveys_merge_by_name),
        cmocka_unit_test(hints_name_the_fix),
        cmocka_unit_test(outputter_options),
        cmocka_unit_test(outputter_encodings),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
