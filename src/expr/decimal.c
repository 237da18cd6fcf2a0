/* System.Decimal, with its operators and its overloads in Math. Most values have a magnitude of one word, and
 * each operator has a path for those that needs no rounding and does not branch on signs. */
#include <stdlib.h>

#include "column/number_print.h"
#include "expr/number.h"
#include "expr/object.h"
#include "expr/parsing.h"
#include "expr/sql_kernel.h"

static inline Decimal arg_decimal(const Call *call, size_t a, size_t i) {
    return decimal_unpack(arg_str(call, a, i));
}

/* A decimal's words, taken apart without the 128 bits of a Decimal. */
static inline uint64_t high_of(const Str *s) { return (uint32_t)s->words[1]; }
static inline unsigned scale_of(const Str *s) { return decimal_unpack(s).scale; }
static inline bool is_negative(const Str *s) { return decimal_unpack(s).negative; }

/* Both as integers at the larger scale, if they are small enough to be added. */
ALWAYS_INLINE bool align(const Str *a, const Str *b, int64_t *x, int64_t *y) {
    unsigned scale = MAX(scale_of(a), scale_of(b)), a_gap = scale - scale_of(a), b_gap = scale - scale_of(b);
    uint64_t a_size = a->words[0], b_size = b->words[0];
    if (a_gap | b_gap) { /* a column seldom changes its scale, so this is well predicted */
        if (UNLIKELY(a_gap + b_gap > MAX_POWER_OF_TEN ||
                     __builtin_mul_overflow(a_size, power_of_ten(a_gap), &a_size) ||
                     __builtin_mul_overflow(b_size, power_of_ten(b_gap), &b_size)))
            return false;
    }
    *x = (int64_t)magnitude_of(a_size, is_negative(a));
    *y = (int64_t)magnitude_of(b_size, is_negative(b));
    return LIKELY(!(high_of(a) | high_of(b) | (a_size | b_size) >> 62));
}

typedef bool Operation(Decimal a, Decimal b, Decimal *out);

static Status operate(const Call *call, size_t i, Operation *operation, Vector *out) {
    Decimal result;
    if (!operation(arg_decimal(call, 0, i), arg_decimal(call, 1, i), &result))
        return call->builtin->never_fails ? null_unless(false, call, i, out)
                                          : call_error(call, i, "overflows decimal");
    out->str[i] = decimal_pack(result);
    return STATUS_OK;
}

static bool difference(Decimal a, Decimal b, Decimal *out) {
    b.negative ^= 1;
    return decimal_add(a, b, out);
}

ALWAYS_INLINE Status add_or_subtract(const Call *call, size_t i, bool subtracts, Vector *out) {
    const Str *a = arg_str(call, 0, i), *b = arg_str(call, 1, i);
    int64_t x, y;
    if (!align(a, b, &x, &y)) return operate(call, i, subtracts ? difference : decimal_add, out);
    int64_t sum = subtracts ? x - y : x + y;
    bool negative = sum < 0;
    if (UNLIKELY(sum == 0)) {
        Decimal added = decimal_unpack(b);
        added.negative ^= subtracts;
        negative = decimal_zero_sum_is_negative(decimal_unpack(a), added);
    }
    out->str[i] =
        decimal_pack((Decimal){magnitude_of(sum, sum < 0), MAX(scale_of(a), scale_of(b)), negative});
    return STATUS_OK;
}

ROW_KERNEL(add) { return add_or_subtract(call, i, false, out); }
ROW_KERNEL(subtract) { return add_or_subtract(call, i, true, out); }

ROW_KERNEL(multiply) {
    Decimal a = arg_decimal(call, 0, i), b = arg_decimal(call, 1, i);
    Decimal product = {(__uint128_t)(uint64_t)a.magnitude * (uint64_t)b.magnitude, a.scale + b.scale,
                       a.negative != b.negative};
    __uint128_t either = a.magnitude | b.magnitude;
    bool is_plain =
        either <= UINT32_MAX || (either <= UINT64_MAX && product.magnitude - 1 < DECIMAL_GREATEST);
    if (UNLIKELY(!is_plain || product.scale > DECIMAL_MAX_SCALE))
        return operate(call, i, decimal_multiply, out);
    out->str[i] = decimal_pack(product);
    return STATUS_OK;
}

static bool remainder_of(Decimal a, Decimal b, Decimal *out) {
    *out = decimal_remainder(a, b);
    return true;
}

/* `datum` is whether to give the remainder. */
ROW_KERNEL(divide) {
    if (!arg_decimal(call, 1, i).magnitude) return division_by_zero(call, i);
    return operate(call, i, call->builtin->datum ? remainder_of : decimal_divide, out);
}

