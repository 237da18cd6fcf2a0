#include "plan/planning.h"

#define PARTITION_BYTES (1.0 * MIB) /* so that a partition is sorted or hashed within the caches */

Stream take_input(Planner *planner, const Rel *rel, size_t input) {
    Rowset *rowset = input_of(planner, rel, input);
    rowset->waiting--;
    Stream stream = {rowset->tip, rowset->partitioning};
    if (stream.step) return stream;
    stream.step = draft_read(&planner->drafts, rowset->store, rel, needed_columns(planner, rel, input),
                             rowset->column_count);
    stream.partitioning.source = stream.step;
    return stream;
}

Status measure(Planner *planner, const Rowset *rowset) {
    return rowset->tip ? draft_run(&planner->drafts, rowset->tip->draft) : STATUS_OK;
}

DraftStep *add_last_step(Planner *planner, DraftStep *input, StepKind kind, const Rel *rel) {
    Rowset *rowset = &planner->rowsets[rel->id];
    rowset->tip = draft_step(&planner->drafts, input, kind, rel, rowset->columns, rowset->column_count);
    rowset->tip->rowset = rowset;
    return rowset->tip;
}

DraftStep *read_after(Planner *planner, const DraftStep *sink) {
    return draft_read(&planner->drafts, sink->filled, sink->rel, sink->columns, sink->column_count);
}

size_t partitions_for(const Planner *planner, double bytes) {
    const PlanOptions *options = &planner->drafts.options;
    /* Past the usual number, each shuffled block gets small; but one partition must fit in memory with ease.
     */
    double most = MAX(USUAL_MOST_PARTITIONS, MIN(64 * bytes / (double)options->memory, 1 << 16));
    /* Rather than have tiny blocks, leave it to the operators to split large partitions. */
    most = MIN(most, (double)options->memory / SHUFFLE_PART_OF_BUDGET / FAIR_BLOCK_BYTES);
    double size = MIN(PARTITION_BYTES, (double)options->memory / 64);
    return round_up((size_t)MIN(1 + bytes / size, most), options->rank_count);
}

DraftStep *hash_shuffle(Planner *planner, DraftStep *input, const Rel *rel, const Type *columns,
                        const uint32_t *keys, size_t key_count, size_t partition_count) {
    DraftStep *sink =
        draft_sink(&planner->drafts, input, STEP_HASH_SHUFFLE, rel, columns, key_count ? partition_count : 1);
    sink->keys = keys;
    sink->key_count = key_count;
    return sink;
}

Stream read_shuffled(Planner *planner, const DraftStep *sink) {
    uint32_t *key_of_column = ARENA_NEW(planner_arena(planner), uint32_t, sink->column_count);
    for (size_t k = 0; k < sink->key_count; k++) key_of_column[sink->keys[k]] = k + 1;
    DraftStep *read = read_after(planner, sink);
    return (Stream){read, {sink->key_count, sink->filled->partition_count, key_of_column, read}};
}

static const uint32_t *find_hashed_keys(Planner *planner, const Partitioning *partitioning,
                                        const uint32_t *keys, size_t key_count) {
    if (partitioning->key_count == 0) return NULL;
    uint32_t *found = ARENA_NEW(planner_arena(planner), uint32_t, partitioning->key_count);
    for (size_t hashed = 0; hashed < partitioning->key_count; hashed++) {
        while (found[hashed] < key_count && partitioning->key_of_column[keys[found[hashed]]] != hashed + 1)
            found[hashed]++;
        if (found[hashed] == key_count) return NULL;
    }
    return found;
}

const uint32_t *partitioning_on(Planner *planner, const Partitioning *partitioning, const uint32_t *keys,
                                size_t key_count) {
    return key_count == partitioning->key_count ? find_hashed_keys(planner, partitioning, keys, key_count)
                                                : NULL;
}

bool keeps_groups_together(Planner *planner, const Partitioning *partitioning, const uint32_t *keys,
                           size_t key_count) {
    return (partitioning->is_even ? find_hashed_keys : partitioning_on)(planner, partitioning, keys,
                                                                        key_count);
}

void keep_partitioning(Planner *planner, const Rel *rel, Partitioning partitioning, size_t first,
                       size_t count) {
    if (partitioning.key_count == 0) return;
    uint32_t *sources = ARENA_ARRAY(planner_arena(planner), uint32_t, first + count);
    for (size_t c = 0; c < first + count; c++) sources[c] = c < first ? NO_COLUMN : c - first;
    map_partitioning(planner, rel, partitioning, sources, first + count);
}

void map_partitioning(Planner *planner, const Rel *rel, Partitioning partitioning, const uint32_t *sources,
                      size_t count) {
    if (partitioning.key_count == 0) return;
    uint32_t *key_of_column = ARENA_NEW(planner_arena(planner), uint32_t, rel->column_count);
    for (size_t c = 0; c < count; c++)
        if (sources[c] != NO_COLUMN) key_of_column[c] = partitioning.key_of_column[sources[c]];
    partitioning.key_of_column = key_of_column;
    planner->rowsets[rel->id].partitioning = partitioning;
}
