#include "operators/key_sieve.h"

#include "base/memory.h"
#include "column/hash.h"
#include "operators/scatter.h"
#include "plan/stage.h"

enum { KEYS_PER_WORD = sizeof(uint64_t) / SIEVE_BYTES_PER_KEY };

void key_sieve_start(KeySieve *sieve, uint64_t key_count) {
    size_t word_count = MIN(key_count / KEYS_PER_WORD + 1, UINT32_MAX);
    *sieve = (KeySieve){memory_zeroed(word_count * sizeof *sieve->words), word_count};
}

void key_sieve_free(KeySieve *sieve) {
    memory_free(sieve->words);
    *sieve = (KeySieve){0};
}

/* The top bits of a hash are left alone: the keys of one partition share them. */
static inline size_t word_of(uint64_t hash, size_t word_count) { return (uint32_t)hash * word_count >> 32; }

static inline uint64_t bits_of(uint64_t hash) {
    const uint64_t one = 1;
    return one << (hash >> 32 & 63) | one << (hash >> 38 & 63) | one << (hash >> 44 & 63);
}

void key_sieve_add(KeySieve *sieve, const Batch *keys, Arena *scratch) {
    const uint64_t *hashes = hash_keys(keys, scratch);
    for (size_t i = 0; i < keys->rows; i++)
        sieve->words[word_of(hashes[i], sieve->word_count)] |= bits_of(hashes[i]);
}

Selection key_sieve_pass(const KeySieve *sieve, const Batch *keys, Arena *scratch) {
    const uint64_t *hashes = hash_keys(keys, scratch), *words = sieve->words;
    uint32_t *restrict rows = ARENA_ARRAY(scratch, uint32_t, keys->rows);
    size_t count = 0;
    for (size_t i = 0, all = keys->rows, word_count = sieve->word_count; i < all; i++) {
        rows[count] = i;
        count += !(bits_of(hashes[i]) & ~words[word_of(hashes[i], word_count)]);
    }
    return (Selection){rows, count};
}
