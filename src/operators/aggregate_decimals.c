/* SUM of decimals. The sum is exact, in 256 bits at the largest scale seen, and is rounded once at the end,
 * so it does not depend on the order of the rows. The usual row touches only the lower half: that is a signed
 * number of its own, and the upper half counts how often it has wrapped. */
#include "column/decimal.h"
#include "operators/aggregate_states.h"

enum { LOW = 0, HIGH = 2, SCALE = 4 }; /* state columns; each half takes two */

typedef struct Sum {
    __int128_t low, high;
    int scale;
} Sum;

static inline __int128_t get_half(const Vector *words, size_t row) {
    return (__int128_t)((__uint128_t)words[1].u64[row] << 64 | words[0].u64[row]);
}

static inline void set_half(const Vector *words, size_t row, __int128_t half) {
    words[0].u64[row] = (uint64_t)half;
    words[1].u64[row] = (uint64_t)(half >> 64);
}

static Sum get_sum(const Vector *state, size_t row) {
    return (Sum){get_half(state + LOW, row), get_half(state + HIGH, row), (int)state[SCALE].i64[row]};
}

/* In two's complement. */
static Wide to_wide(Sum sum) {
    __int128_t high = sum.high - (sum.low < 0);
    return (Wide){{(uint64_t)sum.low, (uint64_t)(sum.low >> 64), (uint64_t)high, (uint64_t)(high >> 64)}};
}

static Sum rescale(Sum sum, int scale) {
    if (scale == sum.scale) return sum;
    Wide wide = wide_scale_up(to_wide(sum), scale - sum.scale);
    __int128_t low = (__int128_t)((__uint128_t)wide.words[1] << 64 | wide.words[0]);
    return (Sum){low, (__int128_t)((__uint128_t)wide.words[3] << 64 | wide.words[2]) + (low < 0), scale};
}

static void add_any_sum(const Vector *state, size_t group, Sum added) {
    int scale = MAX(added.scale, (int)state[SCALE].i64[group]);
    Sum sum = rescale(get_sum(state, group), scale);
    added = rescale(added, scale);
    if (__builtin_add_overflow(sum.low, added.low, &sum.low)) sum.high += added.low < 0 ? -1 : 1;
    set_half(state + LOW, group, sum.low);
    set_half(state + HIGH, group, sum.high + added.high);
    state[SCALE].i64[group] = scale;
}

static inline void add_sum(const Vector *state, size_t group, Sum added) {
    state[0].nulls[group] = 0;
    __int128_t low = get_half(state + LOW, group);
    if (low == 0 && get_half(state + HIGH, group) == 0)
        state[SCALE].i64[group] = MAX(state[SCALE].i64[group], added.scale);
    if (LIKELY(added.scale == state[SCALE].i64[group] && !added.high &&
               !__builtin_add_overflow(low, added.low, &low)))
        set_half(state + LOW, group, low);
    else
        add_any_sum(state, group, added);
}

static Status add_decimals(const Vector *values, Grouping by, Vector *state) {
    static const uint32_t powers[] = {1,      10,      100,      1000,      10000,
                                      100000, 1000000, 10000000, 100000000, 1000000000};
    for (size_t i = 0; i < by.count; i++) {
        if (vector_is_null(values, source_row(by, i))) continue;
        Decimal value = decimal_unpack(&values->str[source_row(by, i)]);
        uint64_t missing = state[SCALE].i64[by.groups[i]] - value.scale; /* files often drop trailing zeros */
        missing = missing < COUNT_OF(powers) ? missing : 0;
        __int128_t magnitude = (__int128_t)(value.magnitude * powers[missing]),
                   sign = -(__int128_t)value.negative;
        add_sum(state, by.groups[i], (Sum){(magnitude ^ sign) - sign, 0, value.scale + (int)missing});
    }
    return STATUS_OK;
}

static Status merge_sums(const Vector *partial, Grouping by, Vector *state) {
    for (size_t i = 0; i < by.count; i++)
        if (!vector_is_null(partial, source_row(by, i)))
            add_sum(state, by.groups[i], get_sum(partial, source_row(by, i)));
    return STATUS_OK;
}

static Status round_sums(const StageAggregate *aggregate, const Vector *state, size_t rows, Arena *arena,
                         Vector *result) {
    (void)aggregate;
    *result = (Vector){TYPE_DECIMAL, .nulls = state->nulls, .str = ARENA_NEW(arena, Str, rows)};
    for (size_t row = 0; row < rows; row++) {
        if (vector_is_null(state, row)) continue;
        Sum sum = get_sum(state, row);
        Wide wide = to_wide(sum);
        bool negative = (int64_t)wide.words[3] < 0;
        for (int w = 0, carry = 1; negative && w < 4; w++)
            carry = __builtin_add_overflow(~wide.words[w], carry, &wide.words[w]);
        Decimal rounded;
        if (!decimal_from_wide(wide, sum.scale, negative, &rounded))
            return status_hint(run_error("the sum overflows a decimal"), "cast the values to double");
        result->str[row] = decimal_pack(rounded);
    }
    return STATUS_OK;
}

const AggregateType decimal_sum_aggregate = {add_decimals, merge_sums, round_sums};
