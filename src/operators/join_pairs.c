#include "operators/join_pairs.h"

#include "base/memory.h"
#include "column/hash.h"
#include "operators/scatter.h"

#define CACHED_BYTES (256 * KIB)

void join_pairs_init(JoinPairs *pairs, Operator *op) {
    const JoinStep *step = &op->step->join;
    size_t build_count = op->step->held_columns.count;
    pairs->op = op;
    pairs->probe_count = op->column_count - build_count;
    pairs->probe_first = step->builds_left ? build_count : 0;
    pairs->build_first = step->builds_left ? 0 : pairs->probe_count;
    join_table_init(&pairs->table, STEP_ITEMS(op, Type, held_columns), op->columns + pairs->build_first,
                    build_count, STEP_ITEMS(op, uint32_t, join.build_keys), step->build_keys.count,
                    step->keeps_unmatched_probe, op->step->skew.copied.count > 0);
    if (!step->partitioned) pairs->table.dense_room = MIN(CACHED_BYTES, op->share / 8);
}

void join_pairs_free(JoinPairs *pairs) {
    join_table_free(&pairs->table);
    memory_free(pairs->matched);
    arena_free(&pairs->emitted);
}

Status join_pairs_load(JoinPairs *pairs, StoreCursor *build, size_t most_bytes, uint64_t *rows_left) {
    Operator *op = pairs->op;
    TRY(join_table_load(&pairs->table, build, most_bytes, rows_left, op->run->exchange, &op->scratch));
    if (!op->step->join.keeps_unmatched_build) return STATUS_OK;
    memory_free(pairs->matched);
    pairs->matched = memory_zeroed(join_table_key_count(&pairs->table));
    return STATUS_OK;
}

/* With no probe batch, that side's columns are null. */
static Status emit_pairs(JoinPairs *pairs, const Batch *probe, Selection probe_rows) {
    Operator *op = pairs->op;
    arena_reset(&pairs->emitted);
    size_t count = probe_rows.count;
    Batch out = batch_new(count, op->column_count, &pairs->emitted);
    for (size_t c = 0; c < pairs->probe_count; c++) {
        TypeId type = op->columns[pairs->probe_first + c].id;
        if (type == TYPE_NONE) continue;
        out.columns[pairs->probe_first + c] =
            probe ? vector_gather(&probe->columns[c], probe_rows, &pairs->emitted)
                  : vector_repeat(type, (Value){.is_null = true}, count, &pairs->emitted);
    }
    const Batch *build = &pairs->table.rows.all;
    for (size_t c = 0; c < build->column_count; c++)
        out.columns[pairs->build_first + c] =
            vector_gather(&build->columns[c], (Selection){pairs->build_rows, count}, &pairs->emitted);
    return operator_emit_in_parts(op, &out, &pairs->emitted);
}

/* No probe row has two partners, so there is no loop over them, and often no row has to move. */
static Status emit_single_matches(JoinPairs *pairs, const Batch *batch, const uint32_t *keys,
                                  bool keeps_unmatched) {
    const uint32_t null_row = pairs->table.row_count;
    size_t count = 0;
    for (size_t i = 0, rows = batch->rows; i < rows; i++) {
        pairs->probe_rows[count] = i;
        pairs->build_rows[count] = MIN(keys[i], null_row);
        count += (keys[i] != NO_KEY) | keeps_unmatched;
    }
    return emit_pairs(pairs, batch, (Selection){count == batch->rows ? NULL : pairs->probe_rows, count});
}

