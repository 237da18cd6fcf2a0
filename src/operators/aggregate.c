/* GROUP BY and DISTINCT, in two halves with a hash shuffle between them.
 *
 * The partial half holds only as many groups as suit the caches. When it is full it passes them on, and if
 * they were hardly fewer than the rows that made them, it passes rows straight on for a while. The final half
 * sees one partition at a time. Where the input is already partitioned on the keys, one whole aggregate does
 * it all. */
#include "base/memory.h"
#include "operators/aggregate_states.h"
#include "operators/groups.h"

#define PARTIAL_BYTES (4 * MIB)
enum { WORTHWHILE_REDUCTION = 2, FIRST_PAUSE = 16, LONGEST_PAUSE = 256 };

typedef struct Aggregation {
    Groups groups;
    Arena emitted;
    uint64_t rows_grouped; /* since the groups were last passed on */
    uint64_t rows_to_pass; /* before grouping is tried again */
    uint64_t pause;        /* the next such wait, in multiples of rows_grouped */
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

static Status partial_push(Operator *op, const Batch *batch) {
    Aggregation *state = op->state;
    Batch keys = batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch), rows;
    if (state->rows_to_pass > 0) {
        state->rows_to_pass -= MIN(state->rows_to_pass, batch->rows);
        TRY(groups_of_single_rows(&state->groups, &keys, batch, &op->scratch, &rows));
        return emit_groups(op, &rows);
    }
    TRY(groups_add(&state->groups, &keys, batch, &op->scratch));
    state->rows_grouped += batch->rows;
    if (groups_bytes(&state->groups) < MIN(PARTIAL_BYTES, memory_limit() / 16)) return STATUS_OK;

    bool reduces = state->rows_grouped >= WORTHWHILE_REDUCTION * groups_count(&state->groups);
    state->rows_to_pass = reduces ? 0 : state->pause * state->rows_grouped;
    state->pause = reduces ? FIRST_PAUSE : MIN(2 * state->pause, LONGEST_PAUSE);
    state->rows_grouped = 0;
    return partial_finish(op);
}

static Status final_open(Operator *op) {
    groups_init(&((Aggregation *)op->state)->groups, op, STEP_ITEMS(op, Type, held_columns),
                op->step->held_columns.count);
    return STATUS_OK;
}

static Status final_push(Operator *op, const Batch *batch) {
    return groups_merge(&((Aggregation *)op->state)->groups, batch, &op->scratch);
}

static Status whole_push(Operator *op, const Batch *batch) {
    Batch keys = batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch);
    return groups_add(&((Aggregation *)op->state)->groups, &keys, batch, &op->scratch);
}

static Status final_end_piece(Operator *op, const Piece *piece) {
    (void)piece;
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

static void aggregation_close(Operator *op) {
    Aggregation *state = op->state;
    groups_free(&state->groups);
    arena_free(&state->emitted);
}

const OperatorType partial_aggregate_operator = {sizeof(Aggregation), partial_open, .push = partial_push,
                                                 .finish = partial_finish, .close = aggregation_close};
const OperatorType final_aggregate_operator = {sizeof(Aggregation), final_open, .push = final_push,
                                               .end_piece = final_end_piece, .close = aggregation_close};
const OperatorType whole_aggregate_operator = {sizeof(Aggregation), final_open, .push = whole_push,
                                               .end_piece = final_end_piece, .close = aggregation_close};
