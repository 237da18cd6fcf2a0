/* A reader turns the files of one format into batches. Each format has a ReaderType, and a reader struct that
 * starts with a Reader.
 *
 * Rank 0 cuts each file into extents. The owner of an extent calls `start`, and then `next` until there are
 * no more rows. One reader serves many files, and may keep what it has learnt of the last. */
#pragma once

#include "expr/value_range.h"
#include "formats/format.h"
#include "partition/extents.h"
#include "partition/file_set.h"

typedef struct Survey Survey;

/* A row that is left out, under `silent` or `rejectsTo`. */
typedef struct BadRow {
    uint64_t lines_before; /* in its extent, as Reader.lines counts them */
    const char *cause;
    const char *text; /* without its line end */
    size_t length;
} BadRow;

typedef struct ReadSpec {
    const FileFormat *format;
    size_t column_count;
    const FileColumn *columns;
    size_t projection_count; /* of columnProjection, or 0 */
    const uint32_t *projection;

    void *context;
    /* Whether a row may be needed, given a range for each column. NULL if every row is. */
    bool (*may_match)(void *context, const ValueRange *ranges);
    /* Takes each row that is left out, in the order of the file. NULL if no one counts them. */
    Status (*take_bad_row)(void *context, const BadRow *row);
    const char *user_code; /* FORMAT_USER: see user_object.h */
} ReadSpec;

typedef struct Reader {
    const struct ReaderType *type;
    const ReadSpec *spec;
    uint64_t bytes_read; /* as stored, of all files so far */
    /* The lines that were passed since `start` or `start_text`, so that those of a file's extents add up to
     * its own. Counted only if there is a `take_bad_row`. */
    uint64_t lines;
    bool is_indivisible; /* set by `start` if `next_text` cannot cut this file */
} Reader;

/* Whole records, decompressed and decoded. */
typedef struct RecordText {
    const char *bytes;
    size_t size;
    uint64_t offset; /* in the file's text */
} RecordText;

typedef struct ReaderType {
    /* `spec` must outlive it. It may have no columns, for `survey`. */
    Reader *(*create)(const ReadSpec *spec);
    void (*destroy)(Reader *reader);

    /* Appends the file's extents, in order. It leaves a fault in the file to the extent's reader. */
    Status (*cut)(Reader *reader, const InputFile *file, Cutting cutting, ExtentList *list);
    Status (*start)(Reader *reader, const InputFile *file, Extent extent);
    /* The batch has a column for each of the spec's, TYPE_NONE if it is not wanted. It lives until the next
     * call, and has no rows at the end of the extent. The rows before a faulty one come before its error. */
    Status (*next)(Reader *reader, Arena *scratch, Batch *batch);
    /* In place of `next`: adds what the extent shows of names and types. It may stop after `most_bytes`, and
     * passes over what it cannot read. It sets `is_whole` if the rest of the extent can teach nothing more.
     */
    Status (*survey)(Reader *reader, uint64_t most_bytes, Survey *survey, bool *is_whole);

    /* The rest are NULL for a format that is no text. */

    /* The line, from 1, of an error that came with this offset (see error_in_row) while reading the extent.
     */
    Status (*line_at)(Reader *reader, const InputFile *file, Extent extent, uint64_t offset, uint64_t *line);
    /* These two spread a compressed file over ranks. After the first batch, `next_text` may be called in
     * place of `next`, and the two may alternate. It gives about 256 KB, which lives until the next call, or
     * nothing at the end. */
    Status (*next_text)(Reader *reader, RecordText *text);
    /* In place of `start`. The text has WINDOW_PADDING on both sides, and lasts until it is all read. Errors
     * have the offsets that they would have had in the file's one extent. */
    Status (*start_text)(Reader *reader, const InputFile *file, RecordText text);
} ReaderType;

extern const ReaderType text_reader_type, json_reader_type, parquet_reader_type, user_reader_type;

Reader *reader_new(const ReadSpec *spec);
void reader_free(Reader *reader); /* which may be NULL */
/* Gives a failure that came of reading the extent its place, as "file:line". */
MUST_USE Status reader_place_error(Reader *reader, const InputFile *file, Extent extent, Status status);
