#include "operators/sorted_rows.h"

void sorted_rows_init(SortedRows *sorted, const Operator *op, const char *purpose) {
    Arena *arena = &op->run->arena;
    SortOrder given = step_sort_order(op);
    size_t column_count = op->step->held_columns.count, key_count = op->step->keys.count,
           extra = key_count > 0;
    Type *types = ARENA_NEW(arena, Type, column_count + 1), *key_types = ARENA_NEW(arena, Type, key_count);
    SortKey *keys = ARENA_NEW(arena, SortKey, given.count + 1);
    memcpy(types, given.types, column_count * sizeof *types);
    types[column_count] = type_of(TYPE_UINT);
    keys[0].column = column_count;
    memcpy(keys + extra, given.keys, given.count * sizeof *keys);
    for (size_t k = 0; k < key_count; k++) key_types[k] = types[STEP_ITEMS(op, uint32_t, keys)[k]];
    *sorted = (SortedRows){.order = {keys, given.count + extra, types}, .has_groups = extra};
    rows_init(&sorted->rows, types, column_count + extra, purpose);
    key_index_init(&sorted->groups, key_types, key_count, purpose);
}

void sorted_rows_free(SortedRows *sorted) {
    rows_free(&sorted->rows);
    key_index_free(&sorted->groups);
    arena_free(&sorted->arena);
}

void sorted_rows_clear(SortedRows *sorted) {
    rows_clear(&sorted->rows);
    key_index_clear(&sorted->groups);
}

Status sorted_rows_number(SortedRows *sorted, Operator *op, const Batch *batch, Batch *numbered) {
    *numbered = *batch;
    if (!sorted->has_groups) return STATUS_OK;
    Batch keys = batch_pick(batch, STEP_ITEMS(op, uint32_t, keys), op->step->keys.count, &op->scratch);
    uint32_t *numbers = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    TRY(key_index_add(&sorted->groups, &keys, &op->scratch, numbers));
    *numbered = batch_new(batch->rows, batch->column_count + 1, &op->scratch);
    memcpy(numbered->columns, batch->columns, batch->column_count * sizeof *batch->columns);
    Vector groups = numbered->columns[batch->column_count] = vector_new(TYPE_UINT, batch->rows, &op->scratch);
    for (size_t i = 0; i < keys.rows; i++) groups.u64[i] = numbers[i];
    return STATUS_OK;
}

Status sorted_rows_add(SortedRows *sorted, Operator *op, const Batch *batch) {
    Batch numbered;
    TRY(sorted_rows_number(sorted, op, batch, &numbered));
    return rows_append(&sorted->rows, &numbered, batch_all_rows(&numbered));
}

Status sorted_rows_sort(SortedRows *sorted, const Operator *op, Sorting *sorting) {
    arena_reset(&sorted->arena);
    TRY(sort_keys_encode(&sorted->order, &sorted->rows.all, &sorted->arena, &sorting->keys));
    return sort_keys_order(sorting->keys, sorted->rows.all.rows, op->run->exchange, &sorted->arena,
                           &sorting->rows);
}
