/* Reads the pieces of a stage, and emits their rows from the source steps. It holds the buffers for one
 * source at a time, however many the stage has. A zeroed SourceReader is ready. */
#pragma once

#include "formats/text_reader.h"
#include "operators/operator.h"

typedef struct SourceReader {
    const Operator *extract; /* the step that `text` is set up for, or NULL */
    TextReader text;
    Arena scratch, file_arena;
} SourceReader;

MUST_USE Status source_read_piece(SourceReader *reader, StageRun *run, const Piece *piece);
void source_reader_free(SourceReader *reader);
