#include "formats/parquet_codecs.h"

#include <brotli/decode.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include "base/memory.h"

static bool from_snappy(ByteInput stored, char *out, size_t size) {
    size_t got = size;
    return snappy_uncompress(stored.at, input_left(&stored), out, &got) == SNAPPY_OK && got == size;
}

static bool from_gzip(Codecs *codecs, ByteInput stored, char *out, size_t size) {
    if (!codecs->gzip) codecs->gzip = memory_alloc(sizeof *codecs->gzip);
    struct inflate_state *state = codecs->gzip;
    while (stored.at < stored.end) { /* a member each time */
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP;
        state->next_in = (uint8_t *)stored.at, state->avail_in = input_left(&stored);
        state->next_out = (uint8_t *)out, state->avail_out = size;
        if (isal_inflate(state) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH) return false;
        stored.at = (const char *)state->next_in;
        out = (char *)state->next_out, size = state->avail_out;
    }
    return size == 0;
}

static bool from_zstd(Codecs *codecs, ByteInput stored, char *out, size_t size) {
    if (!codecs->zstd) codecs->zstd = ZSTD_createDCtx();
    return codecs->zstd &&
           ZSTD_decompressDCtx(codecs->zstd, out, size, stored.at, input_left(&stored)) == size;
}

static bool from_brotli(ByteInput stored, char *out, size_t size) {
    size_t got = size;
    return BrotliDecoderDecompress(input_left(&stored), (const uint8_t *)stored.at, &got, (uint8_t *)out) ==
               BROTLI_DECODER_RESULT_SUCCESS &&
           got == size;
}

static bool from_lz4(ByteInput stored, char *out, size_t size) {
    return LZ4_decompress_safe(stored.at, out, (int)input_left(&stored), (int)size) == (int)size;
}

/* Blocks, each after its two sizes, highest byte first. */
static bool from_hadoop_lz4(ByteInput stored, char *out, size_t size) {
    while (stored.at < stored.end) {
        size_t block_size = __builtin_bswap32(input_number(&stored, 4));
        ByteInput block = input_take(&stored, __builtin_bswap32(input_number(&stored, 4)));
        if (stored.failed || block_size > size || !from_lz4(block, out, block_size)) return false;
        out += block_size, size -= block_size;
    }
    return size == 0;
}

Status parquet_decompress(Codecs *codecs, PageCodec codec, ByteInput stored, char *out, size_t size) {
    if (size == 0) return STATUS_OK;
    bool is_good;
    switch (codec) {
    case CODEC_SNAPPY: is_good = from_snappy(stored, out, size); break;
    case CODEC_GZIP: is_good = from_gzip(codecs, stored, out, size); break;
    case CODEC_ZSTD: is_good = from_zstd(codecs, stored, out, size); break;
    case CODEC_BROTLI: is_good = from_brotli(stored, out, size); break;
    case CODEC_LZ4_RAW: is_good = from_lz4(stored, out, size); break;
    /* Writers disagreed on whether this one has Hadoop's frames. */
    case CODEC_LZ4: is_good = from_hadoop_lz4(stored, out, size) || from_lz4(stored, out, size); break;
    case CODEC_LZO: return run_error("Parquet's LZO compression is not supported");
    default: return run_error("Parquet's compression number %u is not supported", codec);
    }
    return is_good ? STATUS_OK : parquet_damaged("a page cannot be decompressed");
}

void parquet_codecs_free(Codecs *codecs) {
    buffer_free(&codecs->stored);
    ZSTD_freeDCtx(codecs->zstd);
    memory_free(codecs->gzip);
}
