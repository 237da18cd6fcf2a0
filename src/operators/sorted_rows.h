/* Rows that are held in order to be sorted by a step's sort keys, within the groups that its keys make, if it
 * has any. Groups are numbered as they are met, and the number is sorted in place of their keys.
 * Rows that the operator cannot hold go into runs, which are sorted by the keys themselves. */
#pragma once

#include "operators/key_index.h"
#include "operators/runs.h"

typedef struct SortedRows {
    Rows rows; /* the step's held columns, and then the group's number if there are keys */
    KeyIndex groups;
    SortOrder order;
    bool has_groups;
    Arena arena; /* of the last sort */
    Runs runs;
    size_t extra_row_bytes, extra_text_copies; /* what the operator needs for each row, beside the sort */
} SortedRows;

/* The outcome of a sort, which lasts until the next. */
typedef struct Sorting {
    Str *keys;      /* by row */
    uint32_t *rows; /* in order */
} Sorting;

void sorted_rows_init(SortedRows *sorted, const Operator *op, const char *purpose);
void sorted_rows_free(SortedRows *sorted);
/* Forgets the rows and the groups. */
void sorted_rows_clear(SortedRows *sorted);

/* The batch with the columns that `rows` has, in the operator's scratch. */
MUST_USE Status sorted_rows_number(SortedRows *sorted, Operator *op, const Batch *batch, Batch *numbered);
MUST_USE Status sorted_rows_add(SortedRows *sorted, Operator *op, const Batch *batch);
/* Only for rows that have not overflowed. */
MUST_USE Status sorted_rows_sort(SortedRows *sorted, const Operator *op, Sorting *sorting);

/* Hands all rows over in order, overflowed or not, with `op` as the context. It leaves none. */
MUST_USE Status sorted_rows_take(SortedRows *sorted, Operator *op, SortedTaker take);

/* About the most that sorting the rows at hand takes. */
size_t sorted_rows_bytes(const SortedRows *sorted);
static inline bool sorted_rows_overflowed(const SortedRows *sorted) { return sorted->runs.rows > 0; }
static inline uint64_t sorted_rows_count(const SortedRows *sorted) {
    return sorted->runs.rows + sorted->rows.all.rows;
}

/* For a batch with the columns that `rows` has. */
static inline size_t sorted_rows_group(const SortedRows *sorted, const Batch *numbered, size_t row) {
    return sorted->has_groups ? numbered->columns[numbered->column_count - 1].u64[row] : 0;
}
