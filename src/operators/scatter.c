#include "operators/scatter.h"

#include "base/memory.h"
#include "column/hash.h"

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

/* A counting sort. */
Batch scatter_order(Scatter *scatter, const uint32_t **starts) {
    const uint32_t *partitions = (const uint32_t *)scatter->partitions.bytes;
    const size_t rows = scatter->collected.all.rows;
    uint32_t *places = ARENA_NEW(&scatter->ordered, uint32_t, scatter->partition_count + 2);
    uint32_t *order = ARENA_ARRAY(&scatter->ordered, uint32_t, rows);
    for (size_t i = 0; i < rows; i++) places[partitions[i] + 2]++;
    for (size_t p = 2; p < scatter->partition_count + 2; p++) places[p] += places[p - 1];
    for (size_t i = 0; i < rows; i++) order[places[partitions[i] + 1]++] = i;
    *starts = places;
    return batch_gather(&scatter->collected.all, (Selection){order, rows}, &scatter->ordered);
}

void scatter_clear(Scatter *scatter) {
    rows_clear(&scatter->collected);
    scatter->partitions.size = 0;
    arena_reset(&scatter->ordered);
}

void split_start(Split *split, const Type *types, size_t column_count, size_t most_bytes) {
    scatter_init(&split->scatter, types, column_count, SPLIT_WAYS, most_bytes);
    split->store = store_new(SPLIT_WAYS);
}

static Status store_collected(Split *split) {
    const uint32_t *starts;
    Batch rows = scatter_order(&split->scatter, &starts);
    for (size_t p = 0; p < SPLIT_WAYS; p++)
        TRY(store_add_rows(split->store, p, &rows, starts[p], starts[p + 1] - starts[p]));
    scatter_clear(&split->scatter);
    return STATUS_OK;
}

/* The rows of a piece share the hash's highest bits, and a table needs its lowest to differ. Multiplying
 * spreads all of them upwards. */
static uint32_t part_of(uint64_t hash, unsigned level) {
    return hash_partition(hash * 0x9E3779B97F4A7C15 << 4 * level, SPLIT_WAYS);
}

Status split_add(Split *split, const Batch *batch) {
    for (size_t first = 0, count; first < batch->rows; first += count) {
        arena_reset(&split->scratch);
        count = store_rows_per_block(batch, first, batch->rows - first);
        Batch rows = batch_slice(batch, first, count, &split->scratch);
        Batch keys = batch_pick(&rows, split->keys, split->key_count, &split->scratch);
        const uint64_t *hashes = hash_keys(&keys, &split->scratch);
        uint32_t *parts = ARENA_ARRAY(&split->scratch, uint32_t, count);
        for (size_t i = 0; i < count; i++) parts[i] = part_of(hashes[i], split->level);
        TRY(scatter_add(&split->scatter, &rows, batch_all_rows(&rows), parts));
        if (scatter_is_full(&split->scatter)) TRY(store_collected(split));
    }
    return STATUS_OK;
}

Status split_finish(Split *split) {
    TRY(store_collected(split));
    scatter_free(&split->scatter);
    arena_free(&split->scratch);
    return STATUS_OK;
}

void split_free(Split *split) {
    scatter_free(&split->scatter);
    arena_free(&split->scratch);
    store_free(split->store);
    *split = (Split){0};
}