static bool whole_quotient(Decimal a, Decimal b, Decimal *out) {
    return difference(a, decimal_remainder(a, b), &a) && decimal_divide(a, b, out);
}

/* Spark's DIV or, with `datum`, its %. */
ROW_KERNEL(divide_or_null) {
    if (!arg_decimal(call, 1, i).magnitude) return null_unless(false, call, i, out);
    return operate(call, i, call->builtin->datum ? remainder_of : whole_quotient, out);
}

ALWAYS_INLINE int order_of(const Str *left, const Str *right) {
    int64_t x, y;
    if (align(left, right, &x, &y)) return (x > y) - (x < y);
    return decimal_compare(decimal_unpack(left), decimal_unpack(right));
}

MAP2(compare, str, i64, order_of(&x, &y))
MAP2(test_order, str, i64, call->builtin->datum >> (order_of(&x, &y) + 1) & 1) /* `datum` is an Orders */
Status kernel_order_decimals(const Call *call, Vector *out) { return test_order(call, out); }
MAP2(least, str, str, order_of(&x, &y) < 0 ? x : y)
MAP2(greatest, str, str, order_of(&x, &y) >= 0 ? x : y)

static inline Str signed_as(const Str *s, bool negative) {
    Decimal d = decimal_unpack(s);
    d.negative = negative;
    return decimal_pack(d);
}

MAP1(negate, str, str, signed_as(&x, !decimal_unpack(&x).negative))
MAP1(absolute, str, str, signed_as(&x, false))
MAP1(sign, str, i64, decimal_sign(decimal_unpack(&x)))
MAP1(round_whole, str, str, decimal_pack(decimal_round(decimal_unpack(&x), 0, call->builtin->datum)))

ROW_KERNEL(round_decimals) {
    int decimals;
    MidpointRounding mode;
    TRY(arg_rounding(call, i, DECIMAL_MAX_SCALE, &decimals, &mode));
    out->str[i] = decimal_pack(decimal_round(arg_decimal(call, 0, i), decimals, mode));
    return STATUS_OK;
}

/* `datum` is the value, but that 2 stands for the greatest. */
ROW_KERNEL(constant) {
    int64_t size = llabs(call->builtin->datum);
    out->str[i] =
        decimal_pack((Decimal){size == 2 ? DECIMAL_GREATEST : (uint64_t)size, 0, call->builtin->datum < 0});
    return STATUS_OK;
}

static Status conversion_error(const Call *call, size_t i, TypeId type) {
    return run_error("%s does not fit in %s", arg_shown(call, 0, i).text, type_table[type].name);
}

MAP1(from_signed, i64, str, decimal_pack((Decimal){magnitude_of(x, x < 0), 0, x < 0}))
MAP1(from_ulong, u64, str, decimal_pack((Decimal){x, 0, false}))
MAP1(to_double, str, f64, decimal_to_double(decimal_unpack(&x)))
MAP1(to_float, str, f64, (float)decimal_to_double(decimal_unpack(&x)))
MAP1(to_bool, str, u64, decimal_unpack(&x).magnitude != 0)

ROW_KERNEL(from_real) {
    Decimal d;
    if (!decimal_from_real(arg_f64(call, 0, i), call->args[0].type == TYPE_FLOAT, &d))
        return conversion_error(call, i, out->type);
    out->str[i] = decimal_pack(d);
    return STATUS_OK;
}

/* Convert rounds, and the rest cut. */
ROW_KERNEL(to_integer) {
    bool rounds = call->builtin->nulls == NULL_IS_VALUE;
    Decimal d = decimal_round(arg_decimal(call, 0, i), 0, rounds ? ROUND_TO_EVEN : ROUND_TO_ZERO);
    if (d.magnitude > (d.negative ? integer_max_negated(out->type) : type_greatest(out->type)))
        return conversion_error(call, i, out->type);
    out->u64[i] = magnitude_of((uint64_t)d.magnitude, d.negative);
    return STATUS_OK;
}

Status kernel_cast_decimal(const Call *call, Vector *out) {
    TypeId from = call->args[0].type;
    if (from == out->type) return kernel_identity(call, out);
    switch (out->type) {
    case TYPE_DECIMAL:
        if (type_is_real(from)) return from_real(call, out);
        return from == TYPE_ULONG ? from_ulong(call, out) : from_signed(call, out);
    case TYPE_DOUBLE: return to_double(call, out);
    case TYPE_FLOAT: return to_float(call, out);
    case TYPE_BOOL: return to_bool(call, out);
    default: return to_integer(call, out);
    }
}

