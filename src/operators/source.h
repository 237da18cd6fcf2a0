/* Reads the pieces of a stage, and emits their rows from the source steps. It holds the buffers for one
 * source at a time, however many the stage has. A zeroed SourceReader is ready. */
#pragma once

#include "operators/extract.h"

typedef struct SourceReader {
    ExtractReader extract;
    Arena scratch;
} SourceReader;

MUST_USE Status source_read_piece(SourceReader *reader, StageRun *run, const Piece *piece);
void source_reader_free(SourceReader *reader);
