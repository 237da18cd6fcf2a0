/* Rows that an operator holds, as columns that grow. They own their memory, long text included. */
#pragma once

#include "base/status.h"
#include "column/store.h"

/* Row numbers are 32 bits wide, with room for a few marks. */
#define MOST_HELD_ROWS ((size_t)INT32_MAX)

typedef struct Rows {
    Batch all; /* may be longer than BATCH_ROWS. Its vectors move when it grows */
    size_t capacity;
    size_t row_size; /* bytes for one row, long text aside */
    Arena text;
    const char *purpose; /* for memory_ask */
} Rows;

/* A column of TYPE_NONE holds nothing, whatever is appended. */
void rows_init(Rows *rows, const Type *types, size_t column_count, const char *purpose);
void rows_free(Rows *rows);
/* Leaves no rows, and gives their memory back. */
void rows_shrink(Rows *rows);
/* Keeps the memory. */
void rows_clear(Rows *rows);

/* Makes room for `more` rows, where their number is known beforehand. */
MUST_USE Status rows_reserve(Rows *rows, size_t more);
MUST_USE Status rows_append(Rows *rows, const Batch *batch, Selection selection);
/* Appends all that the cursor has left. It resets `scratch`. */
MUST_USE Status rows_append_stored(Rows *rows, StoreCursor *cursor, Arena *scratch);
/* Appends rows of zeros, which are null in each column that has been given `nulls` by rows_allow_nulls. */
MUST_USE Status rows_append_blank(Rows *rows, size_t count);
void rows_allow_nulls(Rows *rows, size_t column);
/* Row i becomes the old row order[i]. */
MUST_USE Status rows_reorder(Rows *rows, const uint32_t *order);

static inline size_t rows_bytes(const Rows *rows) {
    return rows->all.rows * rows->row_size + arena_used(&rows->text);
}
