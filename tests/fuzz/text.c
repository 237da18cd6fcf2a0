/* A libFuzzer target for the text reader. The first bytes choose the options, and the rest is the file. Its
 * rows, its bad rows and its error must be the same whether it is read whole, in extents or spread. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/survey.h"
#include "tests/unit/formats_reading.h"

#define PICK(items, byte) (items)[(byte) % COUNT_OF(items)]
enum { MOST_COLUMNS = 4 };

typedef struct Choices {
    uint8_t delimiter, quote, escape, row_end, encoding, flags, lines, columns, projection, extent_size;
} Choices;

static TextOptions choose_options(Choices choices) {
    static const uint32_t delimiters[] = {',', ',', '\t', '\r', 0, 0xA7, 0x2192, 0x1F600};
    static const uint32_t quotes[] = {'"', '"', '\'', 0xAB, 0}, escapes[] = {0, 0, '\\', 0xAC};
    static const uint32_t row_ends[] = {0, 0, '|', '\n', '\r', ROW_END_CRLF, 0xB6};
    static const char *const encodings[] = {"",       "",         "",         "ASCII",
                                            "CP1252", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    TextOptions options = {.delimiter = PICK(delimiters, choices.delimiter),
                           .row_delimiter = PICK(row_ends, choices.row_end),
                           .quoting = PICK(quotes, choices.quote),
                           .quote = PICK(quotes, choices.quote),
                           .has_escape = PICK(escapes, choices.escape),
                           .escape = PICK(escapes, choices.escape),
                           .has_null_escape = choices.flags & 1,
                           .null_escape = "\\N",
                           .silent = choices.flags & 2,
                           .drops_bad_rows = choices.flags & 4,
                           .is_ms_csv = choices.flags & 8,
                           .null_word_is_null = choices.flags & 8,
                           .has_header = choices.flags & 16,
                           .header_line = choices.lines >> 2 & 1,
                           .skipped_lines = choices.lines & 3};
    snprintf(options.encoding, sizeof options.encoding, "%s", PICK(encodings, choices.encoding));
    return options;
}

static void check_same(const Outcome *whole, Outcome other) {
    if (!same_bytes(&whole->rows, &other.rows) || !same_bytes(&whole->faults, &other.faults)) {
        fprintf(stderr, "the outcomes differ:\n%.*s\n%.*s\n", (int)whole->faults.size, whole->faults.bytes,
                (int)other.faults.size, other.faults.bytes);
        abort();
    }
    outcome_free(&other);
}

static void take_survey(ReadSpec spec, const InputFile *file) {
    spec.column_count = 0;
    Reader *reader = reader_on_path(&spec, SCAN_FASTEST);
    Survey survey = {0};
    Status status = reader->type->start(reader, file, (Extent){.end = UINT64_MAX});
    if (!status.error) status = reader->type->survey(reader, UINT64_MAX, &survey, &(bool){false});
    status_free(status);
    survey_free(&survey);
    reader->type->destroy(reader);
}

static InputFile file_in_memory(const uint8_t *bytes, size_t size) {
    static char path[32];
    static int fd;
    if (!*path) snprintf(path, sizeof path, "/proc/self/fd/%d", fd = memfd_create("text", 0));
    if (pwrite(fd, bytes, size, 0) != (ssize_t)size) abort();
    return (InputFile){{path, path}, size};
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Choices choices;
    if (size < sizeof choices) return 0;
    memcpy(&choices, bytes, sizeof choices);
    InputFile file = file_in_memory(bytes + sizeof choices, size - sizeof choices);
    FileFormat format = {FORMAT_TEXT, .text = choose_options(choices)};
    Guess guess = choices.flags & 32 ? GUESS_NAME : GUESS_NONE;
    FileColumn columns[MOST_COLUMNS] = {{"a", type_of(TYPE_STRING), true, guess},
                                        {"b", type_nullable(type_of(TYPE_INT)), choices.columns & 4, guess},
                                        {"c", type_of(TYPE_STRING), choices.columns & 8, guess},
                                        {"d", type_of(TYPE_LONG), choices.columns & 16, guess}};
    uint32_t projection[MOST_COLUMNS];
    for (size_t c = 0; c < MOST_COLUMNS; c++) projection[c] = choices.projection >> 2 * c & 3;
    size_t count = 1 + choices.columns % MOST_COLUMNS;
    ReadSpec spec = {&format, count, columns, choices.flags & 64 ? count : 0, projection};

    Outcome whole = read_as_job(spec, &file, (Method){UINT64_MAX});
    uint64_t extent_size = 1 + choices.extent_size + file.size / 32;
    check_same(&whole, read_as_job(spec, &file, (Method){extent_size, choices.flags >> 7}));
    check_same(&whole, read_as_job(spec, &file, (Method){UINT64_MAX, .is_spread = true}));
    outcome_free(&whole);
    take_survey(spec, &file);
    return 0;
}
