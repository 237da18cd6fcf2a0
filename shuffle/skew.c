#include "shuffle/skew.h"

enum {
    SAMPLE_GAP = 32,          /* rows for each one that is counted, on average */
    FEWEST_HEAVY_ROWS = 512,  /* on one rank */
    HEAVY_PART_OF_SHARE = 8,  /* a key is heavy from this fraction of a rank's even share on */
    DOUBT_OF_GUESSED_ROWS = 4 /* how many times too high the planner's guess may be */
};

static bool may_spread(const Operator *op) {
    return op->step->skew.spreads_any || op->step->skew.spread.count > 0;
}

void skew_init(Skew *skew, const Operator *op) {
    *skew = (Skew){0};
    if (!may_spread(op)) return;
    skew->counters = ARENA_NEW(&op->run->arena, KeyCounter, SKEW_COUNTERS);
    key_index_init(&skew->heavy, operator_key_types(op, op->columns), op->step->keys.count,
                   "the heavy keys of a join");
}

void skew_free(Skew *skew) { key_index_free(&skew->heavy); }

/* The guess keeps the first keys of sorted input from looking heavy. */
static uint64_t least_heavy_count(const Operator *op) {
    const SkewStep *step = &op->step->skew;
    if (!step->spreads_any) return 1;
    uint64_t own_rows = MAX(op->rows, step->guessed_rows / step->width / DOUBT_OF_GUESSED_ROWS);
    return MAX(own_rows / step->width / HEAVY_PART_OF_SHARE, FEWEST_HEAVY_ROWS) / SAMPLE_GAP;
}

static Status add_heavy_key(Skew *skew, Operator *op, const Batch *keys, size_t row, uint64_t hash) {
    const SkewStep *step = &op->step->skew;
    size_t count = key_index_count(&skew->heavy);
    if (count == MOST_HEAVY_KEYS) return STATUS_OK;
    if (!step->spreads_any && !hashes_contain(op->run->stage, step->spread, hash)) return STATUS_OK;
    if (hashes_contain(op->run->stage, step->copied, hash)) { /* heavy on both sides */
        operator_note(op, NO_PIECE, &hash, sizeof hash);
        return STATUS_OK;
    }
    Batch key = batch_slice(keys, row, 1, &op->scratch);
    uint32_t number;
    TRY(key_index_add(&skew->heavy, &key, &op->scratch, &number));
    if (number == count) operator_note(op, NO_PIECE, &hash, sizeof hash);
    return STATUS_OK;
}

/* Each counter holds a majority vote among the keys that fall on it. The gaps vary, lest they fall in step
 * with a pattern in the data. */
static Status count_sample(Skew *skew, Operator *op, const Batch *keys, const uint64_t *hashes) {
    const uint64_t least = least_heavy_count(op);
    size_t row = skew->next_sampled;
    for (; row < keys->rows; row += SAMPLE_GAP / 2 + (skew->random >> 40) % SAMPLE_GAP) {
        skew->random = skew->random * 6364136223846793005 + 1442695040888963407;
        KeyCounter *counter = &skew->counters[hashes[row] % SKEW_COUNTERS];
        if (counter->count == 0) counter->hash = hashes[row];
        counter->count += counter->hash == hashes[row] ? 1 : -1;
        if (LIKELY(counter->count < least)) continue;
        counter->count = 0;
        TRY(add_heavy_key(skew, op, keys, row, hashes[row]));
    }
    skew->next_sampled = row - keys->rows;
    return STATUS_OK;
}

/* Keys are matched whole, and each one's first row stays at home, so that a row at home that has no partner
 * there has none anywhere. */
Status skew_spread(Skew *skew, Operator *op, const Batch *keys, const uint64_t *hashes,
                   uint32_t *partitions) {
    if (!skew->counters) return STATUS_OK;
    TRY(count_sample(skew, op, keys, hashes));
    if (key_index_count(&skew->heavy) == 0) return STATUS_OK;
    uint32_t *numbers = ARENA_ARRAY(&op->scratch, uint32_t, keys->rows);
    key_index_find(&skew->heavy, keys, &op->scratch, numbers);
    for (size_t i = 0; i < keys->rows; i++) {
        if (numbers[i] == NO_KEY) continue;
        uint32_t *turn = &skew->turns[numbers[i]];
        partitions[i] = (partitions[i] + *turn) % op->step->partition_count;
        *turn = *turn + 1 < op->step->skew.width ? *turn + 1 : 0;
    }
    return STATUS_OK;
}

Selection skew_copied_rows(Operator *op, const uint64_t *hashes, size_t count) {
    if (op->step->skew.copied.count == 0) return (Selection){0};
    uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (hashes_contain(op->run->stage, op->step->skew.copied, hashes[i])) rows[found++] = i;
    return (Selection){rows, found};
}
