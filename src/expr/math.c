/* System.Math. */
#include <math.h>

#include "expr/number.h"
#include "expr/sql_kernel.h"

#define OF_DOUBLE(function) MAP1(math_##function, f64, f64, function(x))

OF_DOUBLE(floor)
OF_DOUBLE(ceil)
OF_DOUBLE(trunc)
OF_DOUBLE(fabs)
OF_DOUBLE(sqrt)
OF_DOUBLE(cbrt)
OF_DOUBLE(exp)
OF_DOUBLE(log)
OF_DOUBLE(log2)
OF_DOUBLE(log10)
OF_DOUBLE(sin)
OF_DOUBLE(cos)
OF_DOUBLE(tan)
OF_DOUBLE(asin)
OF_DOUBLE(acos)
OF_DOUBLE(atan)
OF_DOUBLE(sinh)
OF_DOUBLE(cosh)
OF_DOUBLE(tanh)
MAP2(math_pow, f64, f64, pow(x, y))
MAP2(math_atan2, f64, f64, atan2(x, y))
MAP2(log_in_base, f64, f64, y == 1 || (x != 1 && (y == 0 || y == INFINITY)) ? NAN : log(x) / log(y))

MAP2(min_signed, i64, i64, MIN(x, y))
MAP2(max_signed, i64, i64, MAX(x, y))
MAP2(min_unsigned, u64, u64, MIN(x, y))
MAP2(max_unsigned, u64, u64, MAX(x, y))
/* NaN wins, and -0 is below 0. */
MAP2(min_real, f64, f64, isnan(x) || x < y || (x == y && signbit(x)) ? x : y)
MAP2(max_real, f64, f64, isnan(x) || x > y || (x == y && signbit(y)) ? x : y)

ROW_KERNEL(abs_signed) {
    int64_t x = arg_i64(call, 0, i);
    if (x == type_least(out->type)) return call_error(call, i, "overflows %s", type_table[out->type].name);
    out->i64[i] = x < 0 ? -x : x;
    return STATUS_OK;
}

MAP1(sign_signed, i64, i64, (x > 0) - (x < 0))

ROW_KERNEL(sign_real) {
    double x = arg_f64(call, 0, i);
    if (isnan(x)) return call_error(call, i, "has no result");
    out->i64[i] = (x > 0) - (x < 0);
    return STATUS_OK;
}

static inline double round_in_mode(double x, MidpointRounding mode) {
    switch (mode) {
    case ROUND_TO_EVEN: return rint(x);
    case ROUND_AWAY_FROM_ZERO: return round(x);
    case ROUND_TO_ZERO: return trunc(x);
    case ROUND_DOWN: return floor(x);
    default: return ceil(x);
    }
}

