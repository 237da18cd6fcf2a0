/* A block is a batch as compact bytes with no pointers: the form in which rows are stored and sent.
 *
 * Words are kept as their distance from the block's first, in the fewest bytes that hold them all. Strings
 * are their lengths, kept the same way, and then their text. A block does not record its types. It needs no
 * alignment, but must be followed by MEMORY_SLACK readable bytes. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/vector.h"

typedef struct BlockHeader {
    uint64_t size; /* of the whole block */
    uint32_t rows;
} BlockHeader;

static inline BlockHeader block_header(const char *block) {
    BlockHeader header;
    memcpy(&header, block, sizeof header);
    return header;
}

/* What `count` rows from `first` on take as vectors: their long text, and all of them. */
size_t batch_text_bytes(const Batch *batch, size_t first, size_t count);
size_t batch_bytes(const Batch *batch, size_t first, size_t count);

/* Appends `count` rows from `first` on, at least 1 and at most BATCH_ROWS. */
MUST_USE Status block_encode(const Batch *batch, size_t first, size_t count, Buffer *out);

/* Columns of TYPE_NONE are passed over. Long strings point into the block. */
Batch block_decode(const char *block, const Type *types, size_t column_count, Arena *arena);
