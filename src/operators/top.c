/* Drops the rows that cannot be among the first few of their group, before they are shuffled.
 *
 * Rows are collected, and now and then sorted and cut down. A group that has enough rows gets a bound, by
 * which most later rows are dropped at sight. With too many groups for that to pay, or more first rows than
 * it can hold, rows are just passed on.
 */
#include "operators/aggregate_states.h"
#include "operators/sorted_rows.h"

#define PURPOSE "the first rows of a sort"
#define MOST_GROUPED_BYTES (8 * MIB)

typedef struct Top {
    SortedRows held;
    Rows bounds; /* for each group, the sort key of its last row that counts, or null. The text is the last
                    sort's */
    size_t rows_after_cut;
    bool passes_all;
    Arena emitted;
} Top;

static Status top_open(Operator *op) {
    Top *top = op->state;
    sorted_rows_init(&top->held, op, PURPOSE);
    aggregate_states_init(&top->bounds, &(Type){TYPE_BYTES, true}, 1, PURPOSE);
    return STATUS_OK;
}

static Status cover_new_groups(Top *top) {
    return rows_append_blank(&top->bounds, MAX(key_index_count(&top->held.groups), 1) - top->bounds.all.rows);
}

/* Leaves the rows to keep at the front of the order, and returns how many they are. */
static size_t select_best(Top *top, const Step *step, Sorting sorting) {
    const Batch *rows = &top->held.rows.all;
    size_t kept = 0, group = SIZE_MAX, previous = 0;
    uint64_t position = 0, rank = 0;
    for (size_t i = 0; i < rows->rows; i++) {
        size_t row = sorting.rows[i], row_group = sorted_rows_group(&top->held, rows, row);
        if (row_group != group) position = rank = 0;
        bool ties = position++ > 0 && step->kept.counting != WINDOW_ROW_NUMBER &&
                    str_equal(&sorting.keys[row], &sorting.keys[previous]);
        if (!ties) rank = step->kept.counting == WINDOW_DENSE_RANK ? rank + 1 : position;
        group = row_group;
        previous = row;
        if (rank > step->kept.end) continue;
        sorting.rows[kept++] = row;
        if ((step->kept.counting == WINDOW_DENSE_RANK ? rank : position) == step->kept.end)
            vector_set(top->bounds.all.columns, group, (Value){.str = sorting.keys[row]});
    }
    return kept;
}

static Status cut_down(Operator *op) {
    Top *top = op->state;
    Sorting sorting;
    TRY(sorted_rows_sort(&top->held, op, &sorting));
    top->rows_after_cut = select_best(top, op->step, sorting);
    Rows all = top->held.rows;
    rows_init(&top->held.rows, top->held.order.types, all.all.column_count, PURPOSE);
    Status status = rows_append(&top->held.rows, &all.all, (Selection){sorting.rows, top->rows_after_cut});
    rows_free(&all);
    return status;
}

static Status emit_held(Operator *op) {
    Top *top = op->state;
    Batch rows = {top->held.rows.all.rows, op->column_count, top->held.rows.all.columns};
    TRY(operator_emit_rows(op, &rows, batch_all_rows(&rows), &top->emitted));
    sorted_rows_clear(&top->held);
    return STATUS_OK;
}

static Status hold_candidates(Operator *op, const Batch *batch) {
    Top *top = op->state;
    Batch numbered;
    Str *keys;
    TRY(sorted_rows_number(&top->held, op, batch, &numbered));
    TRY(cover_new_groups(top));
    TRY(sort_keys_encode(&top->held.order, &numbered, &op->scratch, &keys));
    const Vector *bounds = top->bounds.all.columns;
    const int worst = op->step->kept.counting == WINDOW_ROW_NUMBER ? -1 : 0;
    uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    size_t count = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        size_t group = sorted_rows_group(&top->held, &numbered, i);
        if (bounds->nulls[group] || str_compare(&keys[i], &bounds->str[group]) <= worst) rows[count++] = i;
    }
    return rows_append(&top->held.rows, &numbered, (Selection){rows, count});
}

static Status top_push(Operator *op, const Batch *batch) {
    Top *top = op->state;
    if (op->step->kept.end == 0) return STATUS_OK;
    if (top->passes_all) return operator_emit(op, batch);
    TRY(hold_candidates(op, batch));
    if (top->held.rows.all.rows < 2 * top->rows_after_cut + BATCH_ROWS &&
        sorted_rows_bytes(&top->held) < op->share)
        return STATUS_OK;
    TRY(cut_down(op));
    top->passes_all = sorted_rows_bytes(&top->held) > op->share / 2 ||
                      (top->held.has_groups && rows_bytes(&top->held.rows) > MOST_GROUPED_BYTES);
    return top->passes_all ? emit_held(op) : STATUS_OK;
}

static Status top_finish(Operator *op) {
    if (((Top *)op->state)->held.rows.all.rows == 0) return STATUS_OK;
    TRY(cut_down(op));
    return emit_held(op);
}

static void top_close(Operator *op) {
    Top *top = op->state;
    sorted_rows_free(&top->held);
    rows_free(&top->bounds);
    arena_free(&top->emitted);
}

const OperatorType top_operator = {sizeof(Top), top_open, .push = top_push, .finish = top_finish,
                                   .close = top_close};
