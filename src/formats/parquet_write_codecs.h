/* Compresses pages. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "formats/parquet_format.h"
#include "formats/parquet_options.h"

/* A zeroed PageCompressor is ready. */
typedef struct PageCompressor {
    struct PageDeflater *gzip;
    struct ZSTD_CCtx_s *zstd;
    Buffer packed; /* the last page */
} PageCompressor;

PageCodec parquet_codec(ParquetCompression compression);
MUST_USE Status parquet_compress_page(PageCompressor *compressor, ParquetCompression compression,
                                      const Buffer *page);
void parquet_free_compressor(PageCompressor *compressor);
