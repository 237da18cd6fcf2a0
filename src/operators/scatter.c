#include "operators/scatter.h"

#include "base/memory.h"
#include "column/hash.h"
#include "operators/counting_sort.h"

enum { ROWS_PER_BLOCK = 256, FEWEST_ROWS = 4 * BATCH_ROWS };

uint64_t *hash_keys(const Batch *keys, Arena *arena) {
    const size_t rows = keys->rows;
    uint64_t *restrict hashes = ARENA_ARRAY(arena, uint64_t, rows);
    hash_rows(keys, hashes);
    for (size_t c = 0; c < keys->column_count; c++) {
        const uint8_t *nulls = keys->columns[c].nulls;
        for (size_t i = 0; nulls && i < rows; i++) hashes[i] ^= (uint64_t)nulls[i] << c % 32;
    }
    return hashes;
}

void scatter_init(Scatter *scatter, const Type *types, size_t column_count, size_t partition_count,
                  size_t most_bytes) {
    *scatter = (Scatter){.partition_count = partition_count, .most_bytes = most_bytes};
    rows_init(&scatter->collected, types, column_count, "a shuffle");
}

void scatter_free(Scatter *scatter) {
    rows_free(&scatter->collected);
    buffer_free(&scatter->partitions);
    arena_free(&scatter->ordered);
}

Status scatter_add(Scatter *scatter, const Batch *batch, Selection selection, const uint32_t *partitions) {
    buffer_append(&scatter->partitions, partitions, selection.count * sizeof *partitions);
    return rows_append(&scatter->collected, batch, selection);
}

bool scatter_is_full(const Scatter *scatter) {
    return scatter->collected.all.rows >= MAX(ROWS_PER_BLOCK * scatter->partition_count, FEWEST_ROWS) ||
           rows_bytes(&scatter->collected) + scatter->partitions.size >= scatter->most_bytes;
}

Batch scatter_order(Scatter *scatter, const uint32_t **starts) {
    const uint32_t *partitions = (const uint32_t *)scatter->partitions.bytes;
    const size_t rows = scatter->collected.all.rows;
    uint32_t *places = ARENA_NEW(&scatter->ordered, uint32_t, scatter->partition_count + 2);
    uint32_t *order = ARENA_ARRAY(&scatter->ordered, uint32_t, rows);
    counting_sort(partitions, rows, scatter->partition_count, places, order);
    *starts = places;
    return batch_gather(&scatter->collected.all, (Selection){order, rows}, &scatter->ordered);
}

void scatter_clear(Scatter *scatter) {
    rows_clear(&scatter->collected);
    scatter->partitions.size = 0;
    arena_reset(&scatter->ordered);
}
