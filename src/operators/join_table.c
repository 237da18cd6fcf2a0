#include "operators/join_table.h"

#include "base/memory.h"

#define PURPOSE "the smaller side of a join"

void join_table_init(JoinTable *table, const Type *columns, const Type *kept, size_t column_count,
                     const uint32_t *keys, size_t key_count, bool has_null_row) {
    *table = (JoinTable){.keys = keys, .key_count = key_count, .has_null_row = has_null_row};
    Type *key_types = memory_alloc(key_count * sizeof *key_types);
    for (size_t k = 0; k < key_count; k++) key_types[k] = columns[keys[k]];
    key_index_init(&table->index, key_types, key_count, PURPOSE);
    memory_free(key_types);
    rows_init(&table->rows, kept, column_count, PURPOSE);
    for (size_t c = 0; c < column_count && has_null_row; c++)
        if (kept[c].id != TYPE_NONE) rows_allow_nulls(&table->rows, c);
}

void join_table_free(JoinTable *table) {
    key_index_free(&table->index);
    rows_free(&table->rows);
    memory_free(table->starts);
}

/* A counting sort of the rows by their keys' numbers. */
static Status group_rows(JoinTable *table, const uint32_t *numbers) {
    size_t key_count = key_index_count(&table->index);
    uint32_t *starts = memory_zeroed((key_count + 2) * sizeof *starts);
    uint32_t *order = memory_alloc(table->row_count * sizeof *order);
    for (size_t row = 0; row < table->row_count; row++) starts[numbers[row] + 2]++;
    for (size_t key = 2; key < key_count + 2; key++) starts[key] += starts[key - 1];
    for (size_t row = 0; row < table->row_count; row++) order[starts[numbers[row] + 1]++] = row;
    Status status = rows_reorder(&table->rows, order);
    memory_free(order);
    if (key_count < table->row_count)
        table->starts = starts;
    else
        memory_free(starts);
    return status;
}

static Status add_rows(JoinTable *table, StoreCursor *cursor, Exchange *exchange, Arena *scratch,
                       uint32_t *numbers) {
    for (Batch batch; store_next(cursor, scratch, &batch); numbers += batch.rows) {
        Batch keys = batch_pick(&batch, table->keys, table->key_count, scratch);
        TRY(key_index_add(&table->index, &keys, scratch, numbers));
        TRY(rows_append(&table->rows, &batch, batch_all_rows(&batch)));
        TRY(exchange->poll(exchange));
    }
    return STATUS_OK;
}

Status join_table_load(JoinTable *table, StoreCursor *cursor, Exchange *exchange, Arena *scratch) {
    key_index_clear(&table->index);
    rows_clear(&table->rows);
    memory_free(table->starts);
    table->starts = NULL;
    table->row_count = cursor->store->partitions[cursor->partition].rows;
    TRY(rows_reserve(&table->rows, table->row_count + 1));
    TRY(key_index_reserve(&table->index, table->row_count));
    TRY(memory_ask(3 * table->row_count * sizeof(uint32_t), PURPOSE));
    uint32_t *numbers = memory_alloc(table->row_count * sizeof *numbers);
    Status status = add_rows(table, cursor, exchange, scratch, numbers);
    if (!status.error) status = group_rows(table, numbers);
    memory_free(numbers);
    return status.error ? status : rows_append_blank(&table->rows, table->has_null_row);
}
