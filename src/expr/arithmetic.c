/* The arithmetic, bit and logical operators of numbers and bools. Overload resolution among these rows is
 * C#'s numeric promotion. Integers are computed unsigned, and so wrap. */
#include <math.h>

#include "expr/number.h"
#include "expr/sql_kernel.h"

#define WRAPPING(name, operator)                          \
    MAP2(name##_int, u64, i64, (int32_t)(x operator y))   \
    MAP2(name##_uint, u64, u64, (uint32_t)(x operator y)) \
    MAP2(name##_word, u64, u64, x operator y)

/* Rounding twice does no harm: a double has more than twice the digits of a float. */
#define ROUNDING(name, operator)                        \
    MAP2(name##_float, f64, f64, (float)(x operator y)) \
    MAP2(name##_double, f64, f64, x operator y)

WRAPPING(add, +)
WRAPPING(subtract, -)
WRAPPING(multiply, *)
ROUNDING(add, +)
ROUNDING(subtract, -)
ROUNDING(multiply, *)
ROUNDING(divide, /)
MAP2(remainder_real, f64, f64, fmod(x, y)) /* exact, so it serves float too */

Status division_by_zero(const Call *call, size_t i) {
    return status_hint(call_error(call, i, "is a division by zero"),
                       "test the divisor first, as in `b == 0 ? 0 : a / b`");
}

static Status division_error(const Call *call, size_t i, TypeId type) {
    if (arg_i64(call, 1, i) == 0) return division_by_zero(call, i);
    return call_error(call, i, "overflows %s", type_table[type].name);
}

/* The processor would trap on either fault. */
#define DIVISION(name, Integer, least, formula)                                     \
    ROW_KERNEL(name) {                                                              \
        Integer x = (Integer)arg_i64(call, 0, i), y = (Integer)arg_i64(call, 1, i); \
        if (UNLIKELY(y == 0 || ((least) < 0 && x == (least) && y == (Integer)-1)))  \
            return division_error(call, i, out->type);                              \
        out->i64[i] = (formula);                                                    \
        return STATUS_OK;                                                           \
    }

DIVISION(divide_any_int, int32_t, INT32_MIN, x / y)
DIVISION(divide_long, int64_t, INT64_MIN, x / y)
DIVISION(divide_unsigned, uint64_t, 0, x / y)
DIVISION(remainder_any_int, int32_t, INT32_MIN, x % y)
DIVISION(remainder_long, int64_t, INT64_MIN, x % y)
DIVISION(remainder_unsigned, uint64_t, 0, x % y)

/* Dividing as doubles is exact for ints, and has a vector instruction. */
static inline int32_t quotient(int32_t x, int32_t y) { return (int32_t)((double)x / y); }

MAP2(divide_by_positive, i64, i64, quotient(x, y))
MAP2(remainder_by_positive, i64, i64, (int32_t)x - quotient(x, y) * (int32_t)y)

static bool cannot_fault(const Call *call) { return call->args[1].constant && call->args[1].i64[0] > 0; }

static Status divide_int(const Call *call, Vector *out) {
    return cannot_fault(call) ? divide_by_positive(call, out) : divide_any_int(call, out);
}

static Status remainder_int(const Call *call, Vector *out) {
    return cannot_fault(call) ? remainder_by_positive(call, out) : remainder_any_int(call, out);
}

/* Spark's DIV or, with `datum`, its %. */
ROW_KERNEL(divide_or_null) {
    int64_t x = arg_i64(call, 0, i), y = arg_i64(call, 1, i);
    if (y == -1)
        out->u64[i] = call->builtin->datum ? 0 : -(uint64_t)x;
    else if (y != 0)
        out->i64[i] = call->builtin->datum ? x % y : x / y;
    return null_unless(y != 0, call, i, out);
}

static Status remainder_or_null(const Call *call, Vector *out) {
    bool is_quick = out->type != TYPE_LONG && cannot_fault(call);
    return is_quick ? remainder_by_positive(call, out) : divide_or_null(call, out);
}

MAP2(shift_left_int, u64, i64, (int32_t)(x << (y & 31)))
MAP2(shift_left_uint, u64, u64, (uint32_t)(x << (y & 31)))
MAP2(shift_left_word, u64, u64, x << (y & 63))
MAP2(shift_right_narrow, i64, i64, x >> (y & 31))
MAP2(shift_right_long, i64, i64, x >> (y & 63))
MAP2(shift_right_ulong, u64, u64, x >> (y & 63))

MAP2(bit_and, u64, u64, (x & y))
MAP2(bit_or, u64, u64, x | y)
MAP2(bit_xor, u64, u64, x ^ y)

MAP1(negate_int, u64, i64, (int32_t)-x)
MAP1(negate_long, u64, u64, -x)
MAP1(negate_real, f64, f64, -x)
MAP1(complement_uint, u64, u64, (uint32_t)~x)
MAP1(complement_word, u64, u64, ~x)
MAP1(logical_not, u64, u64, x ^ 1)

/* & and | of bool?: one side that is `datum` decides, even if the other is null. */
static Status three_valued(const Call *call, Vector *out) {
    int64_t decisive = call->builtin->datum;
    TRY(decisive ? bit_or(call, out) : bit_and(call, out));
    if (!call->args[0].nulls && !call->args[1].nulls) return STATUS_OK;
    out->nulls = pool_take(call->pool, 1);
    for (size_t i = 0; i < call->rows; i++) {
        bool left_null = arg_is_null(call, 0, i), right_null = arg_is_null(call, 1, i);
        bool decided = (!left_null && arg_i64(call, 0, i) == decisive) ||
                       (!right_null && arg_i64(call, 1, i) == decisive);
        out->nulls[i] = !decided && (left_null || right_null);
    }
    return STATUS_OK;
}

#define UNARY(symbol, T, function) \
    { symbol, OPERATOR, T, {T}, function, .nulls = NULL_GIVES_NULL, .never_fails = true }
#define BINARY(symbol, T, function) \
    { symbol, OPERATOR, T, {T, T}, function, .nulls = NULL_GIVES_NULL, .never_fails = true }
#define DIVIDING(symbol, T, function) \
    { symbol, OPERATOR, T, {T, T}, function, .nulls = NULL_GIVES_NULL }
#define SHIFT(symbol, T, function) \
    { symbol, OPERATOR, T, {T, TYPE_INT}, function, .nulls = NULL_GIVES_NULL, .never_fails = true }

#define INTEGERS(ROW, symbol, of_int, of_uint, of_long, of_ulong)                                    \
    ROW(symbol, TYPE_INT, of_int), ROW(symbol, TYPE_UINT, of_uint), ROW(symbol, TYPE_LONG, of_long), \
        ROW(symbol, TYPE_ULONG, of_ulong)
#define REALS(ROW, symbol, of_float, of_double) \
    ROW(symbol, TYPE_FLOAT, of_float), ROW(symbol, TYPE_DOUBLE, of_double)

const Builtin arithmetic_builtins[] = {
    INTEGERS(BINARY, "+", add_int, add_uint, add_word, add_word),
    INTEGERS(BINARY, "-", subtract_int, subtract_uint, subtract_word, subtract_word),
    INTEGERS(BINARY, "*", multiply_int, multiply_uint, multiply_word, multiply_word),
    INTEGERS(DIVIDING, "/", divide_int, divide_unsigned, divide_long, divide_unsigned),
    INTEGERS(DIVIDING, "%", remainder_int, remainder_unsigned, remainder_long, remainder_unsigned),
    REALS(BINARY, "+", add_float, add_double),
    REALS(BINARY, "-", subtract_float, subtract_double),
    REALS(BINARY, "*", multiply_float, multiply_double),
    REALS(BINARY, "/", divide_float, divide_double),
    REALS(BINARY, "%", remainder_real, remainder_real),

    INTEGERS(SHIFT, "<<", shift_left_int, shift_left_uint, shift_left_word, shift_left_word),
    INTEGERS(SHIFT, ">>", shift_right_narrow, shift_right_narrow, shift_right_long, shift_right_ulong),
    INTEGERS(BINARY, "&", bit_and, bit_and, bit_and, bit_and),
    INTEGERS(BINARY, "|", bit_or, bit_or, bit_or, bit_or),
    INTEGERS(BINARY, "^", bit_xor, bit_xor, bit_xor, bit_xor),
    INTEGERS(UNARY, "~", complement_word, complement_uint, complement_word, complement_word),

    INTEGERS(UNARY, "+", kernel_identity, kernel_identity, kernel_identity, kernel_identity),
    REALS(UNARY, "+", kernel_identity, kernel_identity),
    UNARY("-", TYPE_INT, negate_int),
    UNARY("-", TYPE_LONG, negate_long),
    REALS(UNARY, "-", negate_real, negate_real),

    UNARY("!", TYPE_BOOL, logical_not),
    BINARY("^", TYPE_BOOL, bit_xor),
    {"&",
     OPERATOR,
     TYPE_BOOL,
     {TYPE_BOOL, TYPE_BOOL},
     three_valued,
     NULL_IS_UNKNOWN,
     .datum = false,
     .never_fails = true},
    {"|",
     OPERATOR,
     TYPE_BOOL,
     {TYPE_BOOL, TYPE_BOOL},
     three_valued,
     NULL_IS_UNKNOWN,
     .datum = true,
     .never_fails = true},
    SQL_OPERATOR("div", divide_or_null),
    SQL_OPERATOR("%", remainder_or_null, .datum = true),
    {0},
};
