/* Window functions. Each piece holds whole window partitions or, with no PARTITION BY, one range of the only
 * one. Its rows are sorted, each function is computed for all of them at once, and they are passed on in
 * order. */
#include "base/memory.h"
#include "operators/sorted_rows.h"
#include "operators/window_summary.h"

#define PURPOSE "a window"

typedef struct FunctionRows {
    Rows elements, results;
    Batch summary; /* its columns of the summaries */
    Value overall; /* its one result, where all rows are one frame */
} FunctionRows;

typedef struct WindowState {
    SortedRows held;
    Summaries summaries;
    FunctionRows *functions;
    Arena emitted;
} WindowState;

/* The rows of one piece, in order. */
typedef struct Ordered {
    Batch rows;
    const uint32_t *starts; /* of each window partition, and then the row count */
    size_t partition_count;
    Sorting sorting;
    uint64_t rows_before; /* in other ranges of the same partition */
    Neighbours neighbours;
} Ordered;

/* With no keys to sort by, the summaries alone give each function's result. */
static bool has_one_frame(const Operator *op) { return op->step->store && op->step->sort_keys.count == 0; }

static Status compute_overall(Operator *op, const StageFunction *function, FunctionRows *rows) {
    const uint32_t whole[] = {0, rows->summary.rows};
    Vector result;
    TRY(rows_append(&rows->elements, &rows->summary, batch_all_rows(&rows->summary)));
    TRY(frames_evaluate(function, &(Frames){whole, 1, 0, 1}, &rows->elements, &rows->results, &op->run->arena,
                        &result));
    rows->overall = vector_get(&result, 0);

    return STATUS_OK;
}

static Status load_summaries(Operator *op) {
    WindowState *state = op->state;
    TRY(summaries_load(&state->summaries, op));
    const Batch *all = &state->summaries.rows.all;
    for (size_t f = 0, column = SUMMARY_ELEMENTS; f < op->step->window.functions.count && all->rows > 0;
         f++) {
        const StageFunction *function = &STEP_ITEMS(op, StageFunction, window.functions)[f];
        FunctionRows *rows = &state->functions[f];
        rows->summary = (Batch){all->rows, rows->elements.all.column_count, all->columns + column};
        column += rows->summary.column_count;
        if (has_one_frame(op) && window_has_frame(function->kind)) TRY(compute_overall(op, function, rows));
    }
    return STATUS_OK;
}

static Status window_open(Operator *op) {
    WindowState *state = op->state;
    sorted_rows_init(&state->held, op, PURPOSE);
    state->functions = ARENA_NEW(&op->run->arena, FunctionRows, op->step->window.functions.count);
    for (size_t f = 0; f < op->step->window.functions.count; f++) {
        frames_init_elements(&state->functions[f].elements,
                             &STEP_ITEMS(op, StageFunction, window.functions)[f]);
        frames_init_elements(&state->functions[f].results,
                             &STEP_ITEMS(op, StageFunction, window.functions)[f]);
    }
    return op->step->store ? load_summaries(op) : STATUS_OK;
}

static Status window_push(Operator *op, const Batch *batch) {
    return sorted_rows_add(&((WindowState *)op->state)->held, op, batch);
}

static Status order_rows(Operator *op, Ordered *ordered) {
    SortedRows *held = &((WindowState *)op->state)->held;
    size_t count = held->rows.all.rows;
    ordered->rows = held->rows.all;
    if (held->order.count > 0) {
        TRY(sorted_rows_sort(held, op, &ordered->sorting));
        TRY(memory_ask(rows_bytes(&held->rows), PURPOSE));
        ordered->rows =
            batch_gather(&held->rows.all, (Selection){ordered->sorting.rows, count}, &op->scratch);
    }
    uint32_t *starts = ARENA_NEW(&op->scratch, uint32_t, MAX(key_index_count(&held->groups), 1) + 1);
    for (size_t i = 0; i < count; i++) starts[sorted_rows_group(held, &ordered->rows, i) + 1] = i + 1;
    ordered->starts = starts;
    ordered->partition_count = MAX(key_index_count(&held->groups), 1);
    return STATUS_OK;
}

static bool ties_with_previous(const Ordered *ordered, size_t row) {
    const Sorting *sorting = &ordered->sorting;
    return !sorting->keys ||
           str_equal(&sorting->keys[sorting->rows[row - 1]], &sorting->keys[sorting->rows[row]]);
}

