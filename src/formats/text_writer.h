/* Batches -> the bytes of a delimited text file. */
#pragma once

#include <iconv.h>

#include "base/buffer.h"
#include "base/status.h"
#include "column/vector.h"
#include "formats/writer.h"

typedef struct TextWriter {
    const TextOptions *options;
    iconv_t encoder; /* or NULL, for UTF-8 */
    Buffer unencoded, date;
    Arena scratch;
} TextWriter;

/* `options` must outlive the writer. Free it even if this fails. */
MUST_USE Status text_writer_init(TextWriter *writer, const TextOptions *options);
void text_writer_free(TextWriter *writer);

MUST_USE Status text_writer_rows(TextWriter *writer, const Batch *batch, Buffer *out);
MUST_USE Status text_writer_header(TextWriter *writer, const char *const *names, size_t count, Buffer *out);
