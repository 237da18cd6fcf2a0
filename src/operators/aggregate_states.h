/* The running states of aggregates, as columns with a row for each group (see aggregate_state_types).
 * A group's state starts blank: zero, and null where its type allows. */
#pragma once

#include "column/rows.h"
#include "plan/stage.h"

/* Where each row of a batch goes. */
typedef struct Grouping {
    const uint32_t *groups;
    size_t rows;
} Grouping;

/* `state` is the aggregate's first state column, and `text` keeps the strings that it takes. */
void aggregate_update(const StageAggregate *aggregate, const Batch *input, Grouping grouping, Vector *state,
                      Arena *text);
/* The same for rows that hold states themselves, from the column `partial` on. */
void aggregate_merge(const StageAggregate *aggregate, const Vector *partial, Grouping grouping, Vector *state,
                     Arena *text);
MUST_USE Status aggregate_result(const StageAggregate *aggregate, const Vector *state, size_t rows,
                                 Vector *result);

static inline size_t aggregate_state_count(const StageAggregate *aggregate) {
    Type types[MOST_STATE_COLUMNS];
    return aggregate_state_types(aggregate->function.kind, aggregate->argument_type, types);
}
