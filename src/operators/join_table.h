/* The build side of a hash join: its rows, ordered so that those with one key stand together. */
#pragma once

#include "base/exchange.h"
#include "column/store.h"
#include "operators/dense_keys.h"
#include "operators/key_sieve.h"

typedef struct JoinTable {
    KeyIndex index;
    DenseKeys dense; /* takes the place of the index if it has cells */
    KeySieve sieve;  /* of the index's keys; made once a batch has missed most of them */
    bool misses_most;
    Rows words; /* while it loads: each row's key, if the keys may be dense */
    bool may_be_dense;
    size_t dense_room; /* the caller's to set: bytes that dense keys may take, however few they are */
    Rows rows;         /* and, after them, one row of nulls if the probe side's unmatched rows are kept */
    size_t row_count;  /* without that one */
    /* Key i has the rows from starts[i] up to starts[i + 1]. NULL if key i has just row i. */
    uint32_t *starts;
    const uint32_t *keys;
    size_t key_count;
    bool has_null_row;
} JoinTable;

/* `columns` and `keys` describe the build side. Only the columns in `kept` are held. Unless
 * `needs_index` is set, the index may stay empty. */
void join_table_init(JoinTable *table, const Type *columns, const Type *kept, size_t column_count,
                     const uint32_t *keys, size_t key_count, bool has_null_row, bool needs_index);
void join_table_free(JoinTable *table);

/* About the most that loading takes, for rows that have `bytes` as blocks. */
size_t join_table_bytes(const JoinTable *table, uint64_t rows, uint64_t bytes);
/* Replaces what the table holds with the cursor's next rows, until it has about `most_bytes`. It takes their
 * number from `rows_left`, which is how many the cursor has. */
MUST_USE Status join_table_load(JoinTable *table, StoreCursor *cursor, size_t most_bytes, uint64_t *rows_left,
                                Exchange *exchange, Arena *scratch);

static inline size_t join_table_key_count(const JoinTable *table) {
    return table->dense.cells ? table->dense.count : key_index_count(&table->index);
}
/* Gives each row its key's number, or NO_KEY. */
void join_table_find(JoinTable *table, const Batch *keys, Arena *scratch, uint32_t *numbers);

typedef struct RowRange {
    uint32_t first, end;
} RowRange;

static inline RowRange join_table_rows(const JoinTable *table, uint32_t key) {
    return table->starts ? (RowRange){table->starts[key], table->starts[key + 1]} : (RowRange){key, key + 1};
}
