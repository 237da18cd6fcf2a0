#include "operators/sorted_rows.h"

#include "base/memory.h"

static SortOrder order_of_runs(const Operator *op) {
    SortOrder given = step_sort_order(op);
    size_t key_count = op->step->keys.count;
    SortKey *keys = ARENA_NEW(&op->run->arena, SortKey, key_count + given.count);
    for (size_t k = 0; k < key_count; k++) keys[k].column = STEP_ITEMS(op, uint32_t, keys)[k];
    memcpy(keys + key_count, given.keys, given.count * sizeof *keys);
    return (SortOrder){keys, key_count + given.count, given.types};
}

void sorted_rows_init(SortedRows *sorted, const Operator *op, const char *purpose) {
    Arena *arena = &op->run->arena;
    SortOrder given = step_sort_order(op);
    size_t column_count = op->step->held_columns.count, key_count = op->step->keys.count,
           extra = key_count > 0;
    Type *types = ARENA_NEW(arena, Type, column_count + 1);
    SortKey *keys = ARENA_NEW(arena, SortKey, given.count + 1);
    memcpy(types, given.types, column_count * sizeof *types);
    types[column_count] = type_of(TYPE_UINT);
    keys[0].column = column_count;
    memcpy(keys + extra, given.keys, given.count * sizeof *keys);
    *sorted = (SortedRows){.order = {keys, given.count + extra, types},
                           .has_groups = extra,
                           .runs = {order_of_runs(op), column_count}};
    rows_init(&sorted->rows, types, column_count + extra, purpose);
    key_index_init(&sorted->groups, operator_key_types(op, types), key_count, purpose);
}

void sorted_rows_free(SortedRows *sorted) {
    rows_free(&sorted->rows);
    key_index_free(&sorted->groups);
    arena_free(&sorted->arena);
    runs_clear(&sorted->runs);
}

void sorted_rows_clear(SortedRows *sorted) {
    rows_clear(&sorted->rows);
    key_index_clear(&sorted->groups);
}

Status sorted_rows_number(SortedRows *sorted, Operator *op, const Batch *batch, Batch *numbered) {
    *numbered = *batch;
    if (!sorted->has_groups) return STATUS_OK;
    Batch keys = operator_keys(op, batch);
    uint32_t *numbers = ARENA_ARRAY(&op->scratch, uint32_t, batch->rows);
    TRY(key_index_add(&sorted->groups, &keys, &op->scratch, numbers));
    *numbered = batch_new(batch->rows, batch->column_count + 1, &op->scratch);
    memcpy(numbered->columns, batch->columns, batch->column_count * sizeof *batch->columns);
    Vector groups = numbered->columns[batch->column_count] = vector_new(TYPE_UINT, batch->rows, &op->scratch);
    for (size_t i = 0; i < keys.rows; i++) groups.u64[i] = numbers[i];
    return STATUS_OK;
}

static Status sort_by(SortedRows *sorted, const SortOrder *order, const Operator *op, Sorting *sorting) {
    arena_reset(&sorted->arena);
    TRY(sort_keys_encode(order, &sorted->rows.all, &sorted->arena, &sorting->keys));
    return sort_keys_order(sorting->keys, sorted->rows.all.rows, op->run->exchange, &sorted->arena,
                           &sorting->rows);
}

Status sorted_rows_sort(SortedRows *sorted, const Operator *op, Sorting *sorting) {
    return sort_by(sorted, &sorted->order, op, sorting);
}

/* The columns with their room to grow, a sorted copy or the keys, and the radix sort's entries. */
size_t sorted_rows_bytes(const SortedRows *sorted) {
    const Rows *rows = &sorted->rows;
    return rows->all.rows * (3 * rows->row_size + 64 + sorted->extra_row_bytes) +
           (2 + 2 * sorted->extra_text_copies) * arena_used(&rows->text) +
           2 * rows_bytes(&sorted->groups.keys);
}

static Batch without_groups(const SortedRows *sorted) {
    return (Batch){sorted->rows.all.rows, sorted->runs.column_count, sorted->rows.all.columns};
}

static Status end_run(SortedRows *sorted, const Operator *op) {
    Sorting sorting;
    TRY(sort_by(sorted, &sorted->runs.order, op, &sorting));
    Batch rows = without_groups(sorted);
    TRY(runs_add(&sorted->runs, &rows, sorting.rows));
    sorted_rows_clear(sorted);
    return STATUS_OK;
}

Status sorted_rows_add(SortedRows *sorted, Operator *op, const Batch *batch) {
    Batch numbered;
    TRY(sorted_rows_number(sorted, op, batch, &numbered));
    TRY(rows_append(&sorted->rows, &numbered, batch_all_rows(&numbered)));
    return sorted_rows_bytes(sorted) > op->share ? end_run(sorted, op) : STATUS_OK;
}

static Status take_held(SortedRows *sorted, Operator *op, SortedTaker take) {
    Sorting sorting;
    TRY(sort_by(sorted, &sorted->runs.order, op, &sorting));
    Batch all = without_groups(sorted);
    Selection order = {sorting.rows, all.rows};
    TRY(memory_ask(all.rows * (sorted->rows.row_size + sizeof(Str)), sorted->rows.purpose));
    Batch rows = batch_gather(&all, order, &sorted->arena);
    TRY(take(op, &rows,
             vector_gather(&(Vector){TYPE_BYTES, .str = sorting.keys}, order, &sorted->arena).str));
    sorted_rows_clear(sorted);
    return STATUS_OK;
}

Status sorted_rows_take(SortedRows *sorted, Operator *op, SortedTaker take) {
    if (!sorted_rows_overflowed(sorted)) return take_held(sorted, op, take);
    if (sorted->rows.all.rows > 0) TRY(end_run(sorted, op));
    rows_shrink(&sorted->rows);
    arena_free(&sorted->arena);
    return runs_merge(&sorted->runs, op, take, op);
}
