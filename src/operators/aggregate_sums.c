/* The aggregates that add up: COUNT, SUM of integers and reals, and the deviation behind VAR and STDEV. */
#include "operators/aggregate_states.h"

enum { LONG_RUN = 16 };

/* Whether the rows seem to come in long runs of one group. One by one, each would wait for the state that
 * the row before has stored. */
static bool has_long_runs(const Vector *values, Grouping by) {
    if (by.sources || (values && values->nulls) || by.count < 2 * (size_t)LONG_RUN) return false;
    size_t changes = 0;
    for (size_t i = 1; i < 2 * (size_t)LONG_RUN; i++) changes += by.groups[i] != by.groups[i - 1];
    return changes <= 1;
}

static size_t end_of_run(Grouping by, size_t first) {
    size_t end = first + 1;
    while (end < by.count && by.groups[end] == by.groups[first]) end++;
    return end;
}

static Status count_values(const Vector *argument, Grouping by, Vector *state) {
    int64_t *restrict counts = state->i64;
    const uint8_t *nulls = argument ? argument->nulls : NULL;
    if (has_long_runs(argument, by))
        for (size_t i = 0, end; i < by.count; i = end) {
            end = end_of_run(by, i);
            counts[by.groups[i]] += (int64_t)(end - i);
        }
    else if (nulls)
        for (size_t i = 0; i < by.count; i++) counts[by.groups[i]] += !nulls[source_row(by, i)];
    else
        for (size_t i = 0; i < by.count; i++) counts[by.groups[i]]++;
    return STATUS_OK;
}

static Status add_counts(const Vector *partial, Grouping by, Vector *state) {
    int64_t *counts = state->i64, *added = partial->i64;
    for (size_t i = 0; i < by.count; i++) counts[by.groups[i]] += added[source_row(by, i)];
    return STATUS_OK;
}

static inline bool add_wraps(int64_t *sum, int64_t value) {
    int64_t total;
    bool wraps = __builtin_add_overflow(*sum, value, &total);
    *sum = total;
    return wraps;
}

/* A null adds its zero. */
ALWAYS_INLINE void add_columns(const SumPass *pass, size_t count, bool is_real, Grouping by) {
    Vector values[SUMS_AT_ONCE], sums[SUMS_AT_ONCE];
    for (size_t c = 0; c < count; c++) values[c] = *pass->values[c], sums[c] = *pass->states[c];
    for (size_t i = 0; i < by.count; i++) {
        size_t group = by.groups[i], row = source_row(by, i);
#pragma GCC unroll 4
        for (size_t c = 0; c < count; c++) {
            if (is_real)
                sums[c].f64[group] += values[c].f64[row];
            else if (UNLIKELY(add_wraps(&sums[c].i64[group], values[c].i64[row])))
                pass->states[c][1].i64[group] += sums[c].i64[group] < 0 ? 1 : -1;
        }
    }
}

ALWAYS_INLINE void add_any_columns(const SumPass *pass, bool is_real, Grouping by) {
    switch (pass->count) {
    case 1: add_columns(pass, 1, is_real, by); break;
    case 2: add_columns(pass, 2, is_real, by); break;
    case 3: add_columns(pass, 3, is_real, by); break;
    case 4: add_columns(pass, 4, is_real, by); break;
    }
}

void sum_pass_run(SumPass *pass, Grouping by) {
    pass->is_real ? add_any_columns(pass, true, by) : add_any_columns(pass, false, by);
    pass->count = 0;
}

void sum_mark_nulls(const Vector *values, Grouping by, Vector *state) {
    const uint8_t *given = values->nulls;
    uint8_t *nulls = state->nulls;
    if (given)
        for (size_t i = 0; i < by.count; i++) nulls[by.groups[i]] &= given[source_row(by, i)];
    else
        for (size_t i = 0; i < by.count; i++) nulls[by.groups[i]] = 0;
}

static Status add_values(const Vector *values, Grouping by, Vector *state) {
    sum_pass_run(&(SumPass){type_is_real(state->type), 1, {values}, {state}}, by);
    sum_mark_nulls(values, by, state);
    return STATUS_OK;
}

static Status merge_integer_sums(const Vector *partial, Grouping by, Vector *state) {
    TRY(add_values(partial, by, state));
    return add_counts(partial + 1, by, state + 1);
}

static Status check_integer_sums(const StageAggregate *aggregate, const Vector *state, size_t rows,
                                 Arena *arena, Vector *result) {
    (void)arena, (void)result;
    if (aggregate->function.wraps) return STATUS_OK;
    int64_t wrapped = 0;
    for (size_t i = 0; i < rows; i++) wrapped |= state[1].i64[i];
    return wrapped
               ? status_hint(run_error("the sum overflows a long"), "cast the values to decimal or double")
               : STATUS_OK;
}

typedef struct Moments {
    double squares, mean; /* the sum of squared distances from the mean */
    int64_t count;
} Moments;

/* Chan's merge, which for one value is Welford's update. Plain sums of squares would lose too many digits. */
static inline void add_moments(Vector *state, size_t group, Moments added) {
    int64_t old_count = state[2].i64[group], count = old_count + added.count;
    double distance = added.mean - state[1].f64[group],
           shift = distance * ((double)added.count / (double)count);
    state[0].f64[group] += added.squares + (double)old_count * shift * distance;
    state[0].nulls[group] = 0;
    state[1].f64[group] += shift;
    state[2].i64[group] = count;
}

/* Distances from the first value keep the mean of equal values exact. */
static Moments moments_of(const double *values, size_t count) {
    double sum = 0, squares = 0;
    for (size_t i = 1; i < count; i++) sum += values[i] - values[0];
    double mean = values[0] + sum / (double)count;
    for (size_t i = 0; count > 1 && i < count; i++) squares += (values[i] - mean) * (values[i] - mean);
    return (Moments){squares, mean, (int64_t)count};
}

static Status add_deviations(const Vector *values, Grouping by, Vector *state) {
    if (has_long_runs(values, by)) {
        for (size_t i = 0, end; i < by.count; i = end) {
            end = end_of_run(by, i);
            add_moments(state, by.groups[i], moments_of(values->f64 + i, end - i));
        }
        return STATUS_OK;
    }
    for (size_t i = 0; i < by.count; i++)
        if (!vector_is_null(values, source_row(by, i)))
            add_moments(state, by.groups[i], (Moments){0, values->f64[source_row(by, i)], 1});
    return STATUS_OK;
}

static Status merge_deviations(const Vector *partial, Grouping by, Vector *state) {
    for (size_t i = 0; i < by.count; i++) {
        size_t row = source_row(by, i);
        if (partial[2].i64[row] > 0)
            add_moments(state, by.groups[i],
                        (Moments){partial[0].f64[row], partial[1].f64[row], partial[2].i64[row]});
    }
    return STATUS_OK;
}

const AggregateType count_aggregate = {count_values, add_counts};
const AggregateType integer_sum_aggregate = {add_values, merge_integer_sums, check_integer_sums};
const AggregateType real_sum_aggregate = {add_values, add_values};
const AggregateType deviation_aggregate = {add_deviations, merge_deviations};
