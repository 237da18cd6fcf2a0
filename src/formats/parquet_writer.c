/* The Parquet writer. It feeds each batch to a chunk for each leaf, and ends the row group when that has
 * reached the script's limits or half of the writer's memory: the other half is for the copy that it hands
 * out. */
#include "base/memory.h"
#include "column/block.h"
#include "column/collection.h"
#include "formats/parquet_write_footer.h"

#define PAGE_BYTES (256 * KIB)
#define LEAST_SHARE (4 * KIB)
#define STEP_BYTES (4 * MIB) /* the most of a batch that is taken at once, unless it is one row */

typedef struct ParquetWriter {
    Writer base;
    Arena arena;
    LeafList leaves;
    ChunkWriter *chunks;
    PageWorks works;
    size_t step_bytes;
    uint64_t rows; /* in the row group */
    Buffer index;  /* of the part */
} ParquetWriter;

static Writer *create(const WriteSpec *spec) {
    ParquetWriter *self = memory_zeroed(sizeof *self);
    self->base = (Writer){&parquet_writer_type, spec};
    self->leaves = parquet_list_leaves(spec, &self->arena);
    self->chunks = ARENA_ARRAY(&self->arena, ChunkWriter, self->leaves.count);
    for (size_t i = 0; i < self->leaves.count; i++)
        self->chunks[i] = (ChunkWriter){&self->leaves.items[i], &self->works};
    size_t share = spec->memory / MAX(self->leaves.count, 1);
    self->works.page_bytes = MAX(MIN(share / 8, PAGE_BYTES), LEAST_SHARE);
    self->works.dictionary_memory = MAX(share / 2, 4 * LEAST_SHARE);
    self->step_bytes = MIN(MIN(spec->format->parquet.row_group_bytes, spec->memory) / 4, STEP_BYTES);
    return &self->base;
}

static void destroy(Writer *writer) {
    ParquetWriter *self = (ParquetWriter *)writer;
    for (size_t i = 0; i < self->leaves.count; i++) chunk_writer_free(&self->chunks[i]);
    arena_free(&self->works.scratch);
    buffer_free(&self->works.page);
    parquet_free_compressor(&self->works.compressor);
    buffer_free(&self->index);
    arena_free(&self->arena);
    memory_free(self);
}

static size_t group_size(const ParquetWriter *self) {
    size_t size = 0;
    for (size_t i = 0; i < self->leaves.count; i++) size += chunk_writer_size(&self->chunks[i]);
    return size;
}

static Status end_group(ParquetWriter *self, Buffer *out) {
    if (self->rows == 0) return STATUS_OK;
    TRY(memory_ask(self->index.size / 2, "the list of a Parquet file's row groups"));
    buffer_reserve(out, group_size(self));
    parquet_index_group(self->rows, &self->index);
    self->rows = 0;
    for (size_t i = 0; i < self->leaves.count; i++) {
        ChunkSummary summary;
        Bound bounds[2];
        arena_reset(&self->works.scratch);
        TRY(chunk_writer_finish(&self->chunks[i], out, &summary, bounds));
        parquet_index_chunk(&summary, bounds, &self->index);
    }
    return STATUS_OK;
}

/* Whether `more` bytes would be too many for the row group. */
static bool group_is_full(const ParquetWriter *self, size_t more) {
    size_t size = group_size(self) + more, dictionaries = 0;
    for (size_t i = 0; i < self->leaves.count; i++)
        dictionaries += page_dictionary_memory(&self->chunks[i].dictionary);
    const WriteSpec *spec = self->base.spec;
    return size > spec->format->parquet.row_group_bytes || 2 * size + dictionaries > spec->memory;
}

static Status add_rows(ParquetWriter *self, const Batch *batch, size_t first, size_t count) {
    for (size_t i = 0; i < self->leaves.count; i++) {
        const Leaf *leaf = &self->leaves.items[i];
        Vector column = vector_from(&batch->columns[leaf->column_index], first);
        LeafRows rows;
        arena_reset(&self->works.scratch);
        TRY(parquet_stored_rows(leaf, &column, count, &self->works.scratch, &rows));
        TRY(chunk_writer_add(&self->chunks[i], &rows));
    }
    self->rows += count;
    return STATUS_OK;
}

static Status write_rows(Writer *writer, const Batch *batch, Buffer *out) {
    enum { COPIES = 5 }; /* of a value, on its way out */
    ParquetWriter *self = (ParquetWriter *)writer;
    const uint64_t most_rows = writer->spec->format->parquet.row_group_rows;
    for (size_t first = 0, count = batch->rows; first < batch->rows; first += count) {
        count = MIN(MIN(2 * count, batch->rows - first), most_rows - self->rows);
        size_t size; /* in memory, which is about the most that they take in a file */
        while ((size = batch_bytes(batch, first, count)) > self->step_bytes && count > 1) count /= 2;
        if (group_is_full(self, size)) TRY(end_group(self, out));
        if (size > self->step_bytes) TRY(memory_ask(COPIES * size, "a row of a Parquet file"));
        TRY(add_rows(self, batch, first, count));
        if (self->rows == most_rows) TRY(end_group(self, out));
    }
    return STATUS_OK;
}

static Status write_head(Writer *writer, Buffer *out) {
    (void)writer;
    buffer_append(out, PARQUET_MAGIC, PARQUET_MAGIC_SIZE);
    return STATUS_OK;
}

static Status end_part(Writer *writer, Buffer *out, Buffer *index) {
    ParquetWriter *self = (ParquetWriter *)writer;
    TRY(end_group(self, out));
    buffer_append(index, self->index.bytes, self->index.size);
    self->index.size = 0;
    return STATUS_OK;
}

static Status write_tail(Writer *writer, const WrittenPart *parts, size_t count, Buffer *out) {
    return parquet_put_footer(writer->spec, ((ParquetWriter *)writer)->leaves, parts, count, out);
}

const WriterType parquet_writer_type = {create, destroy, write_rows, write_head, end_part, write_tail};
