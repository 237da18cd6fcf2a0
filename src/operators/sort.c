/* Sorts each range of a range shuffle, and gives the rows that OFFSET and FETCH ask for. */
#include "operators/sorted_rows.h"

typedef struct Sort {
    SortedRows held;
    uint64_t place; /* of the next sorted row, among all */
    Arena emitted;
} Sort;

static Status sort_open(Operator *op) {
    sorted_rows_init(&((Sort *)op->state)->held, op, "ORDER BY");
    return STATUS_OK;
}

static Status sort_push(Operator *op, const Batch *batch) {
    return sorted_rows_add(&((Sort *)op->state)->held, op, batch);
}

/* `order` is NULL for rows that are in order. */
static Status emit_kept(Operator *op, const Batch *rows, const uint32_t *order) {
    Sort *sort = op->state;
    uint64_t place = sort->place, first = MAX(op->step->kept.first, place),
             end = MIN(op->step->kept.end, place + rows->rows);
    sort->place += rows->rows;
    if (first >= end) return STATUS_OK;
    if (order)
        return operator_emit_rows(op, rows, (Selection){order + (first - place), end - first},
                                  &sort->emitted);
    arena_reset(&op->scratch);
    Batch kept = batch_slice(rows, first - place, end - first, &op->scratch);
    return operator_emit_rows(op, &kept, batch_all_rows(&kept), &sort->emitted);
}

static Status take_merged(void *op, const Batch *rows, const Str *keys) {
    (void)keys;
    return emit_kept(op, rows, NULL);
}

static Status sort_end_piece(Operator *op, const Piece *piece) {
    Sort *sort = op->state;
    uint64_t count = sorted_rows_count(&sort->held);
    if (count == 0) return STATUS_OK;
    sort->place = piece->first_row;
    if (MAX(op->step->kept.first, sort->place) < MIN(op->step->kept.end, sort->place + count)) {
        if (sorted_rows_overflowed(&sort->held)) return sorted_rows_take(&sort->held, op, take_merged);
        Sorting sorting;
        TRY(sorted_rows_sort(&sort->held, op, &sorting));
        TRY(emit_kept(op, &sort->held.rows.all, sorting.rows));
    }
    sorted_rows_clear(&sort->held);
    runs_clear(&sort->held.runs);
    return STATUS_OK;
}

static void sort_close(Operator *op) {
    Sort *sort = op->state;
    sorted_rows_free(&sort->held);
    arena_free(&sort->emitted);
}

const OperatorType sort_operator = {sizeof(Sort), sort_open, .push = sort_push, .end_piece = sort_end_piece,
                                    .close = sort_close};
