#include "shuffle/ranges.h"

#include "column/rows.h"
#include "operators/sort_keys.h"

static void index_bounds(Ranges *ranges, Arena *arena) {
    const Str *first = &ranges->bounds[0], *last = &ranges->bounds[ranges->bound_count - 1];
    size_t shorter = MIN(str_length(first), str_length(last));
    while (ranges->common < shorter && str_bytes(first)[ranges->common] == str_bytes(last)[ranges->common])
        ranges->common++;
    for (ranges->word_count = 1; ranges->word_count <= ranges->bound_count;) ranges->word_count *= 2;
    ranges->words = ARENA_ARRAY(arena, uint64_t, ranges->word_count);
    for (size_t i = 0; i < ranges->word_count; i++)
        ranges->words[i] =
            i < ranges->bound_count ? sort_key_word(&ranges->bounds[i], ranges->common) : UINT64_MAX;
}

static Status pick_bounds(Ranges *ranges, Operator *op, Rows *sample) {
    Arena *arena = &op->run->arena;
    SortOrder sort_order = step_sort_order(op);
    const Type *key_types =
        sort_key_columns(sort_order.keys, sort_order.count, op->columns, op->column_count, arena);
    rows_init(sample, key_types, op->column_count, "ORDER BY");
    StoreCursor cursor = {op->run->stores[op->step->sample_store], 0, key_types,
                          .column_count = op->column_count};
    TRY(rows_append_stored(sample, &cursor, &op->scratch));
    size_t count = sample->all.rows, range_count = op->step->partition_count;
    if (count == 0) return STATUS_OK;
    Str *keys, *bounds = ARENA_ARRAY(arena, Str, range_count);
    uint32_t *order;
    TRY(sort_keys_encode(&sort_order, &sample->all, &op->scratch, &keys));
    TRY(sort_keys_order(keys, count, op->run->exchange, &op->scratch, &order));
    for (size_t i = 1; i < range_count; i++)
        bounds[i - 1] = str_keep(keys[order[i * count / range_count]], arena);
    *ranges = (Ranges){bounds, .bound_count = range_count - 1};
    index_bounds(ranges, arena);
    ranges->repeats = ARENA_NEW(arena, uint32_t, range_count);
    for (size_t i = ranges->bound_count - 1; op->step->splits_ties && i-- > 0;)
        if (str_equal(&bounds[i], &bounds[i + 1])) ranges->repeats[i] = ranges->repeats[i + 1] + 1;
    return STATUS_OK;
}

Status ranges_init(Ranges *ranges, Operator *op) {
    *ranges = (Ranges){0};
    if (op->step->partition_count == 1) return STATUS_OK;
    Rows sample;
    Status status = pick_bounds(ranges, op, &sample);
    rows_free(&sample);
    arena_free(&op->scratch);
    return status;
}

static uint32_t range_by_whole_key(const Ranges *ranges, const Str *key, size_t low) {
    for (size_t high = ranges->bound_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (str_compare(&ranges->bounds[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_common_start(const Ranges *ranges, const Str *key) {
    if (ranges->common == 0) return true;
    if (ranges->common <= 8)
        return (sort_key_word(key, 0) ^ sort_key_word(ranges->bounds, 0)) >> (64 - 8 * ranges->common) == 0;
    return str_length(key) >= ranges->common &&
           memcmp(str_bytes(key), str_bytes(ranges->bounds), ranges->common) == 0;
}

Status ranges_assign(const Ranges *ranges, Operator *op, const Batch *batch, uint32_t *restrict partitions) {
    const size_t rows = batch->rows;
    memset(partitions, 0, rows * sizeof *partitions);
    if (ranges->bound_count == 0) return STATUS_OK;
    Str *keys;
    SortOrder order = step_sort_order(op);
    TRY(sort_keys_encode(&order, batch, &op->scratch, &keys));
    uint64_t *words = ARENA_ARRAY(&op->scratch, uint64_t, rows);
    for (size_t i = 0; i < rows; i++) words[i] = sort_key_word(&keys[i], ranges->common);
    /* A binary search of all rows at once: it has no branch, and no load waits for another. */
    for (uint32_t step = ranges->word_count / 2; step > 0; step /= 2) {
        const uint64_t *bounds = ranges->words + step - 1;
        for (size_t i = 0; i < rows; i++)
            partitions[i] += step & -(uint32_t)(bounds[partitions[i]] < words[i]);
    }
    for (size_t i = 0; i < rows; i++) {
        if (!has_common_start(ranges, &keys[i]))
            partitions[i] = range_by_whole_key(ranges, &keys[i], 0);
        else if (ranges->words[partitions[i]] == words[i])
            partitions[i] = range_by_whole_key(ranges, &keys[i], partitions[i]);
        uint32_t repeats = ranges->repeats[partitions[i]];
        if (UNLIKELY(repeats) && str_equal(&keys[i], &ranges->bounds[partitions[i]]))
            partitions[i] += (op->rows + i) % (repeats + 1);
    }
    return STATUS_OK;
}
