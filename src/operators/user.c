/* Runs a user-defined operator that takes rows, with one instance for each piece.
 *
 * A processor or an applier takes each batch as it comes. The others pull the rows of a group, which may be
 * larger than memory. So a piece is sorted into a store, with a partition for each side and a number for each
 * group, and user code reads that. */
#include "formats/user_object.h"
#include "operators/ranks.h"
#include "operators/sorted_rows.h"

typedef struct Side {
    StoreCursor cursor;
    Arena scratch;
} Side;

typedef struct User {
    UserObject object;
    const Batch *pending;
    Arena emitted;

    SortedRows held;
    Store *sorted;
    Type *stored_types; /* the input's, and the group's number */
    Side sides[2];
    int64_t group;
    LastKey key; /* of that group */
    Arena part;
} User;

static Status user_open(Operator *op) {
    User *self = op->state;
    if (op->step->user.input == USER_ROWS) return STATUS_OK;
    size_t count = op->step->held_columns.count;
    sorted_rows_init(&self->held, op, "the groups of a user-defined operator");
    self->key.exists = true; /* and is empty, so with no keys the one group has the number 0 */
    self->sorted = store_new(COUNT_OF(self->sides));
    self->stored_types = ARENA_NEW(&op->run->arena, Type, count + 1);
    memcpy(self->stored_types, STEP_ITEMS(op, Type, held_columns), count * sizeof(Type));
    self->stored_types[count] = type_of(TYPE_LONG);
    return STATUS_OK;
}

static Status next_rows(void *context, uint32_t side, Batch *batch) {
    User *self = context;
    if (!self->sorted) return user_take_pending(&self->pending, batch);
    *batch = (Batch){0};
    if (self->sides[side].cursor.has_ended) return STATUS_OK;
    return store_next(&self->sides[side].cursor, &self->sides[side].scratch, batch);
}

static Status emit_results(Operator *op) {
    User *self = op->state;
    if (!self->object.handle)
        TRY(user_object_open(&self->object, STEP_ITEMS(op, char, user_code), &(UserPorts){self, next_rows}));
    do {
        arena_reset(&self->emitted);
        Batch batch;
        TRY(user_object_run(&self->object, op->columns, op->column_count, &self->emitted, &batch));
        TRY(operator_emit_in_parts(op, &batch, &self->emitted));
    } while (!self->object.has_ended);
    return STATUS_OK;
}

static Status number_groups(Operator *op, const Batch *rows, int64_t *numbers) {
    User *self = op->state;
    SortOrder by_keys = self->held.runs.order;
    by_keys.count = op->step->keys.count;
    Str *keys;
    TRY(sort_keys_encode(&by_keys, rows, &self->part, &keys));
    const uint64_t *ties = find_ties(keys, rows->rows, &self->key, &self->part);
    for (size_t i = 0; i < rows->rows; i++) numbers[i] = self->group += !ties[i];
    return STATUS_OK;
}

static Status store_part(Operator *op, const Batch *rows) {
    User *self = op->state;
    Batch numbered = batch_new(rows->rows, rows->column_count + 1, &self->part);
    memcpy(numbered.columns, rows->columns, rows->column_count * sizeof *rows->columns);
    Vector groups = numbered.columns[rows->column_count] = vector_new(TYPE_LONG, rows->rows, &self->part);
    TRY(number_groups(op, rows, groups.i64));
    UserInput input = op->step->user.input;
    for (uint32_t side = 0; side < (input == USER_GROUPS ? 1 : 2); side++) {
        Batch own = numbered;
        if (input == USER_TWO_SIDES) {
            uint32_t *chosen = ARENA_ARRAY(&self->part, uint32_t, rows->rows), count = 0;
            for (uint32_t i = 0; i < rows->rows; i++)
                if (rows->columns[rows->column_count - 1].u64[i] == side) chosen[count++] = i;
            own = batch_gather(&numbered, (Selection){chosen, count}, &self->part);
        }
        if (own.rows > 0) TRY(store_add_rows(self->sorted, side, &own, 0, own.rows));
    }
    return STATUS_OK;
}

static Status store_sorted(void *context, const Batch *rows, const Str *keys) {
    (void)keys;
    Operator *op = context;
    User *self = op->state;
    for (size_t first = 0; first < rows->rows; first += BATCH_ROWS) {
        arena_reset(&self->part);
        Batch part = batch_slice(rows, first, BATCH_ROWS, &self->part);
        TRY(store_part(op, &part));
    }
    return STATUS_OK;
}

static Status user_push(Operator *op, const Batch *batch) {
    User *self = op->state;
    if (!self->sorted) {
        self->pending = batch;
        return emit_results(op);
    }
    Batch needed = batch_keep(batch, self->stored_types, &op->scratch);
    return self->held.runs.order.count > 0 ? sorted_rows_add(&self->held, op, &needed)
                                           : store_sorted(op, &needed, NULL);
}

static Status run_groups(Operator *op) {
    User *self = op->state;
    if (sorted_rows_count(&self->held) > 0) TRY(sorted_rows_take(&self->held, op, store_sorted));
    bool has_rows = self->sorted->partitions[0].rows + self->sorted->partitions[1].rows > 0;
    if (!has_rows && op->step->keys.count > 0) return STATUS_OK;
    for (size_t side = 0; side < COUNT_OF(self->sides); side++)
        self->sides[side].cursor =
            (StoreCursor){self->sorted, side, self->stored_types, op->step->held_columns.count + 1, true};
    TRY(emit_results(op));
    for (size_t side = 0; side < COUNT_OF(self->sides); side++) store_clear(self->sorted, side);
    return STATUS_OK;
}

static Status user_end_piece(Operator *op, const Piece *piece) {
    User *self = op->state;
    if (self->sorted && (op->step->keys.count > 0 || piece->source == op->step->user.source))
        TRY(run_groups(op));
    user_object_close(&self->object);
    return STATUS_OK;
}

static void user_close(Operator *op) {
    User *self = op->state;
    user_object_close(&self->object);
    arena_free(&self->emitted);
    if (!self->sorted) return;
    sorted_rows_free(&self->held);
    store_free(self->sorted);
    for (size_t side = 0; side < COUNT_OF(self->sides); side++) arena_free(&self->sides[side].scratch);
    buffer_free(&self->key.bytes);
    arena_free(&self->part);
}

const OperatorType user_operator = {sizeof(User), user_open, .push = user_push, .end_piece = user_end_piece,
                                    .close = user_close};
