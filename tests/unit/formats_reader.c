/* The text reader, on files that are cut into extents at every offset. */
#include "formats_samples.h"

#include "base/memory.h"
#include "formats/survey.h"

static void libcsv_field(void *bytes, size_t length, void *out) {
    buffer_append(out, bytes, length);
    append_text(out, "\1");
}

static void libcsv_row(int end, void *out) {
    (void)end;
    append_text(out, "\2");
}

static int no_space(unsigned char byte) { return byte == 0; }

static void check_with_libcsv(const Sample *sample) {
    struct csv_parser parser;
    Buffer rows = {0};
    csv_init(&parser, 0);
    csv_set_space_func(&parser, no_space);
    csv_parse(&parser, sample->text.bytes, sample->text.size, libcsv_field, libcsv_row, &rows);
    csv_fini(&parser, libcsv_field, libcsv_row, &rows);
    csv_free(&parser);
    assert_true(same_bytes(&rows, &sample->rows));
    buffer_free(&rows);
}

/* Gives the outcome without its buffers. */
static Outcome check_rows(const Sample *sample, Method method) {
    Outcome outcome = read_as_job(spec_of(sample), &sample->file, method);
    if (outcome.faults.size > 0) fail_msg("%s: %s", sample->path, outcome.faults.bytes);
    assert_true(same_bytes(&outcome.rows, &sample->rows));
    outcome_free(&outcome);
    return outcome;
}

static void check_every_offset(Variety variety, int rounds) {
    uint64_t seed = variety;
    size_t files_cut = 0;
    for (int round = 0; round < rounds; round++) {
        Sample sample;
        make_sample(&sample, &seed, variety, 1 + below(&seed, 10), false);
        if (variety == PLAIN_CSV) check_with_libcsv(&sample);
        size_t unit = encoding_unit(sample.format.text.encoding), most_extents = 0;
        for (uint64_t size = 1; size <= sample.file.size; size += unit) {
            Outcome outcome = check_rows(&sample, (Method){size, round % 3 ? SCAN_FASTEST : SCAN_PORTABLE});
            most_extents = MAX(most_extents, outcome.extent_count);
        }
        files_cut += most_extents > 1;
        free_sample(&sample);
    }
    assert_in_range(files_cut, rounds / 2, rounds);
}

TEST(csv_equals_libcsv_at_every_offset) { check_every_offset(PLAIN_CSV, 100); }

TEST(any_syntax_at_every_offset) { check_every_offset(ANY_SYNTAX, 150); }

TEST(any_encoding_at_every_offset) { check_every_offset(ANY_ENCODING, 80); }

TEST(files_of_many_batches_are_cut_or_spread) {
    uint64_t seed = 2;
    for (int round = 0; round < 45; round++) {
        Sample sample;
        make_sample(&sample, &seed, round % 3, 12000, round % 5 == 0);
        check_rows(&sample, (Method){1000 + below(&seed, sample.file.size), round % 2});
        check_rows(&sample, (Method){WHOLE, round % 2, .is_spread = true});
        free_sample(&sample);
    }
}

/* Files that are written out */

static Sample two_columns(TextOptions options) {
    return (Sample){
        {.text = options},
        2,
        .columns = {{"a", type_of(TYPE_STRING), true}, {"b", type_nullable(type_of(TYPE_INT)), true}}};
}

static void make_readable(Buffer *rows) {
    for (size_t i = 0; i < rows->size; i++)
        if ((uint8_t)rows->bytes[i] <= 3) rows->bytes[i] = "0,;-"[(int)rows->bytes[i]];
    buffer_append(rows, "", 1);
}

