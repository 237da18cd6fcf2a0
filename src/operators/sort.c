/* Sorts each range of a range shuffle, and gives the rows that OFFSET and FETCH ask for. */
#include "operators/sorted_rows.h"

typedef struct Sort {
    SortedRows held;
    Arena emitted;
} Sort;

static Status sort_open(Operator *op) {
    sorted_rows_init(&((Sort *)op->state)->held, op, "ORDER BY");
    return STATUS_OK;
}

static Status sort_push(Operator *op, const Batch *batch) {
    return sorted_rows_add(&((Sort *)op->state)->held, op, batch);
}

static Status sort_end_piece(Operator *op, const Piece *piece) {
    Sort *sort = op->state;
    const Batch *rows = &sort->held.rows.all;
    if (rows->rows == 0) return STATUS_OK;
    uint64_t first = MAX(op->step->kept.first, piece->first_row),
             end = MIN(op->step->kept.end, piece->first_row + rows->rows);
    if (first < end) {
        Sorting sorting;
        TRY(sorted_rows_sort(&sort->held, op, &sorting));
        TRY(operator_emit_rows(op, rows, (Selection){sorting.rows + (first - piece->first_row), end - first},
                               &sort->emitted));
    }
    sorted_rows_clear(&sort->held);
    return STATUS_OK;
}

static void sort_close(Operator *op) {
    Sort *sort = op->state;
    sorted_rows_free(&sort->held);
    arena_free(&sort->emitted);
}

const OperatorType sort_operator = {sizeof(Sort), sort_open, .push = sort_push, .end_piece = sort_end_piece,
                                    .close = sort_close};
