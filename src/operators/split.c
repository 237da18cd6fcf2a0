#include "operators/split.h"

#include "column/hash.h"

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
