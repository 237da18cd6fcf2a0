/* The comparison operators. None branches on a value, but for long strings of equal length. */
#include "column/order.h"
#include "expr/number.h"
#include "expr/object.h"
#include "expr/sql_kernel.h"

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

VECTORISED static Status compare_strings(const Call *call, bool if_different, Vector *out) {
    bool swapped = call->args[0].constant;
    const Vector *left = &call->args[swapped], *right = &call->args[!swapped];
    const Str *xs = left->str, *ys = right->str;
    uint64_t *restrict results = out->u64, flip = if_different;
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

static Status equal_string(const Call *call, Vector *out) { return compare_strings(call, false, out); }
static Status not_equal_string(const Call *call, Vector *out) { return compare_strings(call, true, out); }

MAP2(less_total, f64, i64, !real_is_at_most(y, x))
MAP2(less_equal_total, f64, i64, real_is_at_most(x, y))
MAP2(greater_total, f64, i64, !real_is_at_most(x, y))
MAP2(greater_equal_total, f64, i64, real_is_at_most(y, x))
MAP2(equal_total, f64, i64, real_is_same(x, y))
MAP2(not_equal_total, f64, i64, !real_is_same(x, y))

static inline bool is_among(const Call *call, int order) {
    return call->builtin->datum & (order < 0 ? ORDER_LESS : order > 0 ? ORDER_MORE : ORDER_SAME);
}

MAP2(order_strings, str, i64, is_among(call, str_compare(&x, &y)))

ROW_KERNEL(order_nested) {
    Value x = arg_value(call, 0, i), y = arg_value(call, 1, i);
    out->u64[i] = is_among(call, sql_compare(arg_type(call), &x, &y));
    return STATUS_OK;
}

/* Spark's comparisons. A nested type follows the two values as a third argument. `datum` is the Orders. */
static Status compare_any(const Call *call, Vector *out) {
    static const struct {
        Kernel *of_words, *of_reals, *of_strings;
    } kernels[] = {
        [ORDER_LESS] = {less_signed, less_total, order_strings},
        [ORDER_LESS | ORDER_SAME] = {less_equal_signed, less_equal_total, order_strings},
        [ORDER_MORE] = {greater_signed, greater_total, order_strings},
        [ORDER_MORE | ORDER_SAME] = {greater_equal_signed, greater_equal_total, order_strings},
        [ORDER_SAME] = {equal_signed, equal_total, equal_string},
        [ORDER_LESS | ORDER_MORE] = {not_equal_signed, not_equal_total, not_equal_string},
    };
    TypeId type = call->args[0].type;
    int64_t orders = call->builtin->datum;
    if (call->arg_count > 2) return order_nested(call, out);
    if (type == TYPE_DECIMAL) return kernel_order_decimals(call, out);
    Kernel *kernel = type_is_real(type) ? kernels[orders].of_reals : kernels[orders].of_words;
    if (type == TYPE_STRING) kernel = kernels[orders].of_strings;
    return kernel(call, out); // NOLINT(clang-analyzer-core.CallAndMessage): no row has other Orders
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
    ROW("==", TYPE_STRING, equal_string, NULL_IN_EQUAL),
    ROW("!=", TYPE_STRING, not_equal_string, NULL_IN_NOT_EQUAL),
    {"is null", OPERATOR, TYPE_BOOL, {PARAM_ANY}, test_null, NULL_IS_VALUE, .never_fails = true},
    {"is not null", OPERATOR, TYPE_BOOL, {PARAM_ANY}, test_null, NULL_IS_VALUE, .datum = true, .never_fails = true},
    KEY(TYPE_FLOAT, key_of_real),
    KEY(TYPE_DOUBLE, key_of_real),
    KEY(TYPE_DECIMAL, key_of_decimal),
    KEY(TYPE_DATETIME, key_of_datetime),
    SQL_OPERATOR("<", compare_any, .datum = ORDER_LESS),
    SQL_OPERATOR("<=", compare_any, .datum = ORDER_LESS | ORDER_SAME),
    SQL_OPERATOR(">", compare_any, .datum = ORDER_MORE),
    SQL_OPERATOR(">=", compare_any, .datum = ORDER_MORE | ORDER_SAME),
    SQL_OPERATOR("=", compare_any, .datum = ORDER_SAME),
    SQL_OPERATOR("<>", compare_any, .datum = ORDER_LESS | ORDER_MORE),
    {"sql.<=>", OPERATOR, .kernel = compare_any, NULL_IN_EQUAL, .datum = ORDER_SAME, .never_fails = true},
    {"sql.is true", OPERATOR, .kernel = kernel_identity, NULL_GIVES_FALSE, .never_fails = true},
    {0},
};
/* clang-format on */
