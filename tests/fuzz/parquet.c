/* Any bytes as a Parquet file. It is read with the types that it states and with others, and the rows and the
 * error must not depend on how it is cut. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "column/map.h"
#include "formats/reader.h"
#include "formats/survey.h"

enum { MOST_COLUMNS = 32, MOST_ROWS = 3 * BATCH_ROWS };

static const FileFormat format = {FORMAT_PARQUET};

static InputFile file_holding(const uint8_t *data, size_t size) {
    static int fd;
    static char path[32];
    if (!fd) snprintf(path, sizeof path, "/proc/self/fd/%d", fd = memfd_create("parquet", 0));
    if (ftruncate(fd, 0) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size) abort();
    return (InputFile){{path, path, path}, size};
}

static bool check_ranges(void *context, const ValueRange *ranges) {
    const ReadSpec *spec = context;
    for (size_t c = 0; c < spec->column_count; c++)
        if (ranges[c].has_bounds &&
            value_compare(spec->columns[c].type.id, &ranges[c].least, &ranges[c].greatest) > 0)
            abort();
    return true;
}

typedef struct Digest {
    uint64_t rows, hash;
} Digest;

static void add_batch(const ReadSpec *spec, const Batch *batch, Digest *digest) {
    for (size_t row = 0; row < batch->rows; row++)
        for (size_t c = 0; c < batch->column_count; c++) {
            const Vector *vector = &batch->columns[c];
            uint64_t word = holds_text(vector->type) ? lookup_hash(str_bytes(&vector->str[row]),
                                                                   MIN(str_length(&vector->str[row]), KIB))
                                                     : vector->u64[row];
            if (vector_is_null(vector, row) && !spec->columns[c].type.nullable) abort();
            digest->hash = digest->hash * 31 + word + vector_is_null(vector, row);
        }
    digest->rows += batch->rows;
}

static Status read_extent(Reader *reader, const InputFile *file, Extent extent, Arena *scratch,
                          Digest *digest) {
    TRY(reader->type->start(reader, file, extent));
    for (Batch batch = {1}; batch.rows > 0 && digest->rows < MOST_ROWS; arena_reset(scratch)) {
        TRY(reader->type->next(reader, scratch, &batch));
        add_batch(reader->spec, &batch, digest);
    }
    return STATUS_OK;
}

static Digest read_file(const ReadSpec *spec, const InputFile *file, uint64_t extent_size) {
    Arena arena = {0}, scratch = {0};
    Reader *reader = reader_new(spec);
    ExtentList list = {&arena};
    Digest digest = {0};
    Status status = reader->type->cut(reader, file, (Cutting){.size = extent_size}, &list);
    for (size_t i = 0; i < list.count && !status.error && digest.rows < MOST_ROWS; i++)
        status = read_extent(reader, file, list.extents[i], &scratch, &digest);
    if (status.error) digest.hash += lookup_hash_text(status.error->message);
    status_free(status);
    reader_free(reader);
    arena_free(&arena);
    arena_free(&scratch);
    return digest;
}

static void read_columns(const InputFile *file, const FileColumn *columns, size_t count) {
    ReadSpec spec = {&format, count, columns, .context = &spec, check_ranges};
    Digest whole = read_file(&spec, file, UINT64_MAX), cut = read_file(&spec, file, 1);
    if (whole.rows != cut.rows || whole.hash != cut.hash) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memory_limit() == SIZE_MAX) memory_set_limit(64 * MIB);
    InputFile file = file_holding(data, size);
    ReadSpec no_columns = {&format};
    Reader *reader = reader_new(&no_columns);
    Survey survey = {0};
    Status status = reader->type->start(reader, &file, (Extent){.end = UINT64_MAX});
    if (!status.error) status = reader->type->survey(reader, UINT64_MAX, &survey, &(bool){false});
    FileColumn columns[MOST_COLUMNS];
    size_t count = MIN(survey.count, MOST_COLUMNS);
    for (size_t c = 0; c < count; c++)
        columns[c] =
            (FileColumn){survey.columns[c].name, survey_type(&survey.columns[c]), true, GUESS_VERIFIED};
    read_columns(&file, columns, count);
    if (count > 0) { /* no reader looks at the first bytes, so they choose a column and another type */
        FileColumn *other = &columns[data[0] % count];
        other->type = type_of(TYPE_BOOL + data[1] % TYPE_BYTES);
        other->type.nullable |= data[2] & 1;
        read_columns(&file, other, 1);
    }
    status_free(status);
    survey_free(&survey);
    reader_free(reader);
    return 0;
}