/* clang-format off */
#define DECIMAL TYPE_DECIMAL
#define ARITHMETIC(symbol, name, function, is_remainder) \
    {symbol, OPERATOR, DECIMAL, {DECIMAL, DECIMAL}, function, NULL_GIVES_NULL, .datum = (is_remainder)}, \
    {"Decimal." name, STATIC_METHOD, DECIMAL, {DECIMAL, DECIMAL}, function, .datum = (is_remainder)}
#define SAFE(name, form, T, function, ...) \
    {name, form, T, {__VA_ARGS__}, function, .never_fails = true}
#define WHOLE(name, mode) \
    {name, STATIC_METHOD, DECIMAL, {DECIMAL}, round_whole, .datum = (mode), .never_fails = true}
#define ROUNDING(Class) \
    {Class ".Round", STATIC_METHOD, DECIMAL, {DECIMAL, TYPE_INT, TYPE_MIDPOINT_ROUNDING}, round_decimals, \
     .optional = 2}, \
    {Class ".Round", STATIC_METHOD, DECIMAL, {DECIMAL, TYPE_MIDPOINT_ROUNDING}, .kernel = round_decimals}, \
    WHOLE(Class ".Floor", ROUND_DOWN), \
    WHOLE(Class ".Ceiling", ROUND_UP), \
    WHOLE(Class ".Truncate", ROUND_TO_ZERO)
#define CONSTANT(name, value) \
    {"Decimal." name, STATIC_PROPERTY, DECIMAL, {0}, constant, .datum = (value), .never_fails = true}
#define CAST(name, To, From) \
    {"Decimal." name, STATIC_METHOD, To, {From}, .kernel = kernel_cast_decimal}

const Builtin decimal_builtins[] = {
    ARITHMETIC("+", "Add", add, false),
    ARITHMETIC("-", "Subtract", subtract, false),
    ARITHMETIC("*", "Multiply", multiply, false),
    ARITHMETIC("/", "Divide", divide, false),
    ARITHMETIC("%", "Remainder", divide, true),
    {"+", OPERATOR, DECIMAL, {DECIMAL}, kernel_identity, NULL_GIVES_NULL, .never_fails = true},
    {"-", OPERATOR, DECIMAL, {DECIMAL}, negate, NULL_GIVES_NULL, .never_fails = true},
    ORDER_ROWS("Decimal", DECIMAL, compare, test_order),
    SAFE("Decimal.Compare", STATIC_METHOD, TYPE_INT, compare, DECIMAL, DECIMAL),
    SAFE("Decimal.Negate", STATIC_METHOD, DECIMAL, negate, DECIMAL),
    SAFE("Math.Abs", STATIC_METHOD, DECIMAL, absolute, DECIMAL),
    SAFE("Math.Sign", STATIC_METHOD, TYPE_INT, sign, DECIMAL),
    SAFE("Math.Min", STATIC_METHOD, DECIMAL, least, DECIMAL, DECIMAL),
    SAFE("Math.Max", STATIC_METHOD, DECIMAL, greatest, DECIMAL, DECIMAL),
    ROUNDING("Math"),
    ROUNDING("Decimal"),
    CONSTANT("Zero", 0),
    CONSTANT("One", 1),
    CONSTANT("MinusOne", -1),
    CONSTANT("MaxValue", 2),
    CONSTANT("MinValue", -2),
    CAST("new", DECIMAL, TYPE_LONG),
    CAST("new", DECIMAL, TYPE_ULONG),
    CAST("new", DECIMAL, TYPE_FLOAT),
    CAST("new", DECIMAL, TYPE_DOUBLE),
    CAST("ToInt32", TYPE_INT, DECIMAL),
    CAST("ToInt64", TYPE_LONG, DECIMAL),
    CAST("ToSingle", TYPE_FLOAT, DECIMAL),
    CAST("ToDouble", TYPE_DOUBLE, DECIMAL),
    FORMATTABLE_ROWS("Decimal", DECIMAL),
    NUMBER_PARSE_ROWS("Decimal", DECIMAL),
    SQL_OPERATOR("decimal +", add),
    SQL_OPERATOR("decimal -", subtract),
    SQL_OPERATOR("decimal *", multiply),
    SQL_OPERATOR("decimal %", divide_or_null, .datum = true),
    SQL_OPERATOR("decimal div", divide_or_null),
    SQL_OPERATOR("decimal abs", absolute),
    SQL_OPERATOR("decimal floor", round_whole, .datum = ROUND_DOWN),
    SQL_OPERATOR("decimal ceil", round_whole, .datum = ROUND_UP),
    {0},
};
/* clang-format on */
