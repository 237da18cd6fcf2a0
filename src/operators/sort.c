/* The two operators of ORDER BY: one sorts each range of a range shuffle, and one keeps a rank's best rows
 * where only a few are fetched. */
#include "column/rows.h"
#include "operators/sort_keys.h"

typedef struct Sort {
    Rows rows;
    Arena keys, emitted;
    bool has_bound; /* top-n: enough rows were seen that come no later than `bound` */
    Str bound;      /* in `keys` */
} Sort;

static Status order_rows(Operator *op, Str **keys, uint32_t **order) {
    Sort *sort = op->state;
    arena_reset(&sort->keys);
    TRY(sort_keys_encode(op, &sort->rows.all, &sort->keys, keys));
    return sort_keys_order(*keys, sort->rows.all.rows, op->run->exchange, &sort->keys, order);
}

static Status sort_open(Operator *op) {
    rows_init(&((Sort *)op->state)->rows, STEP_ITEMS(op, Type, held_columns), op->column_count, "ORDER BY");
    return STATUS_OK;
}

static Status sort_push(Operator *op, const Batch *batch) {
    return rows_append(&((Sort *)op->state)->rows, batch, batch_all_rows(batch));
}

static Status sort_end_piece(Operator *op, const Piece *piece) {
    Sort *sort = op->state;
    size_t count = sort->rows.all.rows;
    if (count == 0) return STATUS_OK;
    uint64_t first = MAX(op->step->kept.first, piece->first_row),
             end = MIN(op->step->kept.end, piece->first_row + count);
    if (first < end) {
        Str *keys;
        uint32_t *order;
        TRY(order_rows(op, &keys, &order));
        TRY(operator_emit_rows(op, &sort->rows.all,
                               (Selection){order + (first - piece->first_row), end - first}, &sort->emitted));
    }
    rows_clear(&sort->rows);
    return STATUS_OK;
}

static Status keep_best(Operator *op) {
    Sort *sort = op->state;
    size_t wanted = op->step->kept.end;
    if (sort->rows.all.rows <= wanted) return STATUS_OK;
    Str *keys;
    uint32_t *order;
    TRY(order_rows(op, &keys, &order));
    sort->has_bound = true;
    sort->bound = keys[order[wanted - 1]];
    Rows all = sort->rows;
    TRY(sort_open(op));
    Status status = rows_append(&sort->rows, &all.all, (Selection){order, wanted});
    rows_free(&all);
    return status;
}

static Status top_push(Operator *op, const Batch *batch) {
    Sort *sort = op->state;
    if (op->step->kept.end == 0) return STATUS_OK;
    Selection candidates = batch_all_rows(batch);
    if (sort->has_bound) {
        Str *keys;
        TRY(sort_keys_encode(op, batch, &op->scratch, &keys));
        uint32_t *rows = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
        candidates = (Selection){rows, 0};
        for (size_t i = 0; i < batch->rows; i++)
            if (str_compare(&keys[i], &sort->bound) < 0) rows[candidates.count++] = i;
    }
    TRY(rows_append(&sort->rows, batch, candidates));
    return sort->rows.all.rows >= 2 * op->step->kept.end + BATCH_ROWS ? keep_best(op) : STATUS_OK;
}

static Status top_finish(Operator *op) {
    Sort *sort = op->state;
    TRY(keep_best(op));
    return operator_emit_rows(op, &sort->rows.all, batch_all_rows(&sort->rows.all), &sort->emitted);
}

static void sort_close(Operator *op) {
    Sort *sort = op->state;
    rows_free(&sort->rows);
    arena_free(&sort->keys);
    arena_free(&sort->emitted);
}

const OperatorType sort_operator = {sizeof(Sort), sort_open, .push = sort_push, .end_piece = sort_end_piece,
                                    .close = sort_close};
const OperatorType top_operator = {sizeof(Sort), sort_open, .push = top_push, .finish = top_finish,
                                   .close = sort_close};
