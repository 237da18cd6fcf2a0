/* Reads the extents of delimited text files as batches. Every row's fields are counted and its encoding is
 * checked; only the wanted columns are converted. The first fault in an extent is the one that is reported.
 */
#pragma once

#include "formats/hard_records.h"
#include "formats/text_fields.h"
#include "partition/extents.h"

typedef struct TextReader {
    const TextOptions *options;
    const TextColumn *columns; /* one for each field */
    TextWindow window;
    Scanner scanner;
    HardRecords hard;
    Extent extent;
    size_t rows_to_scan; /* fewer after a hard record, since the scan past one is wasted */
    Status failure;      /* of the row after the last batch */
    bool at_first_row;   /* of the file */
} TextReader;

RecordSyntax text_record_syntax(const TextOptions *options, size_t field_count);

/* `options` and `columns` must outlive the reader. */
void text_reader_init(TextReader *reader, const TextOptions *options, const TextColumn *columns,
                      size_t field_count, ScanPath path);
void text_reader_free(TextReader *reader);

MUST_USE Status text_reader_start(TextReader *reader, const TextFile *file, Extent extent);
/* The batch has a column for each field, lives until the next call, and has no rows at the end of the extent.
 * Fails with ERROR_MISALIGNED if the next extent starts inside this one's last record. */
MUST_USE Status text_reader_next(TextReader *reader, Arena *scratch, Batch *batch);
