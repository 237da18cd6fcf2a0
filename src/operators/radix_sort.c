/* Orders normalised keys by a radix sort from the most significant bit. Each pass cuts the span from a
 * run's least word to its greatest into buckets, so common prefixes and narrow ranges cost no passes. */
#include "base/memory.h"
#include "operators/sort_keys.h"

enum { SHORT_RUN = 24, MOST_BITS = 11 };

typedef struct Entry {
    uint64_t word; /* of its key, at its run's depth */
    uint32_t row;
} Entry;

/* Entries whose keys agree in their first `depth` bytes. */
typedef struct Run {
    size_t first, count, depth;
} Run;

typedef struct Sorter {
    const Str *keys;
    Entry *entries, *spare;
    Buffer runs; /* those left to sort. Long keys would make a recursion too deep */
} Sorter;

static inline bool is_before(const Str *keys, Entry a, Entry b) {
    return LIKELY(a.word != b.word) ? a.word < b.word : str_compare(&keys[a.row], &keys[b.row]) < 0;
}

static void insertion_sort(const Str *keys, Entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && is_before(keys, entry, entries[at - 1]); at--) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

/* Goes deeper into the keys until their words differ. Returns the greatest less the least, or 0 if the keys
 * are equal. */
static uint64_t find_span(Sorter *sorter, Run *run, uint64_t *least) {
    Entry *entries = sorter->entries + run->first;
    for (;;) {
        uint64_t low = UINT64_MAX, high = 0;
        for (size_t i = 0; i < run->count; i++)
            low = MIN(low, entries[i].word), high = MAX(high, entries[i].word);
        *least = low;
        if (high > low) return high - low;
        run->depth += 8;
        if (run->depth >= str_length(&sorter->keys[entries[0].row])) return 0;
        for (size_t i = 0; i < run->count; i++)
            entries[i].word = sort_key_word(&sorter->keys[entries[i].row], run->depth);
    }
}

static void split_run(Sorter *sorter, Run run) {
    uint64_t least, span = find_span(sorter, &run, &least);
    if (!span) return;
    int top = 64 - __builtin_clzll(span), bits = MIN(MIN(64 - __builtin_clzll(run.count), MOST_BITS), top),
        shift = top - bits;
    size_t buckets = (span >> shift) + 1;
    uint32_t ends[(1 << MOST_BITS) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    Entry *entries = sorter->entries + run.first, *spare = sorter->spare;
    for (size_t i = 0; i < run.count; i++) ends[1 + ((entries[i].word - least) >> shift)]++;
    for (size_t b = 1; b < buckets; b++) ends[b] += ends[b - 1];
    for (size_t i = 0; i < run.count; i++) spare[ends[(entries[i].word - least) >> shift]++] = entries[i];
    memcpy(entries, spare, run.count * sizeof *entries);

    /* Short buckets that stand side by side are finished in one sweep. */
    size_t swept = 0;
    for (size_t b = 0, first = 0; b < buckets; first = ends[b++]) {
        if (LIKELY(ends[b] - first <= SHORT_RUN)) continue;
        insertion_sort(sorter->keys, entries + swept, first - swept);
        buffer_append(&sorter->runs, &(Run){run.first + first, ends[b] - first, run.depth}, sizeof(Run));
        swept = ends[b];
    }
    insertion_sort(sorter->keys, entries + swept, run.count - swept);
}

Status sort_keys_order(const Str *keys, size_t count, Exchange *exchange, Arena *arena, uint32_t **order) {
    TRY(memory_ask(2 * count * sizeof(Entry), "ORDER BY"));
    Sorter sorter = {keys, ARENA_ARRAY(arena, Entry, count), ARENA_ARRAY(arena, Entry, count), {0}};
    for (size_t i = 0; i < count; i++) sorter.entries[i] = (Entry){sort_key_word(&keys[i], 0), i};
    if (count > 1) buffer_append(&sorter.runs, &(Run){0, count, 0}, sizeof(Run));
    Status status = STATUS_OK;
    while (sorter.runs.size > 0 && !status.error) {
        sorter.runs.size -= sizeof(Run);
        Run run = *(Run *)(sorter.runs.bytes + sorter.runs.size);
        split_run(&sorter, run);
        if (run.count >= BATCH_ROWS) status = exchange->poll(exchange);
    }
    buffer_free(&sorter.runs);
    *order = (uint32_t *)sorter.spare;
    for (size_t i = 0; i < count; i++) (*order)[i] = sorter.entries[i].row;
    return status;
}
