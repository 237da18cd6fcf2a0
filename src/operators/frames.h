/* Window functions over frames of rows.
 *
 * They are computed on a list of elements, each an aggregate's state (or for FIRST_VALUE and LAST_VALUE, a
 * value). A row is one element. In a window with no PARTITION BY, the rows of other ranges are there too:
 * those that a frame's edge can fall on one by one, and the rest of each range as one element. */
#pragma once

#include "operators/aggregate_states.h"

/* The rows of window partitions, side by side: partition p has the elements from starts[p] up to starts[p +
 * 1]. */
typedef struct Frames {
    const uint32_t *starts;
    size_t partition_count;
    size_t first, count; /* the elements that need a result. With one partition, they may lie past its end */
} Frames;

/* What computing a function takes for each row, long text aside. */
enum { FUNCTION_ROW_BYTES = 112 };

void frames_init_elements(Rows *elements, const StageFunction *function);
/* Appends `count` rows from `first` on, each as an element. */
MUST_USE Status frames_add_rows(Rows *elements, const StageFunction *function, const Batch *rows,
                                size_t first, size_t count, Arena *arena);
/* These merge rows, or other elements, into the last element. Only an aggregate ever looks at such a one. */
MUST_USE Status frames_fold_rows(Rows *elements, const StageFunction *function, const Batch *rows,
                                 size_t first, size_t count, Arena *arena);
MUST_USE Status frames_fold_elements(Rows *elements, const StageFunction *function, const Batch *others,
                                     Arena *arena);

/* One of the RANGE_COLUMNS of a function that has a range, as normalised keys. They end each element. */
static inline Str *frames_range_keys(const Rows *elements, size_t column) {
    return elements->all.columns[elements->all.column_count - RANGE_COLUMNS + column].str;
}

/* Uses the elements up. The result lives in `arena` and in `results`, which is made as the elements are. */
MUST_USE Status frames_evaluate(const StageFunction *function, const Frames *frames, Rows *elements,
                                Rows *results, Arena *arena, Vector *result);
/* For a function that `has_peers`, and whole runs of rows that tie (see ranks_fill): each run takes the
 * result of its row with the longest frame. */
Vector frames_share_with_peers(const StageFunction *function, const Vector *result, const uint64_t *ties,
                               size_t count, Arena *arena);
