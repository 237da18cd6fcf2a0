/* System.Decimal, with its operators and its overloads in Math. Most values have a magnitude of one word, and
 * each operator has a path for those that needs no rounding and does not branch on signs. */
#include <stdlib.h>

#include "column/digits.h"
#include "expr/number.h"
#include "expr/object.h"
#include "expr/parsing.h"

static inline Decimal arg_decimal(const Call *call, size_t a, size_t i) {
    return decimal_unpack(arg_str(call, a, i));
}

static inline __int128_t with_sign(__uint128_t magnitude, bool negative) {
    __uint128_t mask = -(__uint128_t)negative;
    return (__int128_t)((magnitude ^ mask) - mask);
}

/* Both as integers at the larger scale, if they are small. */
ALWAYS_INLINE bool align(Decimal a, Decimal b, __int128_t *x, __int128_t *y) {
    unsigned scale = MAX(a.scale, b.scale), a_gap = scale - a.scale, b_gap = scale - b.scale;
    if (UNLIKELY((a.magnitude | b.magnitude) >> 64 || (a_gap | b_gap) >= MAX_POWER_OF_TEN)) return false;
    *x = with_sign((__uint128_t)(uint64_t)a.magnitude * power_of_ten(a_gap), a.negative);
    *y = with_sign((__uint128_t)(uint64_t)b.magnitude * power_of_ten(b_gap), b.negative);
    return true;
}

typedef bool Operation(Decimal a, Decimal b, Decimal *out);

static Status operate(const Call *call, size_t i, Operation *operation, Vector *out) {
    Decimal result;
    if (!operation(arg_decimal(call, 0, i), arg_decimal(call, 1, i), &result))
        return call_error(call, i, "overflows decimal");
    out->str[i] = decimal_pack(result);
    return STATUS_OK;
}

static bool difference(Decimal a, Decimal b, Decimal *out) {
    b.negative ^= 1;
    return decimal_add(a, b, out);
}

ALWAYS_INLINE Status add_or_subtract(const Call *call, size_t i, bool subtracts, Vector *out) {
    Decimal a = arg_decimal(call, 0, i), b = arg_decimal(call, 1, i);
    b.negative ^= subtracts;
    __int128_t x, y;
    if (align(a, b, &x, &y)) {
        Decimal sum = {with_sign(x + y, x + y < 0), MAX(a.scale, b.scale), x + y < 0};
        if (UNLIKELY(!sum.magnitude)) sum.negative = decimal_zero_sum_is_negative(a, b);
        out->str[i] = decimal_pack(sum);
        if (LIKELY(sum.magnitude <= DECIMAL_GREATEST)) return STATUS_OK;
    }
    return operate(call, i, subtracts ? difference : decimal_add, out);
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

ALWAYS_INLINE int order_of(const Str *left, const Str *right) {
    Decimal a = decimal_unpack(left), b = decimal_unpack(right);
    __int128_t x, y;
    return align(a, b, &x, &y) ? (x > y) - (x < y) : decimal_compare(a, b);
}

MAP2(compare, str, i64, order_of(&x, &y))
MAP2(test_order, str, i64, call->builtin->datum >> (order_of(&x, &y) + 1) & 1) /* `datum` is an Orders */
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

MAP1(from_signed, i64, str, decimal_pack((Decimal){x < 0 ? -(uint64_t)x : (uint64_t)x, 0, x < 0}))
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
    if (d.magnitude > (d.negative ? integer_max_negated(out->type) : integer_max(out->type)))
        return conversion_error(call, i, out->type);
    out->u64[i] = (uint64_t)with_sign(d.magnitude, d.negative);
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
    {0},
};
/* clang-format on */
