/* A sort of more rows than an operator can hold: sorted runs wait in stores, and are then merged. Rows that
 * tie keep the order in which they came. */
#pragma once

#include "operators/sort_keys.h"

typedef struct Runs {
    SortOrder order;
    size_t column_count;
    Buffer stores; /* Store *, oldest first */
    uint64_t rows;
} Runs;

/* Is given all rows in order, in batches of any length but 0, with each row's sort key. */
typedef Status (*SortedTaker)(void *context, const Batch *rows, const Str *keys);

/* Adds the batch's rows, in the given order, as a run. */
MUST_USE Status runs_add(Runs *runs, const Batch *rows, const uint32_t *order);
/* Leaves no runs. */
MUST_USE Status runs_merge(Runs *runs, const Operator *op, SortedTaker take, void *context);
void runs_clear(Runs *runs);
