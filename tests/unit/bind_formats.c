/* The arguments of the built-in extractors and outputters. */
#include "bind/bind.h"
#include "unit.h"

static Arena arena;

static Status bind_calls(const char *extractor, const char *outputter, LogicalPlan *plan) {
    const char *text = arena_printf(&arena,
                                    "SET @@FeaturePreviews = \"GZipOutput:on,EnableParquetUdos:on\";\n"
                                    "@t = EXTRACT a int, b int, c int FROM \"{*}\" USING Extractors.%s;\n"
                                    "OUTPUT @t TO \"u.csv\" USING Outputters.%s;",
                                    extractor, outputter);
    BindOptions options = {.data_root = {"/no/such/folder"}};
    return bind_script(&(Script){"test", text, strlen(text)}, &options, &arena, plan);
}

static const ExtractRel *extract_with(const char *extractor) {
    LogicalPlan plan;
    assert_ok(bind_calls(extractor, "Csv()", &plan));
    return &plan.rels[0]->extract;
}

static void assert_refused(const char *extractor, const char *outputter, const char *part) {
    Status status = bind_calls(extractor, outputter, &(LogicalPlan){0});
    const char *message = status.error ? status.error->message : "no error";
    if (!strstr(message, part)) fail_msg("%s %s\nwanted: %s\ngot: %s", extractor, outputter, part, message);
    assert_true(status.error && status.error->kind == ERROR_COMPILE && status.error->pos);
    status_free(status);
}

/* With ' for the JSON's quotes. */
static const char *ms_csv(const char *json) {
    const char *call = "MsCsv(@\"";
    for (; *json; json++) call = arena_printf(&arena, *json == '\'' ? "%s\"\"" : "%s%c", call, *json);
    return arena_printf(&arena, "%s\")", call);
}

TEST(text_arguments_are_read) {
    const ExtractRel *extract = extract_with(
        "Text(delimiter: '§', rowDelimiter: \"\\r\\n\", quoteCharacter: '\\'', escapeCharacter: '^', "
        "columnHeaderIndex: 2, columnProjection: \"4,0-1\", culture: \"DE-de\", silent: true, "
        "maxFailures: 3, charFormat: \"string\")");
    const TextOptions *options = &extract->format.text;
    assert_true(options->delimiter == 0xA7 && options->row_delimiter == ROW_END_CRLF);
    assert_true(options->quote == '\'' && options->has_escape && options->escape == '^');
    assert_true(options->has_header && options->header_line == 2 && options->char_as_string);
    assert_true(options->culture.decimal_mark == ',' && options->silent && !options->drops_bad_rows);
    assert_int_equal(extract->max_failures, 3);
    assert_int_equal(extract->projection_count, 3);
    assert_memory_equal(extract->projection, ((uint32_t[]){4, 0, 1}), 3 * sizeof(uint32_t));
    assert_false(extract_with("Csv(escapeCharacter: '\"')")->format.text.has_escape);
    assert_true(extract_with("Csv(rejectsTo: \"bad.csv\")")->format.text.drops_bad_rows);
}

