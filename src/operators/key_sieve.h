/* Tells, without a branch and from two bytes for each key, that most other keys are not in a set: a Bloom
 * filter in which all the bits of a key lie in one word. About one stranger in a hundred gets through. */
#pragma once

#include "column/vector.h"

typedef struct KeySieve {
    uint64_t *words; /* NULL until it is started */
    size_t word_count;
} KeySieve;

/* Makes it empty, with room for so many keys. The caller has asked for that memory. */
void key_sieve_start(KeySieve *sieve, uint64_t key_count);
void key_sieve_free(KeySieve *sieve);

void key_sieve_add(KeySieve *sieve, const Batch *keys, Arena *scratch);
/* The rows whose keys may have been added. */
Selection key_sieve_pass(const KeySieve *sieve, const Batch *keys, Arena *scratch);
