/* The aggregates that keep one of their values: MIN, MAX and ANY_VALUE. A state is that value. */
#include "base/memory.h"
#include "column/decimal.h"
#include "column/digits.h"
#include "column/order.h"
#include "operators/aggregate_states.h"

enum { PREFETCH_DISTANCE = 24, EARLY_WINS = 16, ROWS_PER_WIN = 8 };

ALWAYS_INLINE bool beats(Storage storage, bool greatest, uint64_t value, uint64_t old) {
    const uint64_t flip = -(uint64_t)greatest;
    return (order_form(storage, value) ^ flip) < (order_form(storage, old) ^ flip);
}

ALWAYS_INLINE void keep_extreme_word(Storage storage, bool greatest, Vector values, size_t row, Vector best,
                                     size_t group) {
    uint64_t value = values.u64[row], old = best.u64[group];
    bool is_null = vector_is_null(&values, row);
    bool wins = (beats(storage, greatest, value, old) | best.nulls[group]) & !is_null;
    best.u64[group] = choose_word(-(uint64_t)wins, value, old);
    best.nulls[group] &= is_null;
}

/* Percentiles and PIVOT take the one value among many nulls. It stops before the last row. */
static inline size_t skip_nulls(const Vector *values, Grouping by, size_t row) {
    if (!values->nulls || by.sources) return row;
    while (row + 8 < by.count && load_u64(values->nulls + row) == EACH_BYTE(1)) row += 8;
    return row;
}

/* In large groups few rows win, so a branch is cheaper than a store that the group's next row must wait for.
 * It is given up when many do. */
ALWAYS_INLINE void keep_extreme_words(Storage storage, Vector values, bool greatest, Grouping by,
                                      Vector best) {
    size_t i = 0;
    for (size_t wins = 0; i < by.count; i++) {
        i = skip_nulls(&values, by, i);
        __builtin_prefetch(&best.u64[by.groups[MIN(i + PREFETCH_DISTANCE, by.count - 1)]]);
        size_t group = by.groups[i], row = source_row(by, i);
        bool may_beat = beats(storage, greatest, values.u64[row], best.u64[group]);
        if (storage == STORAGE_REAL) /* a quicker test, which lets zeros and NaNs through */
            may_beat = !(greatest ? values.f64[row] < best.f64[group] : values.f64[row] > best.f64[group]) &
                       (values.u64[row] != best.u64[group]);
        if (LIKELY(!((may_beat | best.nulls[group]) & !vector_is_null(&values, row)))) continue;
        if (++wins > EARLY_WINS + i / ROWS_PER_WIN) break;
        keep_extreme_word(storage, greatest, values, row, best, group);
    }
    for (; i < by.count; i++)
        keep_extreme_word(storage, greatest, values, source_row(by, i), best, by.groups[i]);
}

/* Equal decimals that print differently are ordered too, so the result does not depend on which came first.
 */
static int compare_strs(TypeId type, const Str *a, const Str *b) {
    int order = type == TYPE_DECIMAL ? decimal_compare(decimal_unpack(a), decimal_unpack(b)) : 0;
    return order ? order : str_compare(a, b);
}

/* A `sign` of 0 keeps the first. */
static Status keep_extreme_strs(const Vector *values, int sign, Grouping by, Vector *best) {
    for (size_t i = 0; i < by.count; i++) {
        size_t group = by.groups[i], row = source_row(by, i);
        const Str *value = &values->str[row];
        Str *old = &best->str[group];
        if (vector_is_null(values, row)) continue;
        if (!best->nulls[group] && (sign == 0 || sign * compare_strs(values->type, value, old) <= 0))
            continue;
        size_t length = str_length(value);
        if (length > STR_SHORT &&
            length <= str_length(old)) { /* reuse the room, or sorted input would pile up */
            *old = str_view(memcpy((char *)old->view.bytes, value->view.bytes, length), length);
        } else {
            if (length > STR_SHORT) TRY(memory_ask(length, "the values of an aggregate"));
            *old = str_keep(*value, by.text);
        }
        best->nulls[group] = 0;
    }
    return STATUS_OK;
}

static Status keep_extremes(const Vector *values, int sign, Grouping by, Vector *best) {
    switch (type_storage(values->type)) {
    case STORAGE_STRING: return keep_extreme_strs(values, sign, by, best);
    case STORAGE_SIGNED: keep_extreme_words(STORAGE_SIGNED, *values, sign > 0, by, *best); break;
    case STORAGE_REAL: keep_extreme_words(STORAGE_REAL, *values, sign > 0, by, *best); break;
    case STORAGE_DATETIME: keep_extreme_words(STORAGE_DATETIME, *values, sign > 0, by, *best); break;
    default: keep_extreme_words(STORAGE_UNSIGNED, *values, sign > 0, by, *best); break;
    }
    return STATUS_OK;
}

static Status keep_least(const Vector *values, Grouping by, Vector *state) {
    return keep_extremes(values, -1, by, state);
}
static Status keep_greatest(const Vector *values, Grouping by, Vector *state) {
    return keep_extremes(values, 1, by, state);
}
static Status keep_any(const Vector *values, Grouping by, Vector *state) {
    return keep_extremes(values, 0, by, state);
}

const AggregateType min_aggregate = {keep_least, keep_least};
const AggregateType max_aggregate = {keep_greatest, keep_greatest};
const AggregateType any_aggregate = {keep_any, keep_any};