/* In `rows`, a comma follows each value and a semicolon each row, and null is a dash. */
static void check_file(Sample sample, const char *text, const char *rows, const char *faults) {
    append_text(&sample.text, text);
    save(&sample);
    for (uint64_t size = 0; size <= sample.file.size; size++) {
        Outcome outcome =
            read_as_job(spec_of(&sample), &sample.file, (Method){size ? size : WHOLE, .is_spread = !size});
        make_readable(&outcome.rows);
        buffer_append(&outcome.faults, "", 1);
        assert_string_equal(outcome.rows.bytes, rows);
        assert_string_equal(outcome.faults.bytes, faults);
        outcome_free(&outcome);
    }
    free_sample(&sample);
}

TEST(the_first_fault_is_reported_at_any_extent_size) {
    Sample csv = two_columns((TextOptions){CSV});
    check_file(csv, "\"x\ny\",1\r\n\nb\nc,d,e\n", "x\ny,1,;",
               "4: the row has 1 field, but the EXTRACT expects 2: \"b\"");
    check_file(csv, "a,1\rc,2,\rf\r", "a,1,;",
               "2: the row has 3 fields, but the EXTRACT expects 2: \"c,2,\"");
    check_file(csv, "a,1\n\"c\" ,2\ne\n", "a,1,;",
               "2: field 1 has text after its closing quote: \"\"c\" ,2\"");
    check_file(csv, "a,1\ne,\"f\ng\n", "a,1,;",
               "2: field 2 has a quote that is never closed: \"e,\"f\\ng\\n\"");
    check_file(csv, "é,1\n\xE9,2\ne\n", "é,1,;", "2: the text is not valid UTF-8: \"\\xE9,2\"");
    check_file(csv, "\xED\xA0\x80,\n", "", "1: the text is not valid UTF-8: \"\\xED\\xA0\\x80,\"");
    check_file(csv, "\xFF\xFEx,1\n", "", "1: the file's byte order mark is that of another encoding");
}

TEST(faults_have_their_lines_in_every_encoding) {
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "CP1252"};
    for (size_t i = 0; i < 2 * COUNT_OF(encodings); i++) {
        Sample sample = two_columns((TextOptions){CSV});
        char *encoding = sample.format.text.encoding, fault[80];
        snprintf(encoding, sizeof sample.format.text.encoding, "%s", encodings[i / 2]);
        sample.is_compressed = i % 2;
        check_file(sample, "é€,1\r\n\"\n€\",2\r\n\r\n€,x\r\n", "é€,1,;\n€,2,;",
                   "5: column 'b' (int?): cannot read \"x\"");
        snprintf(fault, sizeof fault, "3: the text is not valid %s: \"\\xFF,3\"", encoding);
        check_file(sample, "é,1\ré,2\r~,3\r", "é,1,;é,2,;", fault);
    }
    check_file(two_columns((TextOptions){CSV, .encoding = "UTF-7"}), "語,1\n語,2", "語,1,;語,2,;", "");
}

TEST(code_pages_keep_accents_apart_from_their_letters) {
    check_file(two_columns((TextOptions){CSV, .encoding = "CP1258"}), "e\u0323\u0111,1\n\u20AB,2",
               "e\u0323\u0111,1,;\u20AB,2,;", "");
    check_file(two_columns((TextOptions){CSV, .encoding = "CP1255"}), "\u05D1\u05BC,1", "\u05D1\u05BC,1,;",
               "");
}

TEST(other_formats_are_refused_by_name) {
    Sample csv = two_columns((TextOptions){CSV, .drops_bad_rows = true});
    check_file(csv, "\x1F\x8B\x08,1\n", "", "1: the file is not text, but gzip");
    check_file(csv, "PAR1,1\n", "PAR1,1,;", "");
    Sample code_page = two_columns((TextOptions){CSV, .encoding = "CP1252"});
    check_file(code_page, "PAR1\x15,1\n", "", "1: the file is not text, but Parquet");
    check_file(code_page, "PK\x03\x04,1\n", "",
               "1: the file is not text, but a zip archive or an Excel workbook");
}

