#include "operators/window_summary.h"

#include <stdlib.h>

#include "operators/ranks.h"
#include "operators/sorted_rows.h"

#define PURPOSE "a window"

typedef struct Summariser {
    SortedRows held;
    Rows *elements;                    /* for each function */
    uint64_t middle_first, middle_end; /* the range's rows that become one element */
    uint64_t rows_taken, distinct_keys;
    LastKey last_key;
    Arena emitted;
} Summariser;

static Status summary_open(Operator *op) {
    Summariser *state = op->state;
    sorted_rows_init(&state->held, op, PURPOSE);
    state->elements = ARENA_NEW(&op->run->arena, Rows, function_count(op));
    for (size_t f = 0; f < function_count(op); f++)
        frames_init_elements(&state->elements[f], function_at(op, f));
    return STATUS_OK;
}

static Status add_elements(Operator *op, size_t f, const Batch *rows) {
    Summariser *state = op->state;
    const StageFunction *function = function_at(op, f);
    Rows *elements = &state->elements[f];
    uint64_t at = state->rows_taken;
    size_t first = MIN(MAX(state->middle_first, at) - at, rows->rows),
           end = MIN(MAX(state->middle_end, at) - at, rows->rows);
    TRY(frames_add_rows(elements, function, rows, 0, first, &op->scratch));
    if (first < end) {
        TRY(rows_append_blank(elements, at + first == state->middle_first));
        TRY(frames_fold_rows(elements, function, rows, first, end - first, &op->scratch));
    }
    return frames_add_rows(elements, function, rows, end, rows->rows - end, &op->scratch);
}

/* The order is the same as the window's own, ties included, as both sorts keep ties in the order they came.
 */
static Status take_sorted(void *context, const Batch *rows, const Str *keys) {
    Operator *op = context;
    Summariser *state = op->state;
    arena_reset(&op->scratch);
    const uint64_t *ties = keys ? find_ties(keys, rows->rows, &state->last_key, &op->scratch) : NULL;
    for (size_t i = 0; ties && i < rows->rows; i++) state->distinct_keys += !ties[i];
    for (size_t f = 0; f < function_count(op); f++)
        if (window_has_frame(function_at(op, f)->kind)) TRY(add_elements(op, f, rows));
    state->rows_taken += rows->rows;
    return STATUS_OK;
}

/* Where order does not matter and no row is wanted on its own, nothing need be held. */
static bool is_one_element(const Operator *op) {
    return op->step->sort_keys.count == 0 && op->step->window.reach == 0;
}

static Status summary_begin_piece(Operator *op, const Piece *piece) {
    (void)piece;
    Summariser *state = op->state;
    state->middle_first = state->rows_taken = state->distinct_keys = 0;
    state->middle_end = UINT64_MAX;
    state->last_key.exists = false;
    for (size_t f = 0; f < function_count(op); f++) rows_clear(&state->elements[f]);
    return STATUS_OK;
}

static Status summary_push(Operator *op, const Batch *batch) {
    if (is_one_element(op)) return take_sorted(op, batch, NULL);
    return sorted_rows_add(&((Summariser *)op->state)->held, op, batch);
}

static Status summary_end_piece(Operator *op, const Piece *piece) {
    Summariser *state = op->state;
    uint64_t rows = state->rows_taken + sorted_rows_count(&state->held);
    if (rows == 0) return STATUS_OK;
    size_t head = MIN(op->step->window.reach, rows), tail = MIN(head, rows - head);
    state->middle_first = head;
    state->middle_end = rows - tail;
    if (!is_one_element(op)) TRY(sorted_rows_take(&state->held, op, take_sorted));

    Batch summary = batch_new(head + (head + tail < rows) + tail, op->column_count, &op->scratch);
    for (size_t c = 0; c < SUMMARY_ELEMENTS; c++)
        summary.columns[c] = vector_repeat(TYPE_LONG, (Value){0}, summary.rows, &op->scratch);
    summary.columns[SUMMARY_PLACE].constant = summary.columns[SUMMARY_DISTINCT_KEYS].constant = false;
    for (size_t i = 0; i < summary.rows; i++)
        summary.columns[SUMMARY_PLACE].u64[i] = (uint64_t)piece->partition << 32 | i;
    summary.columns[SUMMARY_DISTINCT_KEYS].u64[0] = state->distinct_keys;
    for (size_t f = 0, c = SUMMARY_ELEMENTS; f < function_count(op); f++)
        for (size_t i = 0; i < state->elements[f].all.column_count; i++)
            summary.columns[c++] = state->elements[f].all.columns[i];
    return operator_emit_rows(op, &summary, batch_all_rows(&summary), &state->emitted);
}

static void summary_close(Operator *op) {
    Summariser *state = op->state;
    sorted_rows_free(&state->held);
    for (size_t f = 0; state->elements && f < function_count(op); f++) rows_free(&state->elements[f]);
    buffer_free(&state->last_key.bytes);
    arena_free(&state->emitted);
}

const OperatorType window_summary_operator = {sizeof(Summariser), summary_open,      summary_begin_piece,
                                              summary_push,       summary_end_piece, .close = summary_close};

static int compare_places(const void *a, const void *b, void *places) {
    uint64_t x = ((const uint64_t *)places)[*(const uint32_t *)a],
             y = ((const uint64_t *)places)[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

Status summaries_load(Summaries *summaries, Operator *op) {
    Rows *rows = &summaries->rows;
    const StageFunction *functions = STEP_ITEMS(op, StageFunction, window.functions);
    size_t column_count;
    const Type *types = window_summary_types(functions, function_count(op), &op->run->arena, &column_count);
    rows_init(rows, types, column_count, PURPOSE);
    StoreCursor cursor = operator_read_store(op, 0, types, column_count);
    TRY(rows_append_stored(rows, &cursor, &op->scratch));
    uint32_t *order = numbers_from(0, rows->all.rows, &op->scratch);
    qsort_r(order, rows->all.rows, sizeof *order, compare_places, rows->all.columns[SUMMARY_PLACE].u64);
    return rows_reorder(rows, order);
}

Neighbours summaries_around(const Summaries *summaries, size_t range) {
    const Batch *rows = &summaries->rows.all;
    Neighbours around = {0};
    for (; around.after < rows->rows && rows->columns[SUMMARY_PLACE].u64[around.after] >> 32 <= range;
         around.after++) {
        if (rows->columns[SUMMARY_PLACE].u64[around.after] >> 32 == range) continue;
        around.before++;
        around.distinct_keys += rows->columns[SUMMARY_DISTINCT_KEYS].u64[around.after];
    }
    return around;
}