/* As .NET does it: scale, round, scale back. */
ROW_KERNEL(math_round) {
    static const double scales[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    int digits;
    MidpointRounding mode;
    TRY(arg_rounding(call, i, COUNT_OF(scales) - 1, &digits, &mode));
    double x = arg_f64(call, 0, i);
    out->f64[i] = fabs(x) < 1e16 ? round_in_mode(x * scales[digits], mode) / scales[digits] : x;
    return STATUS_OK;
}

MAP1(abs_wrapping, i64, u64, x < 0 ? -(uint64_t)x : (uint64_t)x)

ROW_KERNEL(log_or_null) {
    double x = arg_f64(call, 0, i);
    out->f64[i] = log(x);
    return null_unless(!islessequal(x, 0), call, i, out);
}

/* A divisor. */
ROW_KERNEL(zero_to_null) {
    out->f64[i] = arg_f64(call, 0, i);
    return null_unless(out->f64[i] != 0, call, i, out);
}

/* clang-format off */
#define ONE(name, T, function) \
    {"Math." name, STATIC_METHOD, T, {T}, .kernel = (function), .never_fails = true}
#define ABS(T) \
    {"Math.Abs", STATIC_METHOD, T, {T}, .kernel = abs_signed}
#define TWO(name, T, function) \
    {"Math." name, STATIC_METHOD, T, {T, T}, .kernel = (function), .never_fails = true}
#define MIN_MAX(T, kind) TWO("Min", T, min_##kind), TWO("Max", T, max_##kind)

const Builtin math_builtins[] = {
    {"Math.PI", STATIC_FIELD, TYPE_DOUBLE, .real_datum = M_PI},
    {"Math.E", STATIC_FIELD, TYPE_DOUBLE, .real_datum = M_E},
    {"Math.Round", STATIC_METHOD, TYPE_DOUBLE, {TYPE_DOUBLE, TYPE_INT, TYPE_MIDPOINT_ROUNDING}, math_round,
     .optional = 2},
    {"Math.Round", STATIC_METHOD, TYPE_DOUBLE, {TYPE_DOUBLE, TYPE_MIDPOINT_ROUNDING}, .kernel = math_round},
    ONE("Floor", TYPE_DOUBLE, math_floor),
    ONE("Ceiling", TYPE_DOUBLE, math_ceil),
    ONE("Truncate", TYPE_DOUBLE, math_trunc),
    ABS(TYPE_SBYTE),
    ABS(TYPE_SHORT),
    ABS(TYPE_INT),
    ABS(TYPE_LONG),
    ONE("Abs", TYPE_FLOAT, math_fabs),
    ONE("Abs", TYPE_DOUBLE, math_fabs),
    {"Math.Sign", STATIC_METHOD, TYPE_INT, {TYPE_LONG}, .kernel = sign_signed, .never_fails = true},
    {"Math.Sign", STATIC_METHOD, TYPE_INT, {TYPE_DOUBLE}, .kernel = sign_real},
    MIN_MAX(TYPE_INT, signed),
    MIN_MAX(TYPE_SBYTE, signed),
    MIN_MAX(TYPE_BYTE, signed),
    MIN_MAX(TYPE_SHORT, signed),
    MIN_MAX(TYPE_USHORT, signed),
    MIN_MAX(TYPE_UINT, signed),
    MIN_MAX(TYPE_LONG, signed),
    MIN_MAX(TYPE_ULONG, unsigned),
    MIN_MAX(TYPE_FLOAT, real),
    MIN_MAX(TYPE_DOUBLE, real),
    ONE("Sqrt", TYPE_DOUBLE, math_sqrt),
    ONE("Cbrt", TYPE_DOUBLE, math_cbrt),
    TWO("Pow", TYPE_DOUBLE, math_pow),
    ONE("Exp", TYPE_DOUBLE, math_exp),
    ONE("Log", TYPE_DOUBLE, math_log),
    TWO("Log", TYPE_DOUBLE, log_in_base),
    ONE("Log2", TYPE_DOUBLE, math_log2),
    ONE("Log10", TYPE_DOUBLE, math_log10),
    ONE("Sin", TYPE_DOUBLE, math_sin),
    ONE("Cos", TYPE_DOUBLE, math_cos),
    ONE("Tan", TYPE_DOUBLE, math_tan),
    ONE("Asin", TYPE_DOUBLE, math_asin),
    ONE("Acos", TYPE_DOUBLE, math_acos),
    ONE("Atan", TYPE_DOUBLE, math_atan),
    TWO("Atan2", TYPE_DOUBLE, math_atan2),
    ONE("Sinh", TYPE_DOUBLE, math_sinh),
    ONE("Cosh", TYPE_DOUBLE, math_cosh),
    ONE("Tanh", TYPE_DOUBLE, math_tanh),
    SQL_FUNCTION("sqrt", math_sqrt, .result = TYPE_DOUBLE, {TYPE_DOUBLE}),
    SQL_FUNCTION("exp", math_exp, .result = TYPE_DOUBLE, {TYPE_DOUBLE}),
    SQL_FUNCTION("ln", log_or_null, .result = TYPE_DOUBLE, {TYPE_DOUBLE}),
    SQL_FUNCTION("pow", math_pow, .result = TYPE_DOUBLE, {TYPE_DOUBLE, TYPE_DOUBLE}),
    SQL_OPERATOR("real floor", math_floor),
    SQL_OPERATOR("real ceil", math_ceil),
    SQL_OPERATOR("real abs", math_fabs),
    SQL_OPERATOR("integer abs", abs_wrapping),
    SQL_OPERATOR("divisor", zero_to_null),
    {0},
};
/* clang-format on */
