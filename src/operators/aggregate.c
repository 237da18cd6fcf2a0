/* GROUP BY and DISTINCT, in two halves with a hash shuffle between them.
 *
 * The partial half holds as many groups as suit the caches, or more if that seems to be all of them. When it
 * is full it passes them on, and if they were hardly fewer than the rows that made them, it passes rows
 * straight on for a while. The final half sees one partition at a time. Where the input is already
 * partitioned on the keys, one whole aggregate does it all. If those two meet more groups than they can hold,
 * they put them aside, split by hash, and merge each part on its own. */
#include "column/hash.h"
#include "operators/aggregate_states.h"
#include "operators/groups.h"
#include "operators/split.h"

#define PARTIAL_BYTES (4 * MIB)
#define MOST_PARTIAL_BYTES (40 * MIB)
enum { WORTHWHILE_REDUCTION = 2, FIRST_PAUSE = 16, LONGEST_PAUSE = 256 };
enum { SAMPLED_ROWS = 16, COMMON_IN_SAMPLE = 4 };

typedef struct Aggregation {
    Groups groups;
    Arena emitted;
    uint64_t rows_grouped;      /* since the groups were last passed on */
    uint64_t rows_judged;       /* since the groups' revisits were last looked at */
    bool may_grow;              /* past PARTIAL_BYTES */
    uint64_t rows_to_pass;      /* before grouping is tried again */
    uint64_t pause;             /* the next such wait, in multiples of rows_grouped */
    const uint32_t *group_keys; /* the columns of a group as a row that are its keys */
    Split aside[SPLIT_LEVELS];
} Aggregation;

static Status emit_groups(Operator *op, const Batch *rows) {
    Aggregation *state = op->state;
    TRY(operator_emit_rows(op, rows, batch_all_rows(rows), &state->emitted));
    groups_clear(&state->groups);
    return STATUS_OK;
}

static Status partial_open(Operator *op) {
    Aggregation *state = op->state;
    groups_init(&state->groups, op, op->columns, op->column_count);
    state->pause = FIRST_PAUSE;
    return op->step->keys.count == 0 ? groups_add_only_group(&state->groups) : STATUS_OK;
}

static Status partial_finish(Operator *op) {
    Batch rows = groups_as_rows(&((Aggregation *)op->state)->groups, &op->scratch);
    return emit_groups(op, &rows);
}

/* Whether one key has a good part of the rows. Passed straight on, those would all go to one rank. */
static bool has_common_key(Operator *op, const Batch *keys) {
    if (op->run->exchange->rank_count == 1 || keys->rows < SAMPLED_ROWS) return false;
    uint32_t rows[SAMPLED_ROWS];
    uint64_t hashes[SAMPLED_ROWS];
    for (size_t i = 0; i < SAMPLED_ROWS; i++)
        rows[i] = hash_partition((op->rows + i) * 0x9E3779B97F4A7C15, keys->rows);
    Batch sample = batch_gather(keys, (Selection){rows, SAMPLED_ROWS}, &op->scratch);
    hash_rows(&sample, hashes);
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        size_t equal = 0;
        for (size_t j = i; j < SAMPLED_ROWS; j++) equal += hashes[j] == hashes[i];
        if (equal >= COMMON_IN_SAMPLE) return true;
    }
    return false;
}

/* If a tenth of the rows find their group there, the groups are about a tenth of all. Rows that find one of
 * their own batch do not count: sorted keys gain nothing from a larger table. */
static bool is_full(Aggregation *state, size_t new_rows, size_t share) {
    size_t bytes = groups_bytes(&state->groups), most = MIN(MOST_PARTIAL_BYTES, share / 2);
    if ((state->rows_judged += new_rows) >= BATCH_ROWS) {
        state->may_grow = bytes * state->rows_judged < most * state->groups.revisits;
        state->rows_judged = state->groups.revisits = 0;
    }
    return bytes >= MAX(MIN(PARTIAL_BYTES, share), state->may_grow ? most : 0);
}

static Status partial_push(Operator *op, const Batch *batch) {
    Aggregation *state = op->state;
    Batch keys = operator_keys(op, batch), rows;
    if (state->rows_to_pass > 0 && has_common_key(op, &keys)) state->rows_to_pass = 0;
    if (state->rows_to_pass > 0) {
        state->rows_to_pass -= MIN(state->rows_to_pass, batch->rows);
        TRY(groups_of_single_rows(&state->groups, &keys, batch, &op->scratch, &rows));
        return emit_groups(op, &rows);
    }
    TRY(groups_add(&state->groups, &keys, batch, &op->scratch));
    state->rows_grouped += batch->rows;
    if (!is_full(state, batch->rows, op->share)) return STATUS_OK;

    bool reduces = state->rows_grouped >= WORTHWHILE_REDUCTION * groups_count(&state->groups);
    state->rows_to_pass = reduces ? 0 : state->pause * state->rows_grouped;
    state->pause = reduces ? FIRST_PAUSE : MIN(2 * state->pause, LONGEST_PAUSE);
    state->rows_grouped = 0;
    return partial_finish(op);
}

