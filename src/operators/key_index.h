/* Numbers the distinct keys that it is given, from 0: the hash table of aggregates and joins.
 *
 * A slot holds 32 bits of a key's hash and its number; the keys are kept apart, as columns. A batch is first
 * matched by hash alone, and then checked against the keys a column at a time. The rare row that fails the
 * check is looked up again with whole keys. Each loop is short and its loads independent, so cache misses
 * overlap.
 *
 * Two kinds of batch take a shorter way. Where keys come in runs, only the first row of each is looked up.
 * While the keys are few and no new ones come, a cheap hash that keeps them all apart gives the numbers,
 * which the same check confirms. */
#pragma once

#include "column/rows.h"

#define NO_KEY UINT32_MAX

typedef struct KeyIndex {
    Rows keys; /* row i is key number i */
    uint64_t *slots;
    size_t slot_count;    /* a power of two, at least twice the keys */
    uint8_t *guesses;     /* numbers, by the cheap hash; or NULL */
    uint64_t factor;      /* of that hash, or 0 if none was found */
    size_t guessed_count; /* of the keys, when a factor was last looked for */
} KeyIndex;

void key_index_init(KeyIndex *index, const Type *types, size_t key_count, const char *purpose);
void key_index_free(KeyIndex *index);
/* Keeps the memory. */
void key_index_clear(KeyIndex *index);

static inline size_t key_index_count(const KeyIndex *index) { return index->keys.all.rows; }

/* Makes room for `count` keys in all, so that the table need not grow step by step. */
MUST_USE Status key_index_reserve(KeyIndex *index, size_t count);
/* Gives each row its key's number, adding the keys that are new. */
MUST_USE Status key_index_add(KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *numbers);
/* The same, but a key that is not there gets NO_KEY. */
void key_index_find(const KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *numbers);
