/* The reader against libcsv, on generated files that are cut into extents at every offset. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/text_reader.h"

enum { MOST_FIELDS = 5 };

/* Rows are compared as text: each field followed by 0x01, each row by 0x02. */
typedef struct Sample {
    Buffer text, expected;
    size_t field_count;
    TextOptions options;
    TextFile file;
    char path[64];
} Sample;

static size_t below(uint64_t *seed, size_t limit) { return next_random(seed) % limit; }

static void append_text(Buffer *out, const char *text) { buffer_append(out, text, strlen(text)); }

static void generate_field(Sample *sample, uint64_t *seed, size_t oddness) {
    static const char *const plain[] = {"a", "bc", "12", " ", "é", "語", "a longer run of plain text"};
    static const char *const inside[] = {"\"\"", ",", ";", "\n", "\r\n", "\r", "\"\"\"\""};
    bool quoted = below(seed, 8) < oddness;
    size_t parts = below(seed, 4);
    append_text(&sample->text, quoted ? "\"" : "");
    for (size_t i = 0; i < parts; i++) {
        bool is_odd = below(seed, 12) < oddness;
        if (quoted && is_odd)
            append_text(&sample->text, inside[below(seed, COUNT_OF(inside))]);
        else
            append_text(&sample->text, plain[below(seed, COUNT_OF(plain))]);
        if (!quoted && is_odd && below(seed, 8) == 0) append_text(&sample->text, "\"");
    }
    append_text(&sample->text, quoted ? "\"" : "");
}

static void generate_rows(Sample *sample, uint64_t *seed, size_t rows) {
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    size_t oddness = below(seed, 6), ending = below(seed, 4);
    for (size_t row = 0; row < rows; row++) {
        size_t start = sample->text.size;
        for (size_t field = 0; field < sample->field_count; field++) {
            if (field > 0) buffer_append(&sample->text, &sample->options.delimiter, 1);
            generate_field(sample, seed, oddness);
        }
        if (sample->text.size == start) append_text(&sample->text, "x"); /* libcsv drops empty lines */
        if (row + 1 == rows && below(seed, 3) == 0) break;
        append_text(&sample->text, endings[ending < 3 ? ending : below(seed, 3)]);
        if (sample->field_count > 1 && below(seed, 60) < oddness) append_text(&sample->text, "\r\n");
    }
}

static void oracle_field(void *bytes, size_t length, void *out) {
    buffer_append(out, bytes, length);
    append_text(out, "\1");
}

static void oracle_row(int end, void *out) {
    (void)end;
    append_text(out, "\2");
}

static int no_space(unsigned char byte) { return byte == 0; }

static void ask_libcsv(Sample *sample) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, sample->options.delimiter);
    csv_set_space_func(&parser, no_space);
    assert_int_equal(csv_parse(&parser, sample->text.bytes, sample->text.size, oracle_field, oracle_row,
                               &sample->expected),
                     sample->text.size);
    csv_fini(&parser, oracle_field, oracle_row, &sample->expected);
    csv_free(&parser);
}

static void save(Sample *sample) {
    snprintf(sample->path, sizeof sample->path, "/tmp/usql-reader-XXXXXX");
    int fd = mkstemp(sample->path);
    assert_int_equal(write(fd, sample->text.bytes, sample->text.size), sample->text.size);
    close(fd);
    sample->file = (TextFile){{sample->path, sample->path}, sample->text.size, ""};
}

static void make_sample(Sample *sample, uint64_t *seed, size_t rows) {
    *sample = (Sample){.field_count = 1 + below(seed, MOST_FIELDS), .options = {.quoting = true}};
    sample->options.delimiter = below(seed, 2) ? ',' : ';';
    generate_rows(sample, seed, rows);
    ask_libcsv(sample);
    save(sample);
}

static void free_sample(Sample *sample) {
    unlink(sample->path);
    buffer_free(&sample->text);
    buffer_free(&sample->expected);
}

static Status read_extent(TextReader *reader, const Sample *sample, Extent extent, Arena *scratch,
                          Buffer *out) {
    TRY(text_reader_start(reader, &sample->file, extent));
    for (;;) {
        Batch batch;
        arena_reset(scratch);
        TRY(text_reader_next(reader, scratch, &batch));
        if (batch.rows == 0) return STATUS_OK;
        for (size_t row = 0; row < batch.rows; row++) {
            for (const Vector *column = batch.columns; column < batch.columns + batch.column_count; column++)
                oracle_field((void *)str_bytes(&column->str[row]), str_length(&column->str[row]), out);
            oracle_row(0, out);
        }
    }
}

/* Stops at the first extent that fails, which is the failure that a job acts on. */
static Status read_extents(const Sample *sample, ScanPath path, ExtentList list, Buffer *out) {
    TextColumn columns[MOST_FIELDS];
    for (size_t c = 0; c < MOST_FIELDS; c++) columns[c] = (TextColumn){"c", type_of(TYPE_STRING), true};
    TextReader reader;
    Arena scratch = {0};
    text_reader_init(&reader, &sample->options, columns, sample->field_count, path);
    Status status = STATUS_OK;
    for (size_t i = 0; i < list.count && !status.error; i++)
        status = read_extent(&reader, sample, list.extents[i], &scratch, out);
    text_reader_free(&reader);
    arena_free(&scratch);
    return status;
}