static Status final_open(Operator *op) {
    Aggregation *state = op->state;
    groups_init(&state->groups, op, STEP_ITEMS(op, Type, held_columns), op->step->held_columns.count);
    state->group_keys = numbers_from(0, op->step->keys.count, &op->run->arena);
    return STATUS_OK;
}

static Status put_aside(Operator *op, unsigned level) {
    Aggregation *state = op->state;
    Split *split = &state->aside[level];
    if (!split->store) {
        *split = (Split){.keys = state->group_keys, .key_count = op->step->keys.count, .level = level};
        split_start(split, STEP_ITEMS(op, Type, held_columns), op->step->held_columns.count, op->share / 8);
    }
    Batch rows = groups_as_rows(&state->groups, &op->scratch);
    TRY(split_add(split, &rows));
    groups_clear(&state->groups);
    return STATUS_OK;
}

/* Columns and the table grow in steps, and the results need room too. */
static Status make_room(Operator *op, unsigned level) {
    const Groups *groups = &((Aggregation *)op->state)->groups;
    bool is_tight = groups_bytes(groups) > op->share / 2 && groups_count(groups) > 1;
    return is_tight && level < SPLIT_LEVELS ? put_aside(op, level) : STATUS_OK;
}

static Status merge_groups(Operator *op, const Batch *batch, unsigned level) {
    TRY(groups_merge(&((Aggregation *)op->state)->groups, batch, &op->scratch));
    return make_room(op, level);
}

static Status final_push(Operator *op, const Batch *batch) { return merge_groups(op, batch, 0); }

static Status whole_push(Operator *op, const Batch *batch) {
    Batch keys = operator_keys(op, batch);
    TRY(groups_add(&((Aggregation *)op->state)->groups, &keys, batch, &op->scratch));
    return make_room(op, 0);
}

static Status emit_results(Operator *op) {
    Groups *groups = &((Aggregation *)op->state)->groups;
    if (groups_count(groups) == 0) return STATUS_OK;
    Batch rows = groups_as_rows(groups, &op->scratch),
          results = batch_new(rows.rows, op->column_count, &op->scratch);
    memcpy(results.columns, rows.columns, groups->key_count * sizeof *rows.columns);
    const Vector *state = rows.columns + groups->key_count;
    for (size_t a = 0; a < groups->aggregate_count; state += aggregate_state_count(&groups->aggregates[a++]))
        TRY(aggregate_result(&groups->aggregates[a], state, rows.rows, &op->scratch,
                             &results.columns[groups->aggregates[a].result]));
    return emit_groups(op, &results);
}

static Status finish_level(Operator *op, unsigned level) {
    Split *split = &((Aggregation *)op->state)->aside[level];
    if (level == SPLIT_LEVELS || !split->store) return emit_results(op);
    TRY(put_aside(op, level));
    TRY(split_finish(split));
    for (size_t p = 0; p < SPLIT_WAYS; p++) {
        StoreCursor cursor = {split->store, p, STEP_ITEMS(op, Type, held_columns),
                              op->step->held_columns.count, true};
        FOR_EACH_STORED(batch, &cursor, &op->scratch) {
            TRY(merge_groups(op, &batch, level + 1));
            TRY(op->run->exchange->poll(op->run->exchange));
        }
        TRY(finish_level(op, level + 1));
    }
    split_free(split);
    return STATUS_OK;
}

static Status final_end_piece(Operator *op, const Piece *piece) {
    (void)piece;
    return finish_level(op, 0);
}

static void aggregation_close(Operator *op) {
    Aggregation *state = op->state;
    groups_free(&state->groups);
    arena_free(&state->emitted);
    for (size_t level = 0; level < SPLIT_LEVELS; level++) split_free(&state->aside[level]);
}

const OperatorType partial_aggregate_operator = {sizeof(Aggregation), partial_open, .push = partial_push,
                                                 .finish = partial_finish, .close = aggregation_close};
const OperatorType final_aggregate_operator = {sizeof(Aggregation), final_open, .push = final_push,
                                               .end_piece = final_end_piece, .close = aggregation_close};
const OperatorType whole_aggregate_operator = {sizeof(Aggregation), final_open, .push = whole_push,
                                               .end_piece = final_end_piece, .close = aggregation_close};
