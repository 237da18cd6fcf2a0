#include "formats/parquet_write_codecs.h"

#include <brotli/encode.h>
#include <isa-l/igzip_lib.h>
#include <snappy-c.h>
#include <zstd.h>

#include "base/memory.h"

enum { GZIP_LEVEL = 1, BROTLI_QUALITY = 4, ZSTD_LEVEL = 1 };

typedef struct PageDeflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
} PageDeflater;

/* Each of these fills `self->packed`, whose size is at first the room that it has. */

static bool copy_page(PageCompressor *self, const char *bytes, size_t size) {
    memcpy(self->packed.bytes, bytes, self->packed.size = size);
    return true;
}

static bool snappy_page(PageCompressor *self, const char *bytes, size_t size) {
    return snappy_compress(bytes, size, self->packed.bytes, &self->packed.size) == SNAPPY_OK;
}

static bool gzip_page(PageCompressor *self, const char *bytes, size_t size) {
    if (!self->gzip) self->gzip = memory_zeroed(sizeof *self->gzip);
    struct isal_zstream *stream = &self->gzip->stream;
    isal_deflate_stateless_init(stream);
    stream->level = GZIP_LEVEL;
    stream->level_buf = self->gzip->tables;
    stream->level_buf_size = sizeof self->gzip->tables;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = true;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = size;
    stream->next_out = (uint8_t *)self->packed.bytes;
    stream->avail_out = self->packed.size;
    int code = isal_deflate_stateless(stream);
    self->packed.size = stream->total_out;
    return code == COMP_OK;
}

static bool brotli_page(PageCompressor *self, const char *bytes, size_t size) {
    return BrotliEncoderCompress(BROTLI_QUALITY, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, size,
                                 (const uint8_t *)bytes, &self->packed.size, (uint8_t *)self->packed.bytes);
}

static bool zstd_page(PageCompressor *self, const char *bytes, size_t size) {
    if (!self->zstd && !(self->zstd = ZSTD_createCCtx())) return false;
    self->packed.size =
        ZSTD_compressCCtx(self->zstd, self->packed.bytes, self->packed.size, bytes, size, ZSTD_LEVEL);
    return !ZSTD_isError(self->packed.size);
}

static const struct {
    PageCodec codec;
    bool (*compress)(PageCompressor *self, const char *bytes, size_t size);
} codecs[] = {
    [PARQUET_SNAPPY] = {CODEC_SNAPPY, snappy_page}, [PARQUET_UNCOMPRESSED] = {CODEC_UNCOMPRESSED, copy_page},
    [PARQUET_GZIP] = {CODEC_GZIP, gzip_page},       [PARQUET_BROTLI] = {CODEC_BROTLI, brotli_page},
    [PARQUET_ZSTD] = {CODEC_ZSTD, zstd_page},
};

PageCodec parquet_codec(ParquetCompression compression) { return codecs[compression].codec; }

Status parquet_compress_page(PageCompressor *compressor, ParquetCompression compression, const Buffer *page) {
    size_t room = snappy_max_compressed_length(page->size) + KIB; /* no codec adds more */
    compressor->packed.size = 0;
    buffer_reserve(&compressor->packed, room);
    compressor->packed.size = room;
    if (codecs[compression].compress(compressor, page->size ? page->bytes : "", page->size)) return STATUS_OK;
    return run_error("cannot compress a Parquet page of %zu bytes", page->size);
}

void parquet_free_compressor(PageCompressor *compressor) {
    memory_free(compressor->gzip);
    ZSTD_freeCCtx(compressor->zstd);
    buffer_free(&compressor->packed);
}
