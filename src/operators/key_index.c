#include "operators/key_index.h"

#include "base/memory.h"
#include "column/hash.h"

enum { FEWEST_SLOTS = 64, PREFETCH_DISTANCE = 16, SAMPLED_PAIRS = 8 };
enum { MOST_GUESSED_KEYS = 200, GUESS_BITS = 13, FACTORS_TRIED = 32 };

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
    memory_free(index->guesses);
    *index = (KeyIndex){0};
}

void key_index_clear(KeyIndex *index) {
    if (key_index_count(index) > 0) memset(index->slots, 0, index->slot_count * sizeof *index->slots);
    rows_clear(&index->keys);
    index->factor = index->guessed_count = 0;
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

/* The usual case, in which no row need be marked. A key is `width` words. */
ALWAYS_INLINE bool has_same_words(const uint64_t *held, const uint64_t *given, size_t width,
                                  const uint32_t *numbers, size_t rows, bool may_lack) {
    uint64_t difference = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) {
        const uint64_t *key = held + width * (may_lack ? or_first(numbers[i]) : numbers[i]);
        uint64_t counts = may_lack ? -(uint64_t)(numbers[i] != NO_KEY) : UINT64_MAX;
        for (size_t w = 0; w < width; w++) difference |= (key[w] ^ given[width * i + w]) & counts;
    }
    return difference == 0;
}

ALWAYS_INLINE bool is_surely_same(const Vector *held, const Vector *given, const uint32_t *numbers,
                                  size_t rows, bool may_lack) {
    if (held->nulls || given->nulls) return false;
    if (type_storage(held->type) != STORAGE_STRING)
        return has_same_words(held->u64, given->u64, 1, numbers, rows, may_lack);
    return strs_are_short(given->str, rows) &&
           has_same_words(held->u64, given->u64, 2, numbers, rows, may_lack);
}

/* The rows whose hash matched that of another key. `may_lack` says that some may have NO_KEY. */
ALWAYS_INLINE Selection find_false_matches(const KeyIndex *index, const Batch *keys, const uint32_t *numbers,
                                           bool may_lack, Arena *scratch) {
    uint8_t *differs = NULL;
    for (size_t c = 0; c < keys->column_count && key_index_count(index) > 0; c++) {
        const Vector *held = &index->keys.all.columns[c], *given = &keys->columns[c];
        if (is_surely_same(held, given, numbers, keys->rows, may_lack)) continue;
        if (!differs) differs = arena_zeroed(scratch, keys->rows);
        mark_different(held, given, numbers, keys->rows, differs);
    }
    if (!differs) return (Selection){numbers, 0};
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, keys->rows);
    size_t count = 0;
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