TEST(bad_rows_are_handed_over_in_order) {
    const char *text = "\"a\n\",1\nb,x\nc\n\n\"d\"x,4\ne,5\nf,y\r\ng,7,\nh,\"8\n";
    Sample sample = two_columns((TextOptions){CSV, .drops_bad_rows = true});
    const char *faults = "3: column 'b' (int?): cannot read \"x\" <b,x>\n"
                         "4: the row has 1 field, but the EXTRACT expects 2: \"c\" <c>\n"
                         "6: field 1 has text after its closing quote: \"\"d\"x,4\" <\"d\"x,4>\n"
                         "8: column 'b' (int?): cannot read \"y\" <f,y>\n"
                         "9: the row has 3 fields, but the EXTRACT expects 2: \"g,7,\" <g,7,>\n"
                         "10: field 2 has a quote that is never closed: \"h,\"8\\n\" <h,\"8\n>\n";
    check_file(sample, text, "a\n,1,;e,5,;", faults);
    sample.columns[1].wanted = false;
    check_file(sample, text, "a\n,,;e,,;", faults);
    check_file(two_columns((TextOptions){CSV, .silent = true}), text, "a\n,1,;b,-,;",
               "6: field 1 has text after its closing quote: \"\"d\"x,4\"");
}

TEST(an_unused_column_is_converted_in_the_first_row_only) {
    Sample sample = two_columns((TextOptions){CSV, .skipped_lines = 1});
    sample.columns[1].wanted = false;
    check_file(sample, "\"\n\na,1\nb,x\n", "a,,;b,,;", "");
    check_file(sample, "\"\n\na,x\nb,1\n", "", "3: column 'b' (int?): cannot read \"x\"");
}

TEST(columns_are_found_by_name) {
    Sample sample = two_columns((TextOptions){CSV, .has_header = true, .header_line = 1, .skipped_lines = 4});
    check_file(sample, "\"\n B ,\"x\ny\",\"A\"\nunits\n1,,p\n2,,q\n3,r\n", "p,1,;q,2,;",
               "7: the row has 2 fields, but the header has 3: \"3,r\"");
    check_file(sample, "title\n", "", "");
    sample.format.text.header_line = sample.format.text.skipped_lines = 0;
    check_file(sample, "a\np\n\nq\n", "p,-,;q,-,;", "");
    check_file(sample, "a,b,A\n", "", "1: the header has the column 'a' twice, as fields 1 and 3");
    check_file(sample, "a;b\np;1\n", "", "1: the header has no column 'a': \"a;b\"");
    sample.columns[0].guess = sample.columns[1].guess = GUESS_NAME;
    check_file(sample, "a,c\np,1\n", "", "1: the file has a column that EXTRACT * did not expect");
    sample.format.text = (TextOptions){CSV, .silent = true};
    check_file(sample, "p,1,2\n", "", "1: the file has a column that EXTRACT * did not expect");
    check_file(sample, "p,1\nq,1,2\n", "p,1,;", "");
}

TEST(a_projection_applies_first) {
    Sample sample = two_columns((TextOptions){CSV});
    sample.projection_count = 2;
    sample.projection[0] = 2;
    check_file(sample, "1,,p\n2,,q,,\n3,\n", "p,1,;q,2,;",
               "3: the row has 2 fields, but columnProjection needs 3: \"3,\"");
    sample.format.text.has_header = true;
    check_file(sample, "b,a,a,z\n1,x,p\n", "p,1,;", "");
    sample.format.text.is_ms_csv = true;
    check_file(sample, "a,z,b\n1,x,p\n", "p,1,;", "");
}

TEST(the_null_escape_is_compared_before_escapes_are_undone) {
    TextOptions options = {CSV, .has_escape = true, .escape = '\\', .has_null_escape = true,
                           .null_escape = "\\N"};
    check_file(two_columns(options), "\\N,\\N\n\\\\N,\\1\n\"\\N\",\n\"c:\\\",2\n",
               "-,-,;\\N,1,;N,-,;c:\\,2,;", "");
    options.is_ms_csv = options.null_word_is_null = true;
    check_file(two_columns(options), "nul\\l\\,NULL\n\\\"\\n,1\n", "null,-,;\"n,1,;", "");
}

