/* What the ranges of a window with no PARTITION BY need to know of each other, so that no rank has to see all
 * rows.
 *
 * A first pass makes a summary of each range, which is broadcast: its elements (see frames.h), as rows with
 * the columns that window_summary_types lists. */
#pragma once

#include "operators/frames.h"
#include "operators/operator.h"

static inline size_t function_count(const Operator *op) { return op->step->window.functions.count; }
static inline const StageFunction *function_at(const Operator *op, size_t index) {
    return &STEP_ITEMS(op, StageFunction, window.functions)[index];
}

/* What a window keeps for one function. */
typedef struct FunctionRows {
    Rows elements, results;
    Batch summary; /* its columns of the summaries */
    Value overall; /* its one result, where all rows are one frame */
} FunctionRows;

/* The summaries of all ranges, in order. A zeroed one is empty, and serves a window that needs none. */
typedef struct Summaries {
    Rows rows;
} Summaries;

/* The part of them that concerns one range. */
typedef struct Neighbours {
    size_t before, after; /* the elements up to `before` come before it, and those from `after` on after it */
    uint64_t distinct_keys, rows; /* in the ranges before it */
} Neighbours;

MUST_USE Status summaries_load(Summaries *summaries, Operator *op);
Neighbours summaries_around(const Summaries *summaries, size_t range);
