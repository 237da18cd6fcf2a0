/* The aggregates that keep one of their values: MIN, MAX and ANY_VALUE. A state is that value. */
#include "base/memory.h"
#include "column/decimal.h"
#include "column/order.h"
#include "operators/aggregate_states.h"

/* `flip` is all ones to keep the greatest, and 0 to keep the least. */
ALWAYS_INLINE void keep_extreme_words(Storage storage, Vector values, uint64_t flip, Grouping by,
                                      Vector best) {
    for (size_t i = 0; i < by.count; i++) {
        size_t group = by.groups[i], row = source_row(by, i);
        uint64_t value = values.u64[row], old = best.u64[group];
        bool is_null = vector_is_null(&values, row);
        bool is_better = (order_form(storage, value) ^ flip) < (order_form(storage, old) ^ flip);
        best.u64[group] = choose_word(-(uint64_t)((is_better | best.nulls[group]) & !is_null), value, old);
        best.nulls[group] &= is_null;
    }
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
    uint64_t flip = -(uint64_t)(sign > 0);
    switch (type_storage(values->type)) {
    case STORAGE_STRING: return keep_extreme_strs(values, sign, by, best);
    case STORAGE_SIGNED: keep_extreme_words(STORAGE_SIGNED, *values, flip, by, *best); break;
    case STORAGE_REAL: keep_extreme_words(STORAGE_REAL, *values, flip, by, *best); break;
    case STORAGE_DATETIME: keep_extreme_words(STORAGE_DATETIME, *values, flip, by, *best); break;
    default: keep_extreme_words(STORAGE_UNSIGNED, *values, flip, by, *best); break;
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
