/* The comparison operators. None branches on a value, but for long strings of equal length. */
#include "column/decimal.h"
#include "column/order.h"
#include "expr/kernel.h"

#define COMPARISON(name, operator)                \
    MAP2(name##_signed, i64, i64, x operator y)   \
    MAP2(name##_unsigned, u64, i64, x operator y) \
    MAP2(name##_real, f64, i64, x operator y)     \
    MAP2(name##_datetime, u64, i64, datetime_ticks(x) operator datetime_ticks(y))

COMPARISON(less, <)
COMPARISON(less_equal, <=)
COMPARISON(greater, >)
COMPARISON(greater_equal, >=)
COMPARISON(equal, ==)
COMPARISON(not_equal, !=)

ALWAYS_INLINE bool strings_equal(const Str *x, const Str *y) {
    uint64_t tails_differ = x->words[1] ^ y->words[1];
    if (UNLIKELY((int64_t)x->words[1] < 0 && !tails_differ)) return str_equal(x, y);
    return ((x->words[0] ^ y->words[0]) | tails_differ) == 0;
}

/* `datum` is the result for strings that differ. */
VECTORISED static Status compare_strings(const Call *call, Vector *out) {
    bool swapped = call->args[0].constant;
    const Vector *left = &call->args[swapped], *right = &call->args[!swapped];
    const Str *xs = left->str, *ys = right->str;
    uint64_t *restrict results = out->u64, flip = call->builtin->datum;
    size_t rows = call->rows, step = !right->constant;
    if (right->constant && str_is_short(ys)) {
        uint64_t head = ys->words[0], tail = ys->words[1];
        for (size_t i = 0; i < rows; i++)
            results[i] = (((xs[i].words[0] ^ head) | (xs[i].words[1] ^ tail)) == 0) ^ flip;
    } else {
        for (size_t i = 0; i < rows; i++) results[i] = strings_equal(&xs[i], &ys[i * step]) ^ flip;
    }
    return STATUS_OK;
}

/* `datum` is the result for a value that is not null. */
VECTORISED static Status test_null(const Call *call, Vector *out) {
    const uint8_t *restrict nulls = call->args[0].nulls;
    uint64_t *restrict results = out->u64, flip = call->builtin->datum;
    out->constant |= !nulls;
    if (!nulls) results[0] = flip;
    for (size_t i = 0, rows = nulls ? call->rows : 0; i < rows; i++) results[i] = nulls[i] ^ flip;
    return STATUS_OK;
}

MAP1(key_of_real, u64, u64, key_form(STORAGE_REAL, x))
MAP1(key_of_decimal, str, str, decimal_key(&x))
MAP1(key_of_datetime, u64, u64, key_form(STORAGE_DATETIME, x))

/* clang-format off */
#define ROW(symbol, T, function, rule) \
    {symbol, OPERATOR, TYPE_BOOL, {T, T}, function, .nulls = (rule), .never_fails = true}
#define ROWS(symbol, name, rule)                                                                     \
    ROW(symbol, TYPE_INT, name##_signed, rule), ROW(symbol, TYPE_UINT, name##_signed, rule),         \
        ROW(symbol, TYPE_LONG, name##_signed, rule), ROW(symbol, TYPE_ULONG, name##_unsigned, rule), \
        ROW(symbol, TYPE_FLOAT, name##_real, rule), ROW(symbol, TYPE_DOUBLE, name##_real, rule),     \
        ROW(symbol, TYPE_DATETIME, name##_datetime, rule), ROW(symbol, TYPE_TIMESPAN, name##_signed, rule)
#define KEY(T, function) \
    {"key", OPERATOR, T, {T}, function, .nulls = NULL_GIVES_NULL, .never_fails = true}

const Builtin comparison_builtins[] = {
    ROWS("<", less, NULL_GIVES_FALSE),
    ROWS("<=", less_equal, NULL_GIVES_FALSE),
    ROWS(">", greater, NULL_GIVES_FALSE),
    ROWS(">=", greater_equal, NULL_GIVES_FALSE),
    ROWS("==", equal, NULL_IN_EQUAL),
    ROWS("!=", not_equal, NULL_IN_NOT_EQUAL),
    ROW("==", TYPE_BOOL, equal_signed, NULL_IN_EQUAL),
    ROW("!=", TYPE_BOOL, not_equal_signed, NULL_IN_NOT_EQUAL),
    ROW("==", TYPE_STRING, compare_strings, NULL_IN_EQUAL),
    {"!=", OPERATOR, TYPE_BOOL, {TYPE_STRING, TYPE_STRING}, compare_strings, NULL_IN_NOT_EQUAL,
     .datum = true, .never_fails = true},
    {"is null", OPERATOR, TYPE_BOOL, {PARAM_ANY}, test_null, NULL_IS_VALUE, .never_fails = true},
    {"is not null", OPERATOR, TYPE_BOOL, {PARAM_ANY}, test_null, NULL_IS_VALUE, .datum = true, .never_fails = true},
    KEY(TYPE_FLOAT, key_of_real),
    KEY(TYPE_DOUBLE, key_of_real),
    KEY(TYPE_DECIMAL, key_of_decimal),
    KEY(TYPE_DATETIME, key_of_datetime),
    {0},
};
/* clang-format on */
