#include "operators/window_summary.h"

#include <stdlib.h>

#include "base/memory.h"
#include "operators/sorted_rows.h"

#define PURPOSE "a window"

typedef struct Summariser {
    SortedRows held;
    Rows *elements; /* for each function */
    Arena emitted;
} Summariser;

static Status summary_open(Operator *op) {
    Summariser *state = op->state;
    sorted_rows_init(&state->held, op, PURPOSE);
    state->elements = ARENA_NEW(&op->run->arena, Rows, op->step->window.functions.count);
    for (size_t f = 0; f < op->step->window.functions.count; f++)
        frames_init_elements(&state->elements[f], &STEP_ITEMS(op, StageFunction, window.functions)[f]);
    return STATUS_OK;
}

static Status summary_push(Operator *op, const Batch *batch) {
    return sorted_rows_add(&((Summariser *)op->state)->held, op, batch);
}

/* The sort is the same as the window's own, ties included, as both see the same keys in the same order. */
static Status sort_range(Operator *op, Batch *rows, uint64_t *distinct_keys) {
    SortedRows *held = &((Summariser *)op->state)->held;
    Sorting sorting;
    TRY(sorted_rows_sort(held, op, &sorting));
    TRY(memory_ask(rows_bytes(&held->rows), PURPOSE));
    *rows = batch_gather(&held->rows.all, (Selection){sorting.rows, rows->rows}, &op->scratch);
    for (size_t i = 0; i < rows->rows; i++)
        *distinct_keys +=
            i == 0 || !str_equal(&sorting.keys[sorting.rows[i - 1]], &sorting.keys[sorting.rows[i]]);
    return STATUS_OK;
}

static Status summary_end_piece(Operator *op, const Piece *piece) {
    Summariser *state = op->state;
    Batch rows = state->held.rows.all;
    if (rows.rows == 0) return STATUS_OK;
    arena_reset(&op->scratch);
    uint64_t distinct_keys = 0;
    if (op->step->sort_keys.count > 0) TRY(sort_range(op, &rows, &distinct_keys));
    size_t head = MIN(op->step->window.reach, rows.rows), tail = MIN(head, rows.rows - head),
           middle = rows.rows - head - tail;

    Batch summary = batch_new(head + (middle > 0) + tail, op->column_count, &op->scratch);
    for (size_t c = 0; c < SUMMARY_ELEMENTS; c++)
        summary.columns[c] = vector_repeat(TYPE_LONG, (Value){0}, summary.rows, &op->scratch);
    summary.columns[SUMMARY_PLACE].constant = summary.columns[SUMMARY_DISTINCT_KEYS].constant = false;
    for (size_t i = 0; i < summary.rows; i++)
        summary.columns[SUMMARY_PLACE].u64[i] = (uint64_t)piece->partition << 32 | i;
    summary.columns[SUMMARY_DISTINCT_KEYS].u64[0] = distinct_keys;
    for (size_t f = 0, c = SUMMARY_ELEMENTS; f < op->step->window.functions.count; f++) {
        const StageFunction *function = &STEP_ITEMS(op, StageFunction, window.functions)[f];
        Rows *elements = &state->elements[f];
        if (!window_has_frame(function->kind)) continue;
        rows_clear(elements);
        TRY(frames_add_rows(elements, function, &rows, 0, head, false, &op->scratch));
        TRY(frames_add_rows(elements, function, &rows, head, middle, true, &op->scratch));
        TRY(frames_add_rows(elements, function, &rows, head + middle, tail, false, &op->scratch));
        for (size_t i = 0; i < elements->all.column_count; i++)
            summary.columns[c++] = elements->all.columns[i];
    }
    TRY(operator_emit_rows(op, &summary, batch_all_rows(&summary), &state->emitted));
    sorted_rows_clear(&state->held);
    return STATUS_OK;
}

static void summary_close(Operator *op) {
    Summariser *state = op->state;
    sorted_rows_free(&state->held);
    for (size_t f = 0; state->elements && f < op->step->window.functions.count; f++)
        rows_free(&state->elements[f]);
    arena_free(&state->emitted);
}

const OperatorType window_summary_operator = {sizeof(Summariser), summary_open, .push = summary_push,
                                              .end_piece = summary_end_piece, .close = summary_close};

static int compare_places(const void *a, const void *b, void *places) {
    uint64_t x = ((const uint64_t *)places)[*(const uint32_t *)a],
             y = ((const uint64_t *)places)[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

Status summaries_load(Summaries *summaries, Operator *op) {
    Rows *rows = &summaries->rows;
    const StageFunction *functions = STEP_ITEMS(op, StageFunction, window.functions);
    size_t column_count;
    const Type *types =
        window_summary_types(functions, op->step->window.functions.count, &op->run->arena, &column_count);
    rows_init(rows, types, column_count, PURPOSE);
    StoreCursor cursor = operator_read_store(op, 0, types, column_count);
    for (Batch batch; store_next(&cursor, &op->scratch, &batch);)
        TRY(rows_append(rows, &batch, batch_all_rows(&batch)));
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