static void rank_partition(WindowKind kind, const Ordered *ordered, size_t start, size_t end, uint64_t *out) {
    const uint64_t base = ordered->rows_before + 1 - start;
    for (size_t i = start; i < end; i++) out[i] = base + i;
    if (kind == WINDOW_RANK)
        for (size_t i = start + 1; i < end; i++)
            out[i] = ties_with_previous(ordered, i) ? out[i - 1] : out[i];
    if (kind == WINDOW_LAST_PEER)
        for (size_t i = end - 1; i > start; i--)
            out[i - 1] = ties_with_previous(ordered, i) ? out[i] : out[i - 1];
    if (kind != WINDOW_DENSE_RANK) return;
    out[start] = ordered->neighbours.distinct_keys + 1;
    for (size_t i = start + 1; i < end; i++) out[i] = out[i - 1] + !ties_with_previous(ordered, i);
}

static Status compute_ranks(Operator *op, WindowKind kind, const Ordered *ordered, Vector *result) {
    TRY(memory_ask(ordered->rows.rows * sizeof(uint64_t), PURPOSE));
    *result = vector_new(TYPE_LONG, ordered->rows.rows, &op->scratch);
    for (size_t p = 0; p < ordered->partition_count; p++)
        rank_partition(kind, ordered, ordered->starts[p], ordered->starts[p + 1], result->u64);
    return STATUS_OK;
}

static Status compute_frames(Operator *op, const StageFunction *function, const Ordered *ordered,
                             FunctionRows *rows, Vector *result) {
    if (has_one_frame(op)) {
        *result = vector_repeat(op->columns[function->aggregate.result].id, rows->overall, ordered->rows.rows,
                                &op->scratch);
        return STATUS_OK;
    }
    const Batch summary = rows->summary;
    Rows *elements = &rows->elements;
    rows_clear(elements);
    rows_clear(&rows->results);
    Frames frames = {ordered->starts, ordered->partition_count, ordered->neighbours.before,
                     ordered->rows.rows};
    TRY(rows_append(elements, &summary, (Selection){NULL, ordered->neighbours.before}));
    TRY(frames_add_rows(elements, function, &ordered->rows, 0, ordered->rows.rows, false, &op->scratch));
    Batch after = batch_slice(&summary, ordered->neighbours.after, SIZE_MAX, &op->scratch);
    TRY(rows_append(elements, &after, batch_all_rows(&after)));
    const uint32_t whole[] = {0, elements->all.rows};
    if (summary.rows > 0) frames.starts = whole;
    return frames_evaluate(function, &frames, elements, &rows->results, &op->scratch, result);
}

static Status compute_functions(Operator *op, const Ordered *ordered, Batch *out) {
    WindowState *state = op->state;
    for (size_t f = 0; f < op->step->window.functions.count; f++) {
        const StageFunction *function = &STEP_ITEMS(op, StageFunction, window.functions)[f];
        Vector *result = &out->columns[function->aggregate.result];
        TRY(window_has_frame(function->kind)
                ? compute_frames(op, function, ordered, &state->functions[f], result)
                : compute_ranks(op, function->kind, ordered, result));
        TRY(op->run->exchange->poll(op->run->exchange));
    }
    return STATUS_OK;
}

static Status window_end_piece(Operator *op, const Piece *piece) {
    WindowState *state = op->state;
    if (state->held.rows.all.rows == 0) return STATUS_OK;
    arena_reset(&op->scratch);
    Ordered ordered = {.rows_before = state->held.has_groups ? 0 : piece->first_row};
    if (!has_one_frame(op)) ordered.neighbours = summaries_around(&state->summaries, piece->partition);
    TRY(order_rows(op, &ordered));
    Batch out = batch_new(ordered.rows.rows, op->column_count, &op->scratch);
    memcpy(out.columns, ordered.rows.columns, op->step->held_columns.count * sizeof *out.columns);
    TRY(compute_functions(op, &ordered, &out));
    TRY(operator_emit_rows(op, &out, batch_all_rows(&out), &state->emitted));
    sorted_rows_clear(&state->held);
    return STATUS_OK;
}

static void window_close(Operator *op) {
    WindowState *state = op->state;
    sorted_rows_free(&state->held);
    rows_free(&state->summaries.rows);
    for (size_t f = 0; state->functions && f < op->step->window.functions.count; f++) {
        rows_free(&state->functions[f].elements);
        rows_free(&state->functions[f].results);
    }
    arena_free(&state->emitted);
}

const OperatorType window_operator = {sizeof(WindowState), window_open, .push = window_push,
                                      .end_piece = window_end_piece, .close = window_close};