static ExtentList cut(const Sample *sample, uint64_t size, bool exactly, Arena *arena) {
    RecordSyntax syntax = text_record_syntax(&sample->options, sample->field_count);
    ExtentList list = {0};
    assert_ok(extents_cut(&sample->file, 0, &syntax, size, exactly, arena, &list));
    return list;
}

/* Returns whether the file had to be cut again. */
static bool check_cut(const Sample *sample, ScanPath path, uint64_t size) {
    Arena arena = {0};
    Buffer got = {0};
    Status status = read_extents(sample, path, cut(sample, size, false, &arena), &got);
    bool was_misaligned = status.error && status.error->kind == ERROR_MISALIGNED;
    if (was_misaligned) {
        status_free(status);
        got.size = 0;
        status = read_extents(sample, path, cut(sample, size, true, &arena), &got);
    }
    assert_ok(status);
    assert_int_equal(got.size, sample->expected.size);
    assert_memory_equal(got.bytes, sample->expected.bytes, got.size);
    buffer_free(&got);
    arena_free(&arena);
    return was_misaligned;
}

static void check_every_offset(ScanPath path) {
    uint64_t seed = 1;
    size_t cuts = 0, misaligned = 0;
    for (int round = 0; round < 150; round++) {
        Sample sample;
        make_sample(&sample, &seed, 1 + below(&seed, 14));
        for (uint64_t size = 1; size <= sample.text.size; size++, cuts++)
            misaligned += check_cut(&sample, path, size);
        free_sample(&sample);
    }
    assert_in_range(misaligned, 100, cuts / 2); /* both ways were tried often */
}

TEST(vector_path_equals_libcsv_at_every_offset) { check_every_offset(SCAN_FASTEST); }

TEST(portable_path_equals_libcsv_at_every_offset) { check_every_offset(SCAN_PORTABLE); }

TEST(files_of_many_batches_equal_libcsv) {
    uint64_t seed = 2;
    for (int round = 0; round < 40; round++) {
        Sample sample;
        make_sample(&sample, &seed, 12000);
        check_cut(&sample, round % 2 ? SCAN_FASTEST : SCAN_PORTABLE, 1 + below(&seed, 2 * sample.text.size));
        free_sample(&sample);
    }
}

/* Were the scanner to leave everything to libcsv, the tests above would still pass. */
TEST(scanner_takes_plainly_quoted_records_itself) {
    const char *rows = "1,\"a,b\"\r\n2,\"say \"\"hi\"\"\"\r\n3,\"two\r\nlines\"\r\n4,24\" tv\r\n";
    char padded[256] = {0};
    memcpy(padded + WINDOW_PADDING, rows, strlen(rows) + 1);
    RecordSyntax syntax = text_record_syntax(&(TextOptions){.delimiter = ',', .quoting = true}, 2);
    for (ScanPath path = SCAN_FASTEST; path <= SCAN_PORTABLE; path++) {
        Scanner scanner;
        scanner_init(&scanner, &syntax, path);
        Scan scan = scanner_scan(&scanner, padded + WINDOW_PADDING, strlen(rows), BATCH_ROWS);
        assert_int_equal(scan.fields.rows, 3);
        assert_true(scan.fields.has_doubled_quotes && scan.met_hard_record);
        scanner_free(&scanner);
    }
}

static void check_fault(const char *text, uint64_t line, const char *cause) {
    Sample sample = {.field_count = 2, .options = {.delimiter = ',', .quoting = true}};
    append_text(&sample.text, text);
    save(&sample);
    RecordSyntax syntax = text_record_syntax(&sample.options, 2);
    for (uint64_t size = 1; size <= sample.text.size; size++) {
        Arena arena = {0};
        Status status =
            read_extents(&sample, SCAN_FASTEST, cut(&sample, size, false, &arena), &sample.expected);
        if (status.error && status.error->kind == ERROR_MISALIGNED) {
            status_free(status);
            status = read_extents(&sample, SCAN_FASTEST, cut(&sample, size, true, &arena), &sample.expected);
        }
        Error error = status.error ? *status.error : (Error){0};
        uint64_t found;
        assert_non_null(strstr(error.message, cause));
        assert_ok(records_line_at(&syntax, &sample.file, error.input_offset, &found));
        assert_int_equal(found, line);
        status_free(status);
        arena_free(&arena);
    }
    free_sample(&sample);
}

TEST(the_first_fault_is_reported_at_any_extent_size) {
    check_fault("a,\"x\ny\"\r\n\nb\nc,d,e\n", 4, "has 1 field,");
    check_fault("a,b\rc,d,e\rf\r", 2, "has 3 fields");
    check_fault("a,b\n\"c\" ,d\ne\n", 2, "after its closing quote");
    check_fault("a,b\nc,d\ne,\"f\ng,h\n", 3, "never closed");
    check_fault("a,é\nc,\xE9\ne\n", 2, "not valid UTF-8");
    check_fault("a,b\nc,\xED\xA0\x80\n", 2, "not valid UTF-8");
    check_fault("\xFF\xFE"
                "a,b\n",
                1, "byte order mark");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_path_equals_libcsv_at_every_offset),
        cmocka_unit_test(portable_path_equals_libcsv_at_every_offset),
        cmocka_unit_test(files_of_many_batches_equal_libcsv),
        cmocka_unit_test(scanner_takes_plainly_quoted_records_itself),
        cmocka_unit_test(the_first_fault_is_reported_at_any_extent_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
