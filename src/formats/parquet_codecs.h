/* Decompresses Parquet pages. */
#pragma once

#include "base/buffer.h"
#include "formats/parquet_format.h"
#include "formats/parquet_input.h"

/* What the columns of a reader share. Zeroed, it is ready. */
typedef struct Codecs {
    Buffer stored; /* the page that is being decompressed */
    struct ZSTD_DCtx_s *zstd;
    struct inflate_state *gzip;
} Codecs;

/* Fails unless the result has exactly `size` bytes. */
MUST_USE Status parquet_decompress(Codecs *codecs, PageCodec codec, ByteInput stored, char *out, size_t size);
void parquet_codecs_free(Codecs *codecs);
