/* Normalised keys: a row's sort keys as one string of bytes, such that comparing bytes compares rows. No key
 * is a prefix of another. Sorting, splitting into ranges and top-n then need to know no types. */
#pragma once

#include "operators/operator.h"

typedef struct SortOrder {
    const SortKey *keys;
    size_t count;
    const Type *types; /* by column */
} SortOrder;

static inline SortOrder step_sort_order(const Operator *op) {
    return (SortOrder){STEP_ITEMS(op, SortKey, sort_keys), op->step->sort_keys.count,
                       STEP_ITEMS(op, Type, held_columns)};
}

/* A key for each row of a batch of any length. They live in `arena`. */
MUST_USE Status sort_keys_encode(const SortOrder *order, const Batch *batch, Arena *arena, Str **keys);

/* The eight bytes from `depth` on, as a number that orders as they do. Past the key's end they are zero. */
static inline uint64_t sort_key_word(const Str *key, size_t depth) {
    if (depth == 0 && str_is_short(key)) return __builtin_bswap64(key->words[0]);
    size_t length = str_length(key), skipped = MIN(depth, length);
    uint64_t word;
    if (str_is_short(key))
        word = (uint64_t)(((__uint128_t)key->words[1] << 64 | key->words[0]) >> 8 * skipped);
    else
        word = load_u64(key->view.bytes + skipped);
    return __builtin_bswap64(word & str_short_masks[MIN(length - skipped, 8)][0]);
}

/* The rows in the order of their keys, in `arena`. */
MUST_USE Status sort_keys_order(const Str *keys, size_t count, Exchange *exchange, Arena *arena,
                                uint32_t **order);