static Status add_each(KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *restrict numbers) {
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

    Selection unsure = find_false_matches(index, keys, numbers, false, scratch);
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

/* Marks the rows, but for the first, whose bits are not those of the row before. */
static void mark_changes(const Vector *column, size_t first, size_t end, uint32_t *restrict changes) {
    const uint64_t *words = column->u64;
    if (type_storage(column->type) == STORAGE_STRING)
        for (size_t i = first + 1; i < end; i++)
            changes[i] |= ((words[2 * i] ^ words[2 * i - 2]) | (words[2 * i + 1] ^ words[2 * i - 1])) != 0;
    else
        for (size_t i = first + 1; i < end; i++) {
            uint64_t change = words[i] ^ words[i - 1];
            changes[i] |= (uint32_t)change | (uint32_t)(change >> 32);
        }
    const uint8_t *nulls = column->nulls;
    for (size_t i = first + 1; nulls && i < end; i++) changes[i] |= nulls[i] ^ nulls[i - 1];
}

/* Whether most rows seem to have the key of the row before, as sorted ones do. */
static bool has_runs(const Batch *keys, uint32_t *changes) {
    size_t step = keys->rows / SAMPLED_PAIRS, changed = 0;
    for (size_t first = 0; step >= 2 && first < SAMPLED_PAIRS * step && changed < 2; first += step) {
        changes[first + 1] = 0;
        for (size_t c = 0; c < keys->column_count; c++)
            mark_changes(&keys->columns[c], first, first + 2, changes);
        changed += changes[first + 1] != 0;
    }
    return step >= 2 && changed < 2;
}

/* Looks only the first row of each run up. */
static Status add_runs(KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *restrict numbers) {
    const size_t rows = keys->rows;
    uint32_t *starts = ARENA_ARRAY(scratch, uint32_t, rows + 1);
    memset(numbers, 0, rows * sizeof *numbers);
    for (size_t c = 0; c < keys->column_count; c++) mark_changes(&keys->columns[c], 0, rows, numbers);
    size_t count = 1;
    starts[0] = 0;
    for (size_t i = 1; i < rows; i++)
        if (UNLIKELY(numbers[i])) starts[count++] = i;
    starts[count] = rows;
    Batch firsts = batch_gather(keys, (Selection){starts, count}, scratch);
    uint32_t *found = ARENA_ARRAY(scratch, uint32_t, count);
    TRY(add_each(index, &firsts, scratch, found));
    for (size_t run = 0; run < count; run++)
        for (size_t i = starts[run], end = starts[run + 1], number = found[run]; i < end; i++)
            numbers[i] = number;
    return STATUS_OK;
}

/* The length, which is at the top, is turned to where a multiplication spreads it. */
static inline uint64_t sum_of_words(const Str *s) {
    return s->words[0] + (s->words[1] << 7 | s->words[1] >> 57);
}

ALWAYS_INLINE void mix_cheaply(Vector column, size_t rows, bool is_first, uint64_t factor,
                               uint64_t *restrict hashes) {
    if (type_storage(column.type) == STORAGE_STRING)
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            hashes[i] = ((is_first ? 0 : hashes[i] >> 32) + sum_of_words(&column.str[i])) * factor;
    else
#pragma GCC unroll 4
        for (size_t i = 0; i < rows; i++)
            hashes[i] = ((is_first ? 0 : hashes[i] >> 32) + column.u64[i]) * factor;
}

/* Only their highest GUESS_BITS count. */
static const uint64_t *hash_cheaply(const Batch *keys, uint64_t factor, Arena *scratch) {
    uint64_t *hashes = ARENA_ARRAY(scratch, uint64_t, keys->rows);
    mix_cheaply(keys->columns[0], keys->rows, true, factor, hashes);
    for (size_t c = 1; c < keys->column_count; c++)
        mix_cheaply(keys->columns[c], keys->rows, false, factor, hashes);
    return hashes;
}

static bool fill_guesses(KeyIndex *index, uint64_t factor, Arena *scratch) {
    const uint64_t *hashes = hash_cheaply(&index->keys.all, factor, scratch);
    const size_t count = key_index_count(index);
    for (size_t key = 0; key < count; key++) index->guesses[hashes[key] >> (64 - GUESS_BITS)] = key;
    for (size_t key = 0; key < count; key++)
        if (index->guesses[hashes[key] >> (64 - GUESS_BITS)] != key) return false;
    return true;
}

static bool has_nulls(const Batch *keys) {
    for (size_t c = 0; c < keys->column_count; c++)
        if (keys->columns[c].nulls) return true;
    return false;
}

static void prepare_guesses(KeyIndex *index, Arena *scratch) {
    const Batch *keys = &index->keys.all;
    if (index->guessed_count == keys->rows) return;
    index->guessed_count = keys->rows;
    index->factor = 0;
    if (keys->rows > MOST_GUESSED_KEYS || keys->column_count == 0 || has_nulls(keys) ||
        arena_used(&index->keys.text) > 0)
        return;
    index->guesses = memset(memory_resize(index->guesses, 1 << GUESS_BITS), 0, 1 << GUESS_BITS);
    uint64_t factor = 1;
    for (size_t tried = 0; tried < FACTORS_TRIED && !index->factor; tried++) {
        factor *= 0x9E3779B97F4A7C15;
        if (fill_guesses(index, factor, scratch)) index->factor = factor;
    }
}

/* Returns whether all the numbers are right. */
static bool guess_numbers(const KeyIndex *index, const Batch *keys, Arena *scratch,
                          uint32_t *restrict numbers) {
    if (!index->factor || index->guessed_count != key_index_count(index) || has_nulls(keys)) return false;
    const uint64_t *hashes = hash_cheaply(keys, index->factor, scratch);
    const uint8_t *guesses = index->guesses;
    const size_t rows = keys->rows;
#pragma GCC unroll 4
    for (size_t i = 0; i < rows; i++) numbers[i] = guesses[hashes[i] >> (64 - GUESS_BITS)];
    for (size_t c = 0; c < keys->column_count; c++)
        if (!is_surely_same(&index->keys.all.columns[c], &keys->columns[c], numbers, keys->rows, false))
            return false;
    return true;
}

Status key_index_add(KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *numbers) {
    if (has_runs(keys, numbers)) return add_runs(index, keys, scratch, numbers);
    if (guess_numbers(index, keys, scratch, numbers)) return STATUS_OK;
    const size_t old_count = key_index_count(index);
    TRY(add_each(index, keys, scratch, numbers));
    if (key_index_count(index) == old_count) prepare_guesses(index, scratch);
    return STATUS_OK;
}

void key_index_find(const KeyIndex *index, const Batch *keys, Arena *scratch, uint32_t *restrict numbers) {
    const uint64_t *hashes = hash_for_probing(keys, scratch), *slots = index->slots;
    const size_t rows = keys->rows, mask = index->slot_count - 1;
    for (size_t i = 0; i < rows; i++) {
        __builtin_prefetch(&slots[hashes[i + PREFETCH_DISTANCE] & mask]);
        numbers[i] = slot_number(slots[probe(slots, mask, hashes[i], hashes[i])]);
    }
    Selection unsure = find_false_matches(index, keys, numbers, true, scratch);
    for (const uint32_t *row = unsure.rows; row < unsure.rows + unsure.count; row++)
        numbers[*row] = slot_number(slots[probe_whole_key(index, hashes[*row], keys, *row)]);
}