TEST(encodings_are_named) {
    static const char *const cases[][2] = {
        {"Encoding.UTF8", ""},
        {"Encoding.[ASCII]", "ASCII"},
        {"System.Text.Encoding.UTF7", "UTF-7"},
        {"Encoding.Unicode", "UTF-16LE"},
        {"Encoding.BigEndianUnicode", "UTF-16BE"},
        {"Encoding.UTF32", "UTF-32LE"},
        {"System.Text.Encoding.GetEncoding(1258)", "CP1258"},
        {"encoding: Encoding.GetEncoding(\"Windows-1250\")", "CP1250"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(extract_with(arena_printf(&arena, "Tsv(%s)", cases[i][0]))->format.text.encoding,
                            cases[i][1]);
}

TEST(ms_csv_keys_are_read) {
    const ExtractRel *extract = extract_with(ms_csv("{'maxFailures': 0, 'columnHeaderIndex': -1}"));
    const TextOptions *options = &extract->format.text;
    assert_true(options->delimiter == ',' && options->has_escape && options->escape == '\\');
    assert_true(options->null_word_is_null && !options->has_header && !options->drops_bad_rows);
    assert_int_equal(extract->max_failures, NO_FAILURE_LIMIT);

    extract =
        extract_with(ms_csv("{'fieldSeparator': ' U0009 ', 'quoteCharacter': ' ~', 'maxFailures': '2', "
                            "'columnHeaderIndex': '1', 'keepNullString': 'true', 'recordSeparator': '|'}"));
    options = &extract->format.text;
    assert_true(options->delimiter == '\t' && options->quote == '~' && options->row_delimiter == '|');
    assert_true(options->header_line == 1 && options->skipped_lines == 2 && !options->null_word_is_null);
    assert_true(options->drops_bad_rows && extract->max_failures == 2);
    assert_int_equal(extract_with(ms_csv("{'fieldSeparator': '\\t'}"))->format.text.delimiter, '\t');
}

TEST(bad_extractors_are_refused) {
    static const char *const cases[][2] = {
        {"Xml()", "there is no Extractors.Xml; write Csv, Tsv, Text, MsCsv, Json or Parquet"},
        {"Json(silent: true)", "no argument 'silent'"},
        {"Parquet(rowGroupSize: 1)", "no argument 'rowGroupSize'"},
        {"Csv(silent: true, silent: false)", "given twice"},
        {"Csv(true)", "needs its name"},
        {"Csv(Encoding.Default)", "depends on the machine"},
        {"Csv(skipFirstNRows: -1)", "at least 0"},
        {"Csv(columnHeaderIndex: -1)", "at least 0"},
        {"Csv(rowDelimiter: \"ab\")", "one character"},
        {"Csv(rowDelimiter: \"\\0\")", "cannot hold"},
        {"Csv(charFormat: \"glyph\")", "glyph"},
        {"Csv(culture: \"xx-YY\")", "xx-YY"},
        {"Csv(maxFailures: 1)", "'rejectsTo' or silent"},
        {"Csv(quoteCharacter: ',')", "quoting: false"},
        {"Csv(quoteCharacter: '\\n')", "quoting: false"},
        {"Csv(escapeCharacter: ',')", "escapeCharacter"},
        {"Csv(defaultFieldType: \"date\")", "date"},
        {"Text(delimiter: '\\uD800')", "U+D800"},
        {"Csv(columnProjection: \"\")", "columnProjection"},
        {"Csv(columnProjection: \"0,,1\")", "0,,1"},
        {"Csv(columnProjection: \"0,1,2,\")", "0,1,2,"},
        {"Csv(columnProjection: \"2-0\")", "2-0"},
        {"Csv(columnProjection: \"0-99999999999\")", "limit"},
        {"Csv(columnProjection: \"0,1\")", "picks 2 fields"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(cases[i][0], "Csv()", cases[i][1]);
}

TEST(bad_ms_csv_objects_are_refused) {
    static const char *const cases[][2] = {
        {"{'a': ", "not valid JSON"},
        {"[]", "JSON object"},
        {"{'linesToSkip': 1, 'linesToSkip': 2}", "duplicate"},
        {"{'fieldSeperator': ';'}", "did you mean 'fieldSeparator'?"},
        {"{'fieldSeparator': ';;'}", "one character"},
        {"{'quoteCharacter': ','}", "quoteCharacter"},
        {"{'linesToSkip': 1, 'columnHeaderIndex': 1}", "linesToSkip"},
        {"{'maxFailures': 1.5}", "whole number"},
        {"{'keepNullString': 1}", "true or false"},
        {"{'columnProjection': '0,1,2-2'}", "columnProjection"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused(ms_csv(cases[i][0]), "Csv()", cases[i][1]);
}

TEST(bad_outputters_are_refused) {
    static const char *const cases[][2] = {
        {"MsCsv()", "there is no Outputters.MsCsv; write Csv, Tsv, Text, Json or Parquet"},
        {"Json(outputHeader: true)", "no argument"},
        {"Csv(culture: \"de-DE\")", "no argument"},
        {"Tsv(delimiter: ';')", "Outputters.Text"},
        {"Csv(dateTimeFormat: \"Q\")", "format"},
        {"Text(delimiter: '€', encoding: Encoding.[ASCII])", "U+20AC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_refused("Csv()", cases[i][0], cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_arguments_are_read),        cmocka_unit_test(encodings_are_named),
        cmocka_unit_test(ms_csv_keys_are_read),           cmocka_unit_test(bad_extractors_are_refused),
        cmocka_unit_test(bad_ms_csv_objects_are_refused), cmocka_unit_test(bad_outputters_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
