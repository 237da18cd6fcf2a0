#include "column/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t fold(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#define FIRST_FACTOR ((uint64_t)0x9E3779B97F4A7C15)
#define SECOND_FACTOR ((uint64_t)0xD6E8FEB86659FD93)

/* One multiplication leaves patterns in keys that step evenly, as ids and dates do; two do not. */
static inline uint64_t mix_word(uint64_t hash, uint64_t word) {
    return fold(fold(hash ^ word, FIRST_FACTOR), SECOND_FACTOR);
}

static __attribute__((noinline)) uint64_t mix_long_string(uint64_t hash, const Str *s) {
    return fold(hash ^ XXH3_64bits(s->view.bytes, str_length(s)), SECOND_FACTOR);
}

static inline uint64_t mix_string(uint64_t hash, const Str *s) {
    if (!str_is_short(s)) return mix_long_string(hash, s);
    return fold(fold(hash ^ s->words[0], FIRST_FACTOR) ^ s->words[1], SECOND_FACTOR);
}

ALWAYS_INLINE void mix_column(const Vector *key, size_t rows, bool is_first, uint64_t *restrict hashes) {
    const Vector column = *key;
    if (type_storage(column.type) == STORAGE_STRING) {
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            hashes[i] = mix_string(is_first ? SECOND_FACTOR : hashes[i], &column.str[i]);
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            hashes[i] = mix_word(is_first ? SECOND_FACTOR : hashes[i], column.u64[i]);
    }
}

void hash_rows(const Batch *keys, uint64_t *restrict hashes) {
    for (size_t i = 0; keys->column_count == 0 && i < keys->rows; i++) hashes[i] = SECOND_FACTOR;
    if (keys->column_count > 0) mix_column(keys->columns, keys->rows, true, hashes);
    for (size_t c = 1; c < keys->column_count; c++) mix_column(&keys->columns[c], keys->rows, false, hashes);
}
