/* Reads the pieces of EXTRACT steps. It holds the buffers for one step at a time, however many the stage has.
 * A zeroed ExtractReader is ready. */
#pragma once

#include "operators/operator.h"
#include "plan/extract_spec.h"

typedef struct ExtractReader {
    ExtractSpec spec; /* first, since it is the context of the reader's calls */
    Operator *op;     /* the step that it is set up for, or NULL */
    Reader *reader;
    InputFile file;
    Batch batch;            /* with the columns that come from the file's path, and room for the others */
    const Piece *sifted;    /* if set, the file has rows of other partitions than this one's */
    uint64_t file_start;    /* Reader.bytes_read when a spread file was started */
    uint64_t bytes_counted; /* of Reader.bytes_read, in the rank's figures */
    int64_t line_shift;     /* from the reader's count of lines to the piece's */
    Status late_failure;    /* of a feeder, held until the text before it has had its turn */
    Arena step_arena, file_arena, scratch;
} ExtractReader;

MUST_USE Status extract_read_piece(ExtractReader *self, Operator *op, const Piece *piece);
/* Decompresses a piece that another rank owns, and sends it there. */
MUST_USE Status extract_feed_piece(ExtractReader *self, Operator *op, const Piece *piece);
void extract_reader_free(ExtractReader *self);
