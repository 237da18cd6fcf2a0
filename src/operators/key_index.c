#include "operators/key_index.h"

#include "base/memory.h"
#include "column/hash.h"

enum { FEWEST_SLOTS = 64, PREFETCH_DISTANCE = 16 };

/* An empty slot is 0, which makes its number NO_KEY. */
static inline uint64_t make_slot(uint32_t hash, size_t number) { return (uint64_t)hash << 32 | (number + 1); }
static inline uint32_t slot_hash(uint64_t slot) { return slot >> 32; }
static inline uint32_t slot_number(uint64_t slot) { return (uint32_t)slot - 1; }

/* The first slot from `at` on that is empty or has this hash. */
static inline size_t probe(const uint64_t *slots, size_t mask, uint32_t hash, size_t at) {
    for (at &= mask; slot_hash(slots[at]) != hash && slots[at]; at = (at + 1) & mask) continue;
    return at;
}

void key_index_init(KeyIndex *index, const Type *types, size_t key_count, const char *purpose) {
    *index = (KeyIndex){.slots = memory_zeroed(FEWEST_SLOTS * sizeof(uint64_t)), .slot_count = FEWEST_SLOTS};
    rows_init(&index->keys, types, key_count, purpose);
}

void key_index_free(KeyIndex *index) {
    rows_free(&index->keys);
    memory_free(index->slots);
    *index = (KeyIndex){0};
}

void key_index_clear(KeyIndex *index) {
    if (key_index_count(index) > 0) memset(index->slots, 0, index->slot_count * sizeof *index->slots);
    rows_clear(&index->keys);
}

Status key_index_reserve(KeyIndex *index, size_t count) {
    size_t slot_count = index->slot_count;
    while (slot_count < 2 * count) slot_count *= 2;
    if (LIKELY(slot_count == index->slot_count)) return STATUS_OK;
    TRY(memory_ask(slot_count * sizeof *index->slots, index->keys.purpose));
    uint64_t *slots = memory_zeroed(slot_count * sizeof *slots);
    for (const uint64_t *old = index->slots; old < index->slots + index->slot_count; old++) {
        if (!*old) continue;
        size_t at = slot_hash(*old) & (slot_count - 1);
        while (slots[at]) at = (at + 1) & (slot_count - 1);
        slots[at] = *old;
    }
    memory_free(index->slots);
    index->slots = slots;
    index->slot_count = slot_count;
    return STATUS_OK;
}

static bool is_same_key(const KeyIndex *index, uint32_t number, const Batch *keys, size_t row) {
    for (size_t c = 0; c < keys->column_count; c++) {
        const Vector *held = &index->keys.all.columns[c], *given = &keys->columns[c];
        if (vector_is_null(held, number) != vector_is_null(given, row)) return false;
        bool is_string = type_storage(held->type) == STORAGE_STRING;
        if (is_string ? !str_equal(&held->str[number], &given->str[row])
                      : held->u64[number] != given->u64[row])
            return false;
    }
    return true;
}

/* The slot that holds the row's key, or the empty one where it belongs. */
static size_t probe_whole_key(const KeyIndex *index, uint32_t hash, const Batch *keys, size_t row) {
    for (size_t at = hash;; at++) {
        at = probe(index->slots, index->slot_count - 1, hash, at);
        if (!index->slots[at] || is_same_key(index, slot_number(index->slots[at]), keys, row)) return at;
    }
}

/* A row with NO_KEY is compared with key 0, and the outcome ignored: that is cheaper than a branch. */
static inline uint32_t or_first(uint32_t number) { return number + (number == NO_KEY); }

static void mark_different_strings(const Str *held, const Str *given, const uint32_t *numbers, size_t rows,
                                   uint8_t *restrict differs) {
    uint32_t long_rows[BATCH_ROWS];
    size_t long_count = 0;
    for (size_t i = 0; i < rows; i++) {
        const Str *key = &held[or_first(numbers[i])];
        bool is_short = str_is_short(&given[i]), same_length = key->words[1] == given[i].words[1];
        differs[i] |= (!same_length) | (is_short & (key->words[0] != given[i].words[0]));
        long_rows[long_count] = i;
        long_count += (!is_short) & same_length;
    }
    for (size_t i = 0; i < long_count; i++) {
        if (i + PREFETCH_DISTANCE < long_count)
            __builtin_prefetch(held[or_first(numbers[long_rows[i + PREFETCH_DISTANCE]])].view.bytes);
        size_t row = long_rows[i];
        differs[row] |= !str_equal(&held[or_first(numbers[row])], &given[row]);
    }
}