static Outcome cut_repeated(const char *head, const char *row, uint64_t size) {
    Sample sample = two_columns((TextOptions){CSV});
    sample.columns[1].type = type_of(TYPE_STRING);
    for (int i = 0; i < 2000; i++) append_text(&sample.text, head);
    for (int i = 0; i < 200; i++) append_text(&sample.text, row);
    save(&sample);
    Outcome whole = read_as_job(spec_of(&sample), &sample.file, (Method){WHOLE});
    sample.rows = whole.rows;
    Outcome outcome = check_rows(&sample, (Method){size});
    assert_true(outcome.extent_count > 10);
    free_sample(&sample);
    return outcome;
}

TEST(quoted_line_breaks_seldom_need_a_second_cut) {
    static const char *const rows[] = {"1,\"two\nlines\"\n", "\"\n\",\"say \"\"a\"\"\n\"\r\n",
                                       "1,\"a\n2,b\n3,c\"\n"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_false(cut_repeated("", rows[i], 101).was_cut_again);
        assert_false(cut_repeated("a plain row of some length,and with no quotes in it\n", rows[i], 101)
                         .was_cut_again);
    }
    Buffer row = {0};
    append_text(&row, "1,\"");
    for (int i = 0; i < 2000; i++) append_text(&row, "2,b\n");
    buffer_append(&row, "\"\n", 3);
    assert_false(cut_repeated("", row.bytes, 5001).was_cut_again);
    assert_true(
        cut_repeated("a plain row of some length,and with no quotes in it\n", row.bytes, 5001).was_cut_again);
    buffer_free(&row);
}

TEST(very_long_records_are_not_searched_from_many_cuts) {
    Sample sample = two_columns((TextOptions){CSV});
    append_text(&sample.text, "\"");
    while (sample.text.size < 2 * MIB) append_text(&sample.text, "1,\"\"\n");
    append_text(&sample.text, "\",2\n");
    save(&sample);
    ReadSpec spec = spec_of(&sample);
    Reader *reader = reader_new(&spec);
    Arena arena = {0};
    ExtentList list = {&arena};
    assert_ok(reader->type->cut(reader, &sample.file, (Cutting){.size = 4 * KIB}, &list));
    assert_in_range(list.count, 1, 2 * MIB / (32 * KIB));
    arena_free(&arena);
    reader_free(reader);
    free_sample(&sample);
}

TEST(an_unclosed_quote_meets_the_row_limit) {
    Sample sample = two_columns((TextOptions){CSV});
    append_text(&sample.text, "a,1\n\"b,2\n");
    while (sample.text.size < 3 * MIB) append_text(&sample.text, "some text,3\n");
    save(&sample);
    size_t limit = memory_limit();
    memory_set_limit(4 * MIB);
    Outcome outcome = read_as_job(spec_of(&sample), &sample.file, (Method){64 * KIB});
    memory_set_limit(limit);
    assert_string_equal(outcome.faults.bytes,
                        "2: the row is longer than the limit of 1 MB, a quarter of --memory");
    outcome_free(&outcome);
    free_sample(&sample);
}

static void check_survey(TextOptions options, const char *text, const char *expected) {
    Sample sample = {{.text = options}};
    append_text(&sample.text, text);
    save(&sample);
    ReadSpec spec = spec_of(&sample);
    Reader *reader = reader_new(&spec);
    Survey survey = {0};
    bool is_whole;
    assert_ok(reader->type->start(reader, &sample.file, (Extent){.end = WHOLE}));
    Status status = reader->type->survey(reader, WHOLE, &survey, &is_whole);
    buffer_printf(&sample.rows, "%s", status.error ? status.error->message : "");
    for (size_t c = 0; c < survey.count; c++)
        buffer_printf(&sample.rows, "%s %s;", survey.columns[c].name,
                      type_name(survey_type(&survey.columns[c])).text);
    assert_string_equal(sample.rows.bytes, expected);
    status_free(status);
    survey_free(&survey);
    reader_free(reader);
    free_sample(&sample);
}

