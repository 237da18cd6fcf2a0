#include "operators/aggregate_states.h"

#include "column/order.h"

static void count_values(const uint8_t *nulls, Grouping by, int64_t *restrict counts) {
    if (nulls)
        for (size_t i = 0; i < by.rows; i++) counts[by.groups[i]] += !nulls[i];
    else
        for (size_t i = 0; i < by.rows; i++) counts[by.groups[i]]++;
}

static void add_counts(const int64_t *values, Grouping by, int64_t *restrict counts) {
    for (size_t i = 0; i < by.rows; i++) counts[by.groups[i]] += values[i];
}

/* A null adds its zero, and leaves a sum that is still null so. */
ALWAYS_INLINE void add_values(const Vector *input, const uint8_t *nulls, bool is_real, Grouping by,
                              Vector *state) {
    const Vector values = *input, sums = state[0];
    for (size_t i = 0; i < by.rows; i++) {
        uint32_t group = by.groups[i];
        if (is_real)
            sums.f64[group] += values.f64[i];
        else if (UNLIKELY(__builtin_add_overflow(sums.i64[group], values.i64[i], &sums.i64[group])))
            state[1].i64[group] += values.i64[i] < 0 ? -1 : 1;
        sums.nulls[group] = nulls ? sums.nulls[group] & nulls[i] : 0;
    }
}

static void sum_values(const Vector *input, Grouping by, Vector *state) {
    if (type_is_real(input->type))
        input->nulls ? add_values(input, input->nulls, true, by, state)
                     : add_values(input, NULL, true, by, state);
    else
        input->nulls ? add_values(input, input->nulls, false, by, state)
                     : add_values(input, NULL, false, by, state);
}

/* `flip` is all ones to keep the greatest, and 0 to keep the least. */
ALWAYS_INLINE void keep_extreme_words(Storage storage, Vector input, uint64_t flip, Grouping by,
                                      Vector best) {
    for (size_t i = 0; i < by.rows; i++) {
        uint32_t group = by.groups[i];
        uint64_t value = input.u64[i], old = best.u64[group];
        bool is_null = vector_is_null(&input, i);
        bool is_better = (order_form(storage, value) ^ flip) < (order_form(storage, old) ^ flip);
        uint64_t take = -(uint64_t)((is_better | best.nulls[group]) & !is_null);
        best.u64[group] = (value & take) | (old & ~take);
        best.nulls[group] &= is_null;
    }
}

static void keep_extreme_strings(const Vector *input, int sign, Grouping by, Vector *best, Arena *text) {
    for (size_t i = 0; i < by.rows; i++) {
        uint32_t group = by.groups[i];
        Str *old = &best->str[group];
        if (vector_is_null(input, i) || (!best->nulls[group] && sign * str_compare(&input->str[i], old) <= 0))
            continue;
        size_t length = str_length(&input->str[i]);
        if (length > STR_SHORT &&
            length <= str_length(old)) /* reuse the room, or sorted input would pile up */
            *old = str_view(memcpy((char *)old->view.bytes, input->str[i].view.bytes, length), length);
        else
            *old = str_keep(input->str[i], text);
        best->nulls[group] = 0;
    }
}

static void keep_extremes(const Vector *input, bool greatest, Grouping by, Vector *best, Arena *text) {
    uint64_t flip = -(uint64_t)greatest;
    switch (type_storage(input->type)) {
    case STORAGE_STRING: keep_extreme_strings(input, greatest ? 1 : -1, by, best, text); break;
    case STORAGE_SIGNED: keep_extreme_words(STORAGE_SIGNED, *input, flip, by, *best); break;
    case STORAGE_REAL: keep_extreme_words(STORAGE_REAL, *input, flip, by, *best); break;
    case STORAGE_DATETIME: keep_extreme_words(STORAGE_DATETIME, *input, flip, by, *best); break;
    default: keep_extreme_words(STORAGE_UNSIGNED, *input, flip, by, *best); break;
    }
}

void aggregate_update(const StageAggregate *aggregate, const Batch *input, Grouping by, Vector *state,
                      Arena *text) {
    AggregateKind kind = aggregate->function.kind;
    if (kind == AGGREGATE_COUNT_ROWS) {
        count_values(NULL, by, state->i64);
        return;
    }
    const Vector *argument = &input->columns[aggregate->function.column];
    if (kind == AGGREGATE_COUNT)
        count_values(argument->nulls, by, state->i64);
    else if (kind == AGGREGATE_SUM)
        sum_values(argument, by, state);
    else
        keep_extremes(argument, kind == AGGREGATE_MAX, by, state, text);
}

void aggregate_merge(const StageAggregate *aggregate, const Vector *partial, Grouping by, Vector *state,
                     Arena *text) {
    switch (aggregate->function.kind) {
    case AGGREGATE_COUNT_ROWS:
    case AGGREGATE_COUNT: add_counts(partial->i64, by, state->i64); break;
    case AGGREGATE_SUM:
        sum_values(partial, by, state);
        if (!type_is_real(partial->type)) add_counts(partial[1].i64, by, state[1].i64);
        break;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        keep_extremes(partial, aggregate->function.kind == AGGREGATE_MAX, by, state, text);
        break;
    }
}

Status aggregate_result(const StageAggregate *aggregate, const Vector *state, size_t rows, Vector *result) {
    *result = state[0];
    if (aggregate->function.kind != AGGREGATE_SUM || type_is_real(state->type)) return STATUS_OK;
    int64_t wrapped = 0;
    for (size_t i = 0; i < rows; i++) wrapped |= state[1].i64[i];
    if (!wrapped) return STATUS_OK;
    return status_at(status_hint(run_error("the sum overflows a long"), "cast the values to double"),
                     aggregate->function.pos);
}
