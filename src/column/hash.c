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

static inline uint64_t mix_string(uint64_t hash, const Str *s) {
    if (!str_is_short(s)) return fold(hash ^ XXH3_64bits(s->view.bytes, str_length(s)), SECOND_FACTOR);
    return fold(fold(hash ^ s->words[0], FIRST_FACTOR) ^ s->words[1], SECOND_FACTOR);
}

void hash_rows(const Batch *keys, uint64_t *restrict hashes) {
    const size_t rows = keys->rows;
    for (size_t i = 0; i < rows; i++) hashes[i] = SECOND_FACTOR;
    for (const Vector *key = keys->columns; key < keys->columns + keys->column_count; key++) {
        if (type_storage(key->type) == STORAGE_STRING)
            for (size_t i = 0; i < rows; i++) hashes[i] = mix_string(hashes[i], &key->str[i]);
        else
            for (size_t i = 0; i < rows; i++) hashes[i] = mix_word(hashes[i], key->u64[i]);
    }
}
