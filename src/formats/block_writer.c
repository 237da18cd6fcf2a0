/* Batches -> blocks. */
#include "base/memory.h"
#include "column/block.h"
#include "formats/writer.h"

#define BLOCK_BYTES (1 * MIB) /* the most, unless it is one row */

static Writer *create(const WriteSpec *spec) {
    Writer *writer = memory_alloc(sizeof *writer);
    *writer = (Writer){&block_writer_type, spec};
    return writer;
}

static void destroy(Writer *writer) { memory_free(writer); }

static Status write_rows(Writer *writer, const Batch *batch, Buffer *out) {
    (void)writer;
    for (size_t first = 0, count = batch->rows; first < batch->rows; first += count) {
        count = MIN(2 * count, batch->rows - first);
        while (count > 1 && batch_bytes(batch, first, count) > BLOCK_BYTES) count /= 2;
        TRY(block_encode(batch, first, count, out));
    }
    return STATUS_OK;
}

const WriterType block_writer_type = {create, destroy, write_rows};
