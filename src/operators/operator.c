#include "operators/operator.h"

#include "base/memory.h"

#define MOST_BATCH_TEXT (8 * MIB)

Type *operator_key_types(const Operator *op, const Type *columns) {
    Type *types = ARENA_NEW(&op->run->arena, Type, op->step->keys.count);
    for (size_t k = 0; k < op->step->keys.count; k++) types[k] = columns[STEP_ITEMS(op, uint32_t, keys)[k]];
    return types;
}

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

Status operator_emit_in_parts(Operator *op, const Batch *batch, Arena *scratch) {
    if (batch->rows <= 1 ||
        batch_text_bytes(batch, 0, batch->rows) <= MIN(MOST_BATCH_TEXT, memory_limit() / 32))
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
