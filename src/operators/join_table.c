#include "operators/join_table.h"

#include "base/memory.h"
#include "operators/counting_sort.h"

#define PURPOSE "the smaller side of a join"
enum { DENSE_BYTES_PER_ROW = 40 }; /* about what the index would take */

void join_table_init(JoinTable *table, const Type *columns, const Type *kept, size_t column_count,
                     const uint32_t *keys, size_t key_count, bool has_null_row, bool needs_index) {
    *table = (JoinTable){.keys = keys, .key_count = key_count, .has_null_row = has_null_row};
    Type *key_types = memory_alloc(key_count * sizeof *key_types);
    for (size_t k = 0; k < key_count; k++) key_types[k] = columns[keys[k]];
    key_index_init(&table->index, key_types, key_count, PURPOSE);
    table->may_be_dense = !needs_index && key_count == 1 && type_storage(key_types[0].id) != STORAGE_STRING;
    rows_init(&table->words, key_types, key_count, PURPOSE);
    memory_free(key_types);
    rows_init(&table->rows, kept, column_count, PURPOSE);
    for (size_t c = 0; c < column_count && has_null_row; c++)
        if (kept[c].id != TYPE_NONE) rows_allow_nulls(&table->rows, c);
}

void join_table_free(JoinTable *table) {
    key_index_free(&table->index);
    dense_keys_free(&table->dense);
    key_sieve_free(&table->sieve);
    rows_free(&table->words);
    rows_free(&table->rows);
    memory_free(table->starts);
}

/* Orders the rows by their keys' numbers. */
static Status group_rows(JoinTable *table, const uint32_t *numbers) {
    size_t key_count = join_table_key_count(table), in_place = 0;
    while (in_place < table->row_count && numbers[in_place] == in_place) in_place++;
    if (in_place == table->row_count) return STATUS_OK;
    uint32_t *starts = memory_zeroed((key_count + 2) * sizeof *starts);
    uint32_t *order = memory_alloc(table->row_count * sizeof *order);
    counting_sort(numbers, table->row_count, key_count, starts, order);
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

static Status add_keys(JoinTable *table, const Batch *keys, Arena *scratch, Buffer *numbers) {
    size_t size = keys->rows * sizeof(uint32_t);
    uint32_t *end = (uint32_t *)buffer_reserve(numbers, size);
    numbers->size += size;
    return key_index_add(&table->index, keys, scratch, end);
}

static Status number_words(JoinTable *table, Exchange *exchange, Arena *scratch, Buffer *numbers) {
    const Batch *words = &table->words.all;
    TRY(dense_keys_make(&table->dense, &table->words, DENSE_BYTES_PER_ROW * words->rows + table->dense_room));
    if (table->dense.cells) {
        dense_keys_find(&table->dense, words->columns, words->rows,
                        (uint32_t *)buffer_reserve(numbers, words->rows * sizeof(uint32_t)));
        return STATUS_OK;
    }
    TRY(key_index_reserve(&table->index, words->rows));
    for (size_t first = 0; first < words->rows; first += BATCH_ROWS) {
        arena_reset(scratch);
        Batch keys = batch_slice(words, first, BATCH_ROWS, scratch);
        TRY(add_keys(table, &keys, scratch, numbers));
        TRY(exchange->poll(exchange));
    }
    return STATUS_OK;
}

static Status add_rows(JoinTable *table, StoreCursor *cursor, size_t most_bytes, Exchange *exchange,
                       Arena *scratch, Buffer *numbers) {
    FOR_EACH_STORED(batch, cursor, scratch) {
        Batch keys = batch_pick(&batch, table->keys, table->key_count, scratch);
        TRY(table->may_be_dense ? rows_append(&table->words, &keys, batch_all_rows(&keys))
                                : add_keys(table, &keys, scratch, numbers));
        TRY(rows_append(&table->rows, &batch, batch_all_rows(&batch)));
        TRY(exchange->poll(exchange));
        size_t text = arena_used(&table->rows.text) + arena_used(&table->index.keys.text);
        if (join_table_bytes(table, table->rows.all.rows, 0) + text > most_bytes) break;
    }
    return table->may_be_dense ? number_words(table, exchange, scratch, numbers) : STATUS_OK;
}

Status join_table_load(JoinTable *table, StoreCursor *cursor, size_t most_bytes, uint64_t *rows_left,
                       Exchange *exchange, Arena *scratch) {
    key_index_clear(&table->index);
    dense_keys_free(&table->dense);
    key_sieve_free(&table->sieve);
    rows_clear(&table->rows);
    memory_free(table->starts);
    table->starts = NULL;
    table->misses_most = false;
    size_t expected = MIN(*rows_left, most_bytes / join_table_bytes(table, 1, 0) + BATCH_ROWS);
    TRY(rows_reserve(&table->rows, expected + 1));
    TRY(table->may_be_dense ? rows_reserve(&table->words, expected)
                            : key_index_reserve(&table->index, expected));
    TRY(memory_ask(3 * expected * sizeof(uint32_t), PURPOSE)); /* which later serves the sieve */
    Buffer numbers = {0};
    buffer_reserve(&numbers, expected * sizeof(uint32_t));
    Status status = add_rows(table, cursor, most_bytes, exchange, scratch, &numbers);
    rows_shrink(&table->words);
    *rows_left -= table->row_count = table->rows.all.rows;
    if (!status.error) status = group_rows(table, (const uint32_t *)numbers.bytes);
    buffer_free(&numbers);
    return status.error ? status : rows_append_blank(&table->rows, table->has_null_row);
}

static void make_sieve(JoinTable *table) {
    const Batch *held = &table->index.keys.all;
    Arena scratch = {0};
    key_sieve_start(&table->sieve, held->rows);
    for (size_t first = 0; first < held->rows; first += BATCH_ROWS, arena_reset(&scratch)) {
        Batch keys = batch_slice(held, first, BATCH_ROWS, &scratch);
        key_sieve_add(&table->sieve, &keys, &scratch);
    }
    arena_free(&scratch);
}

/* A miss in the index costs a mispredicted branch and a load from afar, and one in the sieve does not. */
static void find_through_sieve(JoinTable *table, const Batch *keys, Arena *scratch, uint32_t *numbers) {
    if (!table->sieve.words) make_sieve(table);
    Selection passed = key_sieve_pass(&table->sieve, keys, scratch);
    Batch rest = batch_gather(keys, passed, scratch);
    uint32_t *found = ARENA_ARRAY(scratch, uint32_t, rest.rows);
    if (rest.rows > 0) key_index_find(&table->index, &rest, scratch, found);
    for (size_t i = 0; i < keys->rows; i++) numbers[i] = NO_KEY;
    for (size_t i = 0; i < passed.count; i++) numbers[passed.rows[i]] = found[i];
}

void join_table_find(JoinTable *table, const Batch *keys, Arena *scratch, uint32_t *numbers) {
    if (table->dense.cells) {
        dense_keys_find(&table->dense, keys->columns, keys->rows, numbers);
        return;
    }
    if (table->misses_most)
        find_through_sieve(table, keys, scratch, numbers);
    else
        key_index_find(&table->index, keys, scratch, numbers);
    uint32_t misses = 0;
    for (size_t i = 0; i < keys->rows; i++) misses += numbers[i] == NO_KEY;
    table->misses_most = misses > keys->rows - keys->rows / 3;
}
