/* Gives each row several times over: once for each position in its arrays, or as often as a column says. */
#include "column/collection.h"
#include "operators/operator.h"

typedef struct Explode {
    uint32_t rows[BATCH_ROWS]; /* of the input, for each row that is to be emitted */
    size_t count;
    Vector *items;  /* for each array */
    size_t counted; /* the array that tells the length of all: the first that is wanted, if any is */
    Arena emitted;
} Explode;

static Status explode_open(Operator *op) {
    Explode *explode = op->state;
    size_t array_count = op->step->explode.array_count;
    explode->items = ARENA_NEW(&op->run->arena, Vector, array_count);
    for (size_t a = 0; a < array_count; a++) {
        explode->items[a] =
            vector_new(op->columns[op->column_count - array_count + a].id, BATCH_ROWS, &op->run->arena);
        explode->items[a].nulls = arena_alloc(&op->run->arena, BATCH_ROWS);
        if (explode->items[explode->counted].type == TYPE_NONE && explode->items[a].type != TYPE_NONE)
            explode->counted = a;
    }
    return STATUS_OK;
}

static Status emit_rows(Operator *op, const Batch *input) {
    Explode *explode = op->state;
    arena_reset(&explode->emitted);
    Batch out = batch_new(explode->count, op->column_count, &explode->emitted);
    size_t input_count = op->column_count - op->step->explode.array_count;
    for (size_t c = 0; c < op->column_count; c++) {
        if (op->columns[c].id == TYPE_NONE) continue;
        out.columns[c] =
            c < input_count
                ? vector_gather(&input->columns[c], (Selection){explode->rows, out.rows}, &explode->emitted)
                : vector_without_needless_nulls(explode->items[c - input_count], out.rows);
    }
    explode->count = 0;
    return operator_emit_in_parts(op, &out, &explode->emitted);
}

/* With no items, the row gets nulls. */
static void add_rows(Operator *op, const Batch *input, size_t row, size_t first, size_t count,
                     bool has_items) {
    Explode *explode = op->state;
    const uint32_t *arrays = STEP_ITEMS(op, uint32_t, keys);
    for (size_t a = 0; a < op->step->explode.array_count; a++) {
        Vector *items = &explode->items[a];
        if (items->type == TYPE_NONE) continue;
        if (has_items)
            array_unpack(&input->columns[arrays[a]].str[row], first, count, items, explode->count);
        else
            vector_set(items, explode->count, (Value){.is_null = true});
    }
    for (size_t i = 0; i < count; i++) explode->rows[explode->count + i] = row;
    explode->count += count;
}

static Status explode_push(Operator *op, const Batch *batch) {
    Explode *explode = op->state;
    const Vector *first_key = &batch->columns[STEP_ITEMS(op, uint32_t, keys)[explode->counted]];
    for (size_t row = 0; row < batch->rows; row++) {
        size_t items = op->step->explode.array_count ? array_count(&first_key->str[row])
                                                     : (size_t)MAX(first_key->i64[row], 0);
        size_t wanted = MAX(items, op->step->explode.keeps_empty);
        for (size_t done = 0, count; done < wanted; done += count) {
            count = MIN(wanted - done, BATCH_ROWS - explode->count);
            add_rows(op, batch, row, done, count, items > 0);
            if (explode->count == BATCH_ROWS) TRY(emit_rows(op, batch));
        }
    }
    return emit_rows(op, batch);
}

static void explode_close(Operator *op) { arena_free(&((Explode *)op->state)->emitted); }

const OperatorType explode_operator = {sizeof(Explode), explode_open, .push = explode_push,
                                       .close = explode_close};