static void mark_different(const Vector *held, const Vector *given, const uint32_t *numbers, size_t rows,
                           uint8_t *restrict differs) {
    if (type_storage(held->type) == STORAGE_STRING)
        mark_different_strings(held->str, given->str, numbers, rows, differs);
    else
        for (size_t i = 0; i < rows; i++) differs[i] |= held->u64[or_first(numbers[i])] != given->u64[i];
    if (held->nulls || given->nulls)
        for (size_t i = 0; i < rows; i++)
            differs[i] |= vector_is_null(held, or_first(numbers[i])) != vector_is_null(given, i);
}

/* The rows whose hash matched that of another key. */
static Selection find_false_matches(const KeyIndex *index, const Batch *keys, const uint32_t *numbers,
                                    Arena *scratch) {
    uint8_t *differs = arena_zeroed(scratch, keys->rows);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, keys->rows);
    size_t count = 0;
    for (size_t c = 0; c < keys->column_count && key_index_count(index) > 0; c++)
        mark_different(&index->keys.all.columns[c], &keys->columns[c], numbers, keys->rows, differs);
    const uint8_t *first = memchr(differs, 1, keys->rows);
    for (size_t i = first ? (size_t)(first - differs) : keys->rows; i < keys->rows; i++) {
        rows[count] = i;
        count += differs[i] & (numbers[i] != NO_KEY);
    }
    return (Selection){rows, count};
}

static const uint64_t *hash_for_probing(const Batch *keys, Arena *scratch) {
    uint64_t *hashes = ARENA_ARRAY(scratch, uint64_t, keys->rows + PREFETCH_DISTANCE);
    memset(hashes + keys->rows, 0, PREFETCH_DISTANCE * sizeof *hashes);
    hash_rows(keys, hashes);
    return hashes;
}

Status key_index_add(KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *restrict numbers) {
    const size_t rows = keys->rows, old_count = key_index_count(index);
    TRY(key_index_reserve(index, old_count + rows));
    const uint64_t *hashes = hash_for_probing(keys, scratch);
    uint64_t *slots = index->slots;
    uint32_t *new_rows = ARENA_ARRAY(scratch, uint32_t, rows);
    size_t new_count = 0, mask = index->slot_count - 1;
    for (size_t i = 0; i < rows; i++) {
        __builtin_prefetch(&slots[hashes[i + PREFETCH_DISTANCE] & mask]);
        size_t at = probe(slots, mask, hashes[i], hashes[i]);
        if (!slots[at]) {
            slots[at] = make_slot(hashes[i], old_count + new_count);
            new_rows[new_count++] = i;
        }
        numbers[i] = slot_number(slots[at]);
    }
    TRY(rows_append(&index->keys, keys, (Selection){new_rows, new_count}));

    Selection unsure = find_false_matches(index, keys, numbers, scratch);
    for (const uint32_t *row = unsure.rows; row < unsure.rows + unsure.count; row++) {
        size_t at = probe_whole_key(index, hashes[*row], keys, *row);
        if (!slots[at]) {
            slots[at] = make_slot(hashes[*row], key_index_count(index));
            TRY(rows_append(&index->keys, keys, (Selection){row, 1}));
        }
        numbers[*row] = slot_number(slots[at]);
    }
    return STATUS_OK;
}

void key_index_find(const KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *restrict numbers) {
    const uint64_t *hashes = hash_for_probing(keys, scratch), *slots = index->slots;
    const size_t rows = keys->rows, mask = index->slot_count - 1;
    for (size_t i = 0; i < rows; i++) {
        __builtin_prefetch(&slots[hashes[i + PREFETCH_DISTANCE] & mask]);
        numbers[i] = slot_number(slots[probe(slots, mask, hashes[i], hashes[i])]);
    }
    Selection unsure = find_false_matches(index, keys, numbers, scratch);
    for (const uint32_t *row = unsure.rows; row < unsure.rows + unsure.count; row++)
        numbers[*row] = slot_number(slots[probe_whole_key(index, hashes[*row], keys, *row)]);
}
