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

/* Beside its columns, a row has up to four slots, its places in the counting sort, and one column's copy. */
size_t join_table_bytes(const JoinTable *table, uint64_t rows, uint64_t bytes) {
    return rows * (table->rows.row_size + table->index.keys.row_size + 56) + 2 * bytes;
}

static Status add_rows(JoinTable *table, StoreCursor *cursor, size_t most_bytes, Exchange *exchange,
                       Arena *scratch, Buffer *numbers) {
    FOR_EACH_STORED(batch, cursor, scratch) {
        Batch keys = batch_pick(&batch, table->keys, table->key_count, scratch);
        size_t size = batch.rows * sizeof(uint32_t);
        TRY(key_index_add(&table->index, &keys, scratch, (uint32_t *)buffer_reserve(numbers, size)));
        numbers->size += size;
        TRY(rows_append(&table->rows, &batch, batch_all_rows(&batch)));
        TRY(exchange->poll(exchange));
        size_t text = arena_used(&table->rows.text) + arena_used(&table->index.keys.text);
        if (join_table_bytes(table, table->rows.all.rows, 0) + text > most_bytes) break;
    }
    return STATUS_OK;
}

Status join_table_load(JoinTable *table, StoreCursor *cursor, size_t most_bytes, uint64_t *rows_left,
                       Exchange *exchange, Arena *scratch) {
    key_index_clear(&table->index);
    rows_clear(&table->rows);
    memory_free(table->starts);
    table->starts = NULL;
    size_t expected = MIN(*rows_left, most_bytes / join_table_bytes(table, 1, 0) + BATCH_ROWS);
    TRY(rows_reserve(&table->rows, expected + 1));
    TRY(key_index_reserve(&table->index, expected));
    TRY(memory_ask(3 * expected * sizeof(uint32_t), PURPOSE));
    Buffer numbers = {0};
    buffer_reserve(&numbers, expected * sizeof(uint32_t));
    Status status = add_rows(table, cursor, most_bytes, exchange, scratch, &numbers);
    *rows_left -= table->row_count = table->rows.all.rows;
    if (!status.error) status = group_rows(table, (const uint32_t *)numbers.bytes);
    buffer_free(&numbers);
    return status.error ? status : rows_append_blank(&table->rows, table->has_null_row);
}
