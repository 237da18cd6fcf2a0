#include "operators/operator.h"

#include "base/memory.h"

#define MOST_BATCH_TEXT (8 * MIB)

Status operator_emit(Operator *op, const Batch *batch) {
    op->rows += batch->rows;
    const uint32_t *consumers = STEP_ITEMS(op, uint32_t, consumers);
    for (size_t i = 0; i < op->step->consumers.count && batch->rows > 0; i++) {
        Operator *next = &op->run->operators[consumers[i]];
        if (next->step->consumers.count == 0) next->rows += batch->rows;
        arena_reset(&next->scratch);
        TRY(status_at(next->type->push(next, batch), next->step->pos));
    }
    return op->run->exchange->poll(op->run->exchange);
}

static size_t text_bytes(const Batch *batch) {
    size_t bytes = 0;
    for (const Vector *column = batch->columns; column < batch->columns + batch->column_count; column++)
        if (type_storage(column->type) == STORAGE_STRING) bytes += str_long_bytes(column->str, batch->rows);
    return bytes;
}

Status operator_emit_in_parts(Operator *op, const Batch *batch, Arena *scratch) {
    if (batch->rows <= 1 || text_bytes(batch) <= MIN(MOST_BATCH_TEXT, memory_limit() / 32))
        return operator_emit(op, batch);
    Batch first = batch_slice(batch, 0, batch->rows / 2, scratch),
          rest = batch_slice(batch, first.rows, SIZE_MAX, scratch);
    TRY(operator_emit_in_parts(op, &first, scratch));
    return operator_emit_in_parts(op, &rest, scratch);
}

Status operator_emit_rows(Operator *op, const Batch *rows, Selection selection, Arena *scratch) {
    for (size_t first = 0; first < selection.count; first += BATCH_ROWS) {
        arena_reset(scratch);
        size_t count = MIN(BATCH_ROWS, selection.count - first);
        Batch wanted = batch_keep(rows, op->columns, scratch);
        Batch batch = selection.rows
                          ? batch_gather(&wanted, (Selection){selection.rows + first, count}, scratch)
                          : batch_slice(&wanted, first, count, scratch);
        TRY(operator_emit_in_parts(op, &batch, scratch));
    }
    return STATUS_OK;
}
