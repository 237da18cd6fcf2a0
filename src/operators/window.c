/* Window functions. Each piece holds whole window partitions or, with no PARTITION BY, one range of the only
 * one. Its rows are sorted, each function is computed for all of them at once, and they are passed on in
 * order.
 *
 * A piece that is too large for that comes out of a merge in batches. The partitions that lie within a batch
 * are computed in the same way, and the others each as a LongPartition. */
#include "base/memory.h"
#include "operators/long_partition.h"
#include "operators/sorted_rows.h"

#define PURPOSE "a window"

typedef struct WindowState {
    SortedRows held;
    Summaries summaries;
    FunctionRows *functions;
    bool sees_ties;
    Neighbours neighbours; /* of the piece */
    LongPartition open;    /* the partition that the merge's last batch ended in */
    LastKey last_row, last_partition;
    Arena emitted;
} WindowState;

/* Whole window partitions, or a whole range, in order. */
typedef struct Ordered {
    Batch rows;
    const uint32_t *starts; /* of each window partition, and then the row count */
    size_t partition_count;
    const uint64_t *ties; /* see ranks_fill */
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
    for (size_t f = 0, column = SUMMARY_ELEMENTS; f < function_count(op) && all->rows > 0; f++) {
        const StageFunction *function = function_at(op, f);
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
    state->functions = ARENA_NEW(&op->run->arena, FunctionRows, function_count(op));
    for (size_t f = 0; f < function_count(op); f++) {
        const StageFunction *function = function_at(op, f);
        frames_init_elements(&state->functions[f].elements, function);
        frames_init_elements(&state->functions[f].results, function);
        state->sees_ties |= window_sees_ties(function);
        state->held.extra_row_bytes +=
            window_has_frame(function->kind) ? FUNCTION_ROW_BYTES : 2 * sizeof(uint64_t);
        state->held.extra_text_copies += type_storage(function->aggregate.argument_type) == STORAGE_STRING;
    }
    long_partition_init(&state->open, op, state->functions);
    return op->step->store ? load_summaries(op) : STATUS_OK;
}

static Status window_begin_piece(Operator *op, const Piece *piece) {
    WindowState *state = op->state;
    if (state->held.has_groups || stage_step(op->run->stage, piece->source)->kind != STEP_READ)
        return STATUS_OK;
    state->neighbours =
        has_one_frame(op) ? (Neighbours){0} : summaries_around(&state->summaries, piece->partition);
    state->neighbours.rows = piece->first_row;
    return STATUS_OK;
}

static Status compute_ranks(Operator *op, WindowKind kind, const Ordered *ordered, Vector *result) {
    const Neighbours *around = &((WindowState *)op->state)->neighbours;
    TRY(memory_ask(ordered->rows.rows * sizeof(uint64_t), PURPOSE));
    *result = vector_new(TYPE_LONG, ordered->rows.rows, &op->scratch);
    for (size_t p = 0; p < ordered->partition_count; p++) {
        size_t start = ordered->starts[p], count = ordered->starts[p + 1] - start;
        ranks_fill(kind, ordered->ties ? ordered->ties + start : NULL, count,
                   (RankEdges){around->rows, 0, around->distinct_keys, around->rows + count},
                   result->u64 + start);
    }
    return STATUS_OK;
}

static bool takes_whole_partitions(const StageFunction *function) {
    return function->kind == WINDOW_AGGREGATE && function->first == -FRAME_UNBOUNDED &&
           function->last == FRAME_UNBOUNDED;
}

/* One state for each partition is enough. */
static Status compute_totals(Operator *op, const StageFunction *function, const Ordered *ordered,
                             Rows *totals, Vector *result) {
    const size_t count = ordered->rows.rows;
    TRY(memory_ask(count * (sizeof(uint32_t) + sizeof(Str)), PURPOSE));
    uint32_t *partitions = ARENA_ARRAY(&op->scratch, uint32_t, count);
    for (size_t p = 0; p < ordered->partition_count; p++)
        for (size_t i = ordered->starts[p], end = ordered->starts[p + 1]; i < end; i++) partitions[i] = p;
    rows_clear(totals);
    TRY(rows_append_blank(totals, ordered->partition_count));
    TRY(aggregate_update(&function->aggregate, &ordered->rows,
                         (Grouping){partitions, NULL, count, &totals->text}, totals->all.columns));
    TRY(aggregate_result(&function->aggregate, totals->all.columns, totals->all.rows, &op->scratch, result));
    *result = vector_without_needless_nulls(*result, totals->all.rows);
    *result = vector_gather(result, (Selection){partitions, count}, &op->scratch);
    return STATUS_OK;
}

static Status compute_frames(Operator *op, const StageFunction *function, const Ordered *ordered,
                             FunctionRows *rows, Vector *result) {
    if (has_one_frame(op)) {
        *result = vector_repeat(op->columns[function->aggregate.result].id, rows->overall, ordered->rows.rows,
                                &op->scratch);
        return STATUS_OK;
    }
    const Neighbours *around = &((WindowState *)op->state)->neighbours;
    const Batch summary = rows->summary;
    if (summary.rows == 0 && takes_whole_partitions(function))
        return compute_totals(op, function, ordered, &rows->results, result);
    Rows *elements = &rows->elements;
    rows_clear(elements);
    rows_clear(&rows->results);
    Frames frames = {ordered->starts, ordered->partition_count, around->before, ordered->rows.rows};
    TRY(rows_append(elements, &summary, (Selection){NULL, around->before}));
    TRY(frames_add_rows(elements, function, &ordered->rows, 0, ordered->rows.rows, &op->scratch));
    Batch after = batch_slice(&summary, around->after, SIZE_MAX, &op->scratch);
    TRY(rows_append(elements, &after, batch_all_rows(&after)));
    const uint32_t whole[] = {0, elements->all.rows};
    if (summary.rows > 0) frames.starts = whole;
    return frames_evaluate(function, &frames, elements, &rows->results, &op->scratch, result);
}

static Status emit_ordered(Operator *op, const Ordered *ordered) {
    WindowState *state = op->state;
    Batch out = batch_new(ordered->rows.rows, op->column_count, &op->scratch);
    memcpy(out.columns, ordered->rows.columns, op->step->held_columns.count * sizeof *out.columns);
    for (size_t f = 0; f < function_count(op); f++) {
        const StageFunction *function = function_at(op, f);
        Vector *result = &out.columns[function->aggregate.result];
        TRY(window_has_frame(function->kind)
                ? compute_frames(op, function, ordered, &state->functions[f], result)
                : compute_ranks(op, function->kind, ordered, result));
        if (function->range.has_peers)
            *result = frames_share_with_peers(function, result, ordered->ties, out.rows, &op->scratch);
        TRY(op->run->exchange->poll(op->run->exchange));
    }
    return operator_emit_rows(op, &out, batch_all_rows(&out), &state->emitted);
}

static Status window_push(Operator *op, const Batch *batch) {
    WindowState *state = op->state;
    if (!has_one_frame(op)) return sorted_rows_add(&state->held, op, batch);
    TRY(emit_ordered(op, &(Ordered){*batch, (const uint32_t[]){0, batch->rows}, 1}));
    state->neighbours.rows += batch->rows;
    return STATUS_OK;
}

/* Rows with no sort keys are often in order already: an earlier window had the same partitions. */
static bool needs_sort(const SortedRows *held) {
    if (held->order.count != 1 || !held->has_groups) return held->order.count > 0;
    for (size_t i = 1; i < held->rows.all.rows; i++)
        if (sorted_rows_group(held, &held->rows.all, i) < sorted_rows_group(held, &held->rows.all, i - 1))
            return true;
    return false;
}

static Status emit_held(Operator *op) {
    WindowState *state = op->state;
    SortedRows *held = &state->held;
    size_t count = held->rows.all.rows;
    Ordered ordered = {held->rows.all, .partition_count = MAX(key_index_count(&held->groups), 1)};
    if (needs_sort(held) || (state->sees_ties && held->has_groups)) {
        Sorting sorting;
        TRY(sorted_rows_sort(held, op, &sorting));
        TRY(memory_ask(count * (held->rows.row_size + sizeof(uint64_t)), PURPOSE));
        ordered.rows = batch_gather(&held->rows.all, (Selection){sorting.rows, count}, &op->scratch);
        uint64_t *ties = state->sees_ties ? ARENA_NEW(&op->scratch, uint64_t, count) : NULL;
        for (size_t i = 1; ties && i < count; i++)
            ties[i] = str_equal(&sorting.keys[sorting.rows[i - 1]], &sorting.keys[sorting.rows[i]]);
        ordered.ties = ties;
    }
    uint32_t *starts = ARENA_NEW(&op->scratch, uint32_t, ordered.partition_count + 1);
    for (size_t i = 0; i < count; i++) starts[sorted_rows_group(held, &ordered.rows, i) + 1] = i + 1;
    ordered.starts = starts;
    return emit_ordered(op, &ordered);
}

/* The rows that start a window partition. */
static Status find_starts(Operator *op, const Batch *rows, uint32_t **starts, size_t *count) {
    WindowState *state = op->state;
    SortOrder partition_order = state->held.runs.order;
    partition_order.count = op->step->keys.count;
    Str *keys;
    TRY(sort_keys_encode(&partition_order, rows, &op->scratch, &keys));
    const uint64_t *continues = find_ties(keys, rows->rows, &state->last_partition, &op->scratch);
    *starts = ARENA_ARRAY(&op->scratch, uint32_t, rows->rows);
    *count = 0;
    for (size_t i = 0; i < rows->rows; i++)
        if (!continues[i]) (*starts)[(*count)++] = i;
    return STATUS_OK;
}

static Status take_merged(void *context, const Batch *rows, const Str *keys) {
    Operator *op = context;
    WindowState *state = op->state;
    arena_reset(&op->scratch);
    const uint64_t *ties = find_ties(keys, rows->rows, &state->last_row, &op->scratch);
    uint32_t *starts;
    size_t count;
    TRY(find_starts(op, rows, &starts, &count));
    if (count == 0) return long_partition_add(&state->open, rows, ties, 0, rows->rows);
    size_t first = starts[0], end = starts[count - 1];
    TRY(long_partition_add(&state->open, rows, ties, 0, first));
    TRY(long_partition_emit(&state->open, state->neighbours));
    for (size_t p = 0; p < count; p++) starts[p] -= first;
    if (count > 1)
        TRY(emit_ordered(op, &(Ordered){batch_slice(rows, first, end - first, &op->scratch), starts,
                                        count - 1, ties + first}));
    return long_partition_add(&state->open, rows, ties, end, rows->rows);
}

static Status window_end_piece(Operator *op, const Piece *piece) {
    (void)piece;
    WindowState *state = op->state;
    if (sorted_rows_count(&state->held) == 0) return STATUS_OK;
    arena_reset(&op->scratch);
    if (sorted_rows_overflowed(&state->held)) {
        state->last_row.exists = state->last_partition.exists = false;
        TRY(sorted_rows_take(&state->held, op, take_merged));
        return long_partition_emit(&state->open, state->neighbours);
    }
    TRY(emit_held(op));
    sorted_rows_clear(&state->held);
    return STATUS_OK;
}

static void window_close(Operator *op) {
    WindowState *state = op->state;
    sorted_rows_free(&state->held);
    rows_free(&state->summaries.rows);
    for (size_t f = 0; state->functions && f < function_count(op); f++) {
        rows_free(&state->functions[f].elements);
        rows_free(&state->functions[f].results);
    }
    long_partition_free(&state->open);
    buffer_free(&state->last_row.bytes);
    buffer_free(&state->last_partition.bytes);
    arena_free(&state->emitted);
}

const OperatorType window_operator = {sizeof(WindowState), window_open,      window_begin_piece,
                                      window_push,         window_end_piece, .close = window_close};
