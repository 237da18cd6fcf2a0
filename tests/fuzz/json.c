/* Any bytes as a JSON file. The rows and the error must not depend on how it is cut, and what the outputter
 * writes must read back the same. The first byte chooses the types and the cuts. */
#include "../unit/json_transcript.h"
#include "column/shape.h"
#include "formats/survey.h"

enum { COLUMNS = 4 };

static void expect_same(const Buffer *a, const Buffer *b) {
    if (strcmp(a->bytes, b->bytes) == 0) return;
    fprintf(stderr, "%s\n-- differs from --\n%s\n", a->bytes, b->bytes);
    abort();
}

static bool is_all_rows(const Buffer *transcript) {
    return transcript->size == 0 || transcript->bytes[transcript->size - 1] == '\n';
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Types that were inferred from every value must read every file that can be read at all. */
static void check_survey(const InputFile *file, Buffer *out) {
    ReadSpec spec = {&json_format};
    Reader *reader = reader_new(&spec);
    Survey survey = {0};
    bool is_whole;
    Status status = reader->type->start(reader, file, (Extent){.end = UINT64_MAX});
    if (!status.error) status = reader->type->survey(reader, UINT64_MAX, &survey, &is_whole);
    FileColumn *columns = ARENA_NEW(&survey.arena, FileColumn, survey.count);
    for (size_t c = 0; c < survey.count; c++)
        columns[c] = (FileColumn){survey.columns[c].name, survey_type(&survey.columns[c]), true, GUESS_TYPE};
    transcribe(file, columns, survey.count, UNCUT, out);
    const char *rows_end = strrchr(out->bytes, '\n'), *error = rows_end ? rows_end + 1 : out->bytes;
    error += strspn(error, "0123456789: ");
    if (starts_with(error, "column") || starts_with(error, "mistyped: column")) abort();
    status_free(status);
    survey_free(&survey);
    reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Buffer whole, other;
    if (size == 0) return 0;
    Type scalar = type_nullable(type_of(TYPE_BOOL + data[0] % TYPE_BYTES));
    Type key = type_of(scalar.id == TYPE_BYTES || scalar.id == TYPE_CHAR ? TYPE_INT : scalar.id);
    FileColumn columns[COLUMNS] = {{"a", scalar, true},
                                   {"b.c", type_of(TYPE_STRING), true},
                                   {"l", type_holding(TYPE_ARRAY, type_holding(TYPE_ARRAY, scalar)), true},
                                   {"m", type_generic(TYPE_MAP, (Type[]){key, scalar}, 2), true}};
    InputFile file = file_holding((const char *)data + 1, size - 1);
    transcribe(&file, columns, COLUMNS, UNCUT, &whole);
    transcribe(&file, columns, COLUMNS, 1 + size / (2 + data[0] / 32), &other);
    expect_same(&whole, &other);
    transcribe(&file, columns, COLUMNS, SPREAD, &other);
    expect_same(&whole, &other);
    check_survey(&file, &other);
    /* Keys of a map that are halves of surrogate pairs are all written as U+FFFD. */
    if (!is_all_rows(&whole) || strstr(whole.bytes, "\xEF\xBF\xBD")) return 0;
    file = file_holding(whole.bytes, whole.size);
    transcribe(&file, columns, COLUMNS, UNCUT, &other);
    expect_same(&whole, &other);
    return 0;
}
