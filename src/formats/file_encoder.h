/* A writer whose bytes are compressed as the file's name asks. The head and each part are then a gzip member
 * or a zstd frame of their own, so they can be joined in any file. Every function appends to `out`. */
#pragma once

#include "formats/writer.h"
#include "partition/decompress.h"

/* `writer` is to be set, and the rest zeroed. */
typedef struct FileEncoder {
    Writer *writer;          /* which it owns */
    Compression compression; /* may be changed between parts */
    Buffer text;
    bool in_member;
    struct isal_zstream *gzip;
    struct ZSTD_CCtx_s *zstd;
} FileEncoder;

/* A file with no rows is its head and its tail. Even if the head is empty, that must be a valid stream. */
MUST_USE Status file_encoder_head(FileEncoder *encoder, bool has_rows, Buffer *out);
MUST_USE Status file_encoder_rows(FileEncoder *encoder, const Batch *batch, Buffer *out);
MUST_USE Status file_encoder_end_part(FileEncoder *encoder, Buffer *out, Buffer *index);
void file_encoder_free(FileEncoder *encoder);
