#include "formats/file_encoder.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/memory.h"

#define STEP_SIZE (128 * KIB)
enum { GZIP_LEVEL = 1, GZIP_LEVEL_BYTES = ISAL_DEF_LVL1_DEFAULT };

static void begin_gzip_member(FileEncoder *encoder) {
    if (!encoder->gzip) encoder->gzip = memory_zeroed(sizeof *encoder->gzip + GZIP_LEVEL_BYTES);
    struct isal_zstream *stream = encoder->gzip;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = GZIP_LEVEL;
    stream->level_buf = (uint8_t *)(stream + 1);
    stream->level_buf_size = GZIP_LEVEL_BYTES;
}

static Status compress_gzip(FileEncoder *encoder, bool ends, Buffer *out) {
    if (!encoder->in_member) begin_gzip_member(encoder);
    struct isal_zstream *stream = encoder->gzip;
    const Buffer *text = &encoder->text;
    for (size_t at = 0; ends ? stream->internal_state.state != ZSTATE_END : at < text->size;) {
        size_t given = MIN(text->size - at, STEP_SIZE);
        stream->next_in = (uint8_t *)text->bytes + at;
        stream->avail_in = given;
        stream->end_of_stream = ends && at + given == text->size;
        stream->next_out = (uint8_t *)buffer_reserve(out, STEP_SIZE);
        stream->avail_out = STEP_SIZE;
        int fault = isal_deflate(stream);
        if (fault != COMP_OK) return run_error("cannot compress: gzip error %d", fault);
        at += given - stream->avail_in;
        out->size += STEP_SIZE - stream->avail_out;
    }
    return STATUS_OK;
}

static Status compress_zstd(FileEncoder *encoder, bool ends, Buffer *out) {
    if (!encoder->zstd) {
        encoder->zstd = ZSTD_createCCtx();
        if (!encoder->zstd) return run_error("out of memory for compressing");
        ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_checksumFlag, 1);
    }
    ZSTD_inBuffer from = {encoder->text.bytes, encoder->text.size};
    for (size_t left = 1; ends ? left > 0 : from.pos < from.size;) {
        ZSTD_outBuffer to = {buffer_reserve(out, STEP_SIZE), STEP_SIZE};
        left = ZSTD_compressStream2(encoder->zstd, &to, &from, ends ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(left)) return run_error("cannot compress: %s", ZSTD_getErrorName(left));
        out->size += to.pos;
    }
    return STATUS_OK;
}

/* Where the writer is to append. */
static Buffer *text_for(FileEncoder *encoder, Buffer *out) {
    return encoder->compression == COMPRESSION_NONE ? out : &encoder->text;
}

static Status compress_text(FileEncoder *encoder, bool ends, Buffer *out) {
    if (encoder->compression == COMPRESSION_NONE) return STATUS_OK;
    buffer_reserve(&encoder->text, 0);
    TRY(encoder->compression == COMPRESSION_GZIP ? compress_gzip(encoder, ends, out)
                                                 : compress_zstd(encoder, ends, out));
    encoder->in_member = !ends;
    encoder->text.size = 0;
    return STATUS_OK;
}

Status file_encoder_head(FileEncoder *encoder, bool has_rows, Buffer *out) {
    Writer *writer = encoder->writer;
    if (writer->type->head) TRY(writer->type->head(writer, text_for(encoder, out)));
    return has_rows && encoder->text.size == 0 ? STATUS_OK : compress_text(encoder, true, out);
}

Status file_encoder_rows(FileEncoder *encoder, const Batch *batch, Buffer *out) {
    TRY(encoder->writer->type->rows(encoder->writer, batch, text_for(encoder, out)));
    return compress_text(encoder, false, out);
}

Status file_encoder_end_part(FileEncoder *encoder, Buffer *out, Buffer *index) {
    Writer *writer = encoder->writer;
    if (writer->type->end_part) TRY(writer->type->end_part(writer, text_for(encoder, out), index));
    return compress_text(encoder, true, out);
}

void file_encoder_free(FileEncoder *encoder) {
    writer_free(encoder->writer);
    buffer_free(&encoder->text);
    memory_free(encoder->gzip);
    ZSTD_freeCCtx(encoder->zstd);
}