TEST(a_survey_finds_names_and_types) {
    TextOptions bare = {CSV}, headed = {CSV, .has_header = true};
    check_survey(bare, "\n1,,x\nragged\n\"2.5\",true,\n", "col0 double?;col1 bool?;col2 string;");
    check_survey(headed, " id ,,ID,id\n1,2,3,\n", "id long?;col1 long?;ID_2 long?;id_3 string;");
    check_survey(headed, "id,name\n", "");
    check_survey(headed, "a;b\n1,5;2\n", "EXTRACT * finds only one column in \"a;b\"");
    check_survey(bare, "1|2\n3|4\n", "EXTRACT * finds only one column in \"1|2\"");
    check_survey(bare, "yes; no\nmaybe\n", "col0 string;");
}

static void check_scan(RecordSyntax syntax, RowShape shape, const char *text, size_t rows) {
    char padded[512] = {0};
    memcpy(padded + WINDOW_PADDING, text, strlen(text) + 1);
    for (ScanPath path = SCAN_FASTEST; path <= SCAN_PORTABLE; path++) {
        Scanner scanner;
        scanner_init(&scanner, &syntax, path);
        scanner.shape = shape;
        Scan scan = scanner_scan(&scanner, padded + WINDOW_PADDING, strlen(text), BATCH_ROWS);
        assert_int_equal(scan.fields.rows, rows);
        assert_true(scan.met_hard_record);
        scanner_free(&scanner);
    }
}

/* Were the scanner to take nothing, the tests above would still pass. */
TEST(the_scanner_takes_plain_records_itself) {
    RecordSyntax csv = {{",", 1}, {"\"", 1}}, wide = {{"→", 3}, {"\"", 1}, {"\\", 1}, {"¶", 2}};
    check_scan(csv, (RowShape){2}, "1,\"a,b\"\r\n2,\"say \"\"hi\"\"\"\r\n3,\"two\r\nlines\"\r\n4,24\" tv\r\n",
               3);
    check_scan(csv, (RowShape){2, true, true}, "1,a,b\n\n2,a\r\n3,a,b,c\n4\n", 3);
    check_scan(wide, (RowShape){2}, "1→\"a→b\"¶2→\n¶3→\\n¶4→d¶", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_equals_libcsv_at_every_offset),
        cmocka_unit_test(any_syntax_at_every_offset),
        cmocka_unit_test(any_encoding_at_every_offset),
        cmocka_unit_test(files_of_many_batches_are_cut_or_spread),
        cmocka_unit_test(the_first_fault_is_reported_at_any_extent_size),
        cmocka_unit_test(faults_have_their_lines_in_every_encoding),
        cmocka_unit_test(code_pages_keep_accents_apart_from_their_letters),
        cmocka_unit_test(other_formats_are_refused_by_name),
        cmocka_unit_test(bad_rows_are_handed_over_in_order),
        cmocka_unit_test(an_unused_column_is_converted_in_the_first_row_only),
        cmocka_unit_test(columns_are_found_by_name),
        cmocka_unit_test(a_projection_applies_first),
        cmocka_unit_test(the_null_escape_is_compared_before_escapes_are_undone),
        cmocka_unit_test(quoted_line_breaks_seldom_need_a_second_cut),
        cmocka_unit_test(very_long_records_are_not_searched_from_many_cuts),
        cmocka_unit_test(an_unclosed_quote_meets_the_row_limit),
        cmocka_unit_test(a_survey_finds_names_and_types),
        cmocka_unit_test(the_scanner_takes_plain_records_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
