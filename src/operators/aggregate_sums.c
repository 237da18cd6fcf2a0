/* The aggregates that add up: COUNT, SUM of integers and reals, and the deviation behind VAR and STDEV. */
#include "operators/aggregate_states.h"

static Status count_values(const Vector *argument, Grouping by, Vector *state) {
    int64_t *restrict counts = state->i64;
    const uint8_t *nulls = argument ? argument->nulls : NULL;
    if (nulls)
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

/* A null adds its zero, and leaves a sum that is still null so. */
ALWAYS_INLINE void add_values(const Vector values, const uint8_t *nulls, bool is_real, Grouping by,
                              Vector *state) {
    const Vector sums = state[0];
    for (size_t i = 0; i < by.count; i++) {
        size_t group = by.groups[i], row = source_row(by, i);
        if (is_real) {
            sums.f64[group] += values.f64[row];
        } else {
            int64_t value = values.i64[row], sum;
            if (UNLIKELY(__builtin_add_overflow(sums.i64[group], value, &sum)))
                state[1].i64[group] += value < 0 ? -1 : 1;
            sums.i64[group] = sum;
        }
        sums.nulls[group] = nulls ? sums.nulls[group] & nulls[row] : 0;
    }
}

static Status add_reals(const Vector *values, Grouping by, Vector *state) {
    values->nulls ? add_values(*values, values->nulls, true, by, state)
                  : add_values(*values, NULL, true, by, state);
    return STATUS_OK;
}

static Status add_integers(const Vector *values, Grouping by, Vector *state) {
    values->nulls ? add_values(*values, values->nulls, false, by, state)
                  : add_values(*values, NULL, false, by, state);
    return STATUS_OK;
}

static Status merge_integer_sums(const Vector *partial, Grouping by, Vector *state) {
    TRY(add_integers(partial, by, state));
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

static Status add_deviations(const Vector *values, Grouping by, Vector *state) {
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
const AggregateType integer_sum_aggregate = {add_integers, merge_integer_sums, check_integer_sums};
const AggregateType real_sum_aggregate = {add_reals, add_reals};
const AggregateType deviation_aggregate = {add_deviations, merge_deviations};
