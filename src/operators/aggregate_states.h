/* The running states of aggregates, as columns with a row for each group (see aggregate_state_types).
 * A group's state starts blank: zero, and null where its type allows. */
#pragma once

#include "column/rows.h"
#include "plan/stage.h"

/* Adds row sources[i] to group groups[i], for each i in turn. Rows may therefore be merged into the very
 * states that they come from, which is how a window makes running totals. */
typedef struct Grouping {
    const uint32_t *groups;
    const uint32_t *sources; /* NULL for row i */
    size_t count;
    Arena *text; /* keeps the strings that states take */
} Grouping;

ALWAYS_INLINE size_t source_row(Grouping by, size_t i) { return by.sources ? by.sources[i] : i; }

/* `state` and `partial` are the first of an aggregate's state columns. */
typedef struct AggregateType {
    Status (*update)(const Vector *argument, Grouping by, Vector *state);
    Status (*merge)(const Vector *partial, Grouping by, Vector *state);
    /* `result` comes as the first state column. NULL if that is the result. */
    Status (*finish)(const StageAggregate *aggregate, const Vector *state, size_t rows, Arena *arena,
                     Vector *result);
} AggregateType;

extern const AggregateType count_aggregate, integer_sum_aggregate, real_sum_aggregate, decimal_sum_aggregate,
    deviation_aggregate, min_aggregate, max_aggregate, any_aggregate, array_aggregate;

/* Sums of one kind that share a pass over the rows, so that each need not wait for its own last store. */
enum { SUMS_AT_ONCE = 4 };
typedef struct SumPass {
    bool is_real;
    size_t count;
    const Vector *values[SUMS_AT_ONCE];
    Vector *states[SUMS_AT_ONCE]; /* the first of each sum's columns */
} SumPass;

/* Adds the values, and empties the pass. The states' nulls are left to the caller. */
void sum_pass_run(SumPass *pass, Grouping by);
/* A sum stays null only while all its values are. */
void sum_mark_nulls(const Vector *values, Grouping by, Vector *state);

/* Rows whose blank ones are blank states. */
void aggregate_states_init(Rows *states, const Type *types, size_t count, const char *purpose);

MUST_USE Status aggregate_update(const StageAggregate *aggregate, const Batch *input, Grouping by,
                                 Vector *state);
MUST_USE Status aggregate_merge(const StageAggregate *aggregate, const Vector *partial, Grouping by,
                                Vector *state);
MUST_USE Status aggregate_result(const StageAggregate *aggregate, const Vector *state, size_t rows,
                                 Arena *arena, Vector *result);

static inline size_t aggregate_state_count(const StageAggregate *aggregate) {
    Type types[MOST_STATE_COLUMNS];
    return aggregate_state_types(aggregate->function.kind, aggregate->argument_type, types);
}