static Status emit_all_matches(JoinPairs *pairs, const Batch *batch, const uint32_t *keys,
                               bool keeps_unmatched) {
    const RowRange unmatched = {pairs->table.row_count, pairs->table.row_count + keeps_unmatched};
    RowRange *ranges = ARENA_ARRAY(&pairs->op->scratch, RowRange, batch->rows);
    for (size_t i = 0; i < batch->rows; i++)
        ranges[i] = keys[i] == NO_KEY ? unmatched : join_table_rows(&pairs->table, keys[i]);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        for (uint32_t row = ranges[i].first; row < ranges[i].end; row++) {
            pairs->probe_rows[count] = i;
            pairs->build_rows[count++] = row;
            if (count < BATCH_ROWS) continue;
            TRY(emit_pairs(pairs, batch, (Selection){pairs->probe_rows, count}));
            count = 0;
        }
    }
    return emit_pairs(pairs, batch, (Selection){pairs->probe_rows, count});
}

static uint32_t *find_keys(JoinPairs *pairs, const Batch *batch) {
    Batch keys = operator_keys(pairs->op, batch);
    uint32_t *numbers = ARENA_ARRAY(&pairs->op->scratch, uint32_t, batch->rows);
    join_table_find(&pairs->table, &keys, &pairs->op->scratch, numbers);
    return numbers;
}

/* For each of these keys of one side, whether its rows here are copies (see SkewStep). */
static const uint8_t *find_copies(const JoinPairs *pairs, const Batch *keys, bool is_probe) {
    Operator *op = pairs->op;
    const uint64_t *hashes = hash_keys(keys, &op->scratch);
    uint8_t *copies = arena_alloc(&op->scratch, keys->rows);
    size_t partition_count = operator_store(op)->partition_count;
    for (size_t i = 0; i < keys->rows; i++)
        copies[i] = hash_partition(hashes[i], partition_count) != pairs->partition &&
                    hashes_contain(op->run->stage, op->step->skew.spread, hashes[i]) == is_probe;
    return copies;
}

static Batch drop_unmatched_copies(JoinPairs *pairs, const Batch *batch, uint32_t *numbers) {
    Batch keys = operator_keys(pairs->op, batch);
    const uint8_t *copies = find_copies(pairs, &keys, true);
    uint32_t *rows = ARENA_ARRAY(&pairs->op->scratch, uint32_t, batch->rows);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        if (copies[i] && numbers[i] == NO_KEY) continue;
        rows[count] = i;
        numbers[count++] = numbers[i];
    }
    return batch_gather(batch, (Selection){rows, count}, &pairs->op->scratch);
}

Status join_pairs_probe(JoinPairs *pairs, const Batch *batch, bool keeps_unmatched) {
    uint32_t *keys = find_keys(pairs, batch);
    for (size_t i = 0; pairs->matched && i < batch->rows; i++)
        if (keys[i] != NO_KEY) pairs->matched[keys[i]] = 1;
    bool has_copies = pairs->op->step->skew.spread.count > 0;
    Batch rows = keeps_unmatched && has_copies ? drop_unmatched_copies(pairs, batch, keys) : *batch;
    return (pairs->table.starts ? emit_all_matches : emit_single_matches)(pairs, &rows, keys,
                                                                          keeps_unmatched);
}

Selection join_pairs_unmatched(JoinPairs *pairs, const Batch *batch) {
    uint32_t *keys = find_keys(pairs, batch);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++)
        if (keys[i] == NO_KEY) keys[count++] = i;
    return (Selection){keys, count};
}

Status join_pairs_emit_unmatched_build(JoinPairs *pairs) {
    if (!pairs->matched) return STATUS_OK;
    const KeyIndex *index = &pairs->table.index;
    const uint8_t *copies =
        pairs->op->step->skew.copied.count ? find_copies(pairs, &index->keys.all, false) : NULL;
    size_t count = 0;
    for (size_t key = 0; key < join_table_key_count(&pairs->table); key++) {
        if (pairs->matched[key] || (copies && copies[key])) continue;
        for (RowRange range = join_table_rows(&pairs->table, key); range.first < range.end; range.first++) {
            pairs->build_rows[count++] = range.first;
            if (count < BATCH_ROWS) continue;
            TRY(emit_pairs(pairs, NULL, (Selection){NULL, count}));
            count = 0;
        }
    }
    return emit_pairs(pairs, NULL, (Selection){NULL, count});
}
