/* C#'s numeric conversions, unchecked, and the step from T? to T. Typing gives each call its result type. */
#include <math.h>

#include "expr/number.h"
#include "expr/sql_kernel.h"

Status kernel_identity(const Call *call, Vector *out) {
    out->data = call->args[0].data;
    out->constant = call->args[0].constant;
    return STATUS_OK;
}

MAP1(signed_to_double, i64, f64, (double)x)
MAP1(signed_to_float, i64, f64, (float)x)
MAP1(int_to_double, i64, f64, (int32_t)x) /* which has a vector instruction */
MAP1(ulong_to_double, u64, f64, (double)x)
MAP1(ulong_to_float, u64, f64, (float)x)
MAP1(double_to_float, f64, f64, (float)x)

/* A real saturates, and NaN is 0. */
MAP1(real_to_int, f64, i64,
     isnan(x)         ? 0
     : x >= INT32_MAX ? INT32_MAX
     : x <= INT32_MIN ? INT32_MIN
                      : (int32_t)x)
MAP1(real_to_uint, f64, u64, x >= UINT32_MAX ? UINT32_MAX : x > 0 ? (uint32_t)x : 0)
MAP1(real_to_long, f64, i64, isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x)
MAP1(real_to_ulong, f64, u64, x >= 0x1p64 ? UINT64_MAX : x > 0 ? (uint64_t)x : 0)

static void wrap(const uint64_t *from, size_t rows, Vector *out) {
    const TypeInfo *type = &type_table[out->type];
    uint64_t mask = UINT64_MAX >> (64 - type->bits), sign = (uint64_t)type->is_signed << (type->bits - 1);
    uint64_t *to = out->u64;
    for (size_t i = 0; i < rows; i++) to[i] = ((from[i] & mask) ^ sign) - sign;
}

static Status to_real(const Call *call, Vector *out) {
    TypeId from = call->args[0].type;
    bool single = out->type == TYPE_FLOAT;
    if (type_is_real(from)) return single ? double_to_float(call, out) : kernel_identity(call, out);
    if (from == TYPE_ULONG) return single ? ulong_to_float(call, out) : ulong_to_double(call, out);
    if (single) return signed_to_float(call, out);
    return from == TYPE_INT ? int_to_double(call, out) : signed_to_double(call, out);
}

static Status from_real(const Call *call, Vector *out) {
    if (out->type == TYPE_UINT) return real_to_uint(call, out);
    if (out->type == TYPE_LONG) return real_to_long(call, out);
    if (out->type == TYPE_ULONG) return real_to_ulong(call, out);
    TRY(real_to_int(call, out)); /* .NET goes through int to the narrower types */
    if (out->type != TYPE_INT) wrap(out->u64, call->rows, out);
    return STATUS_OK;
}

Status kernel_cast(const Call *call, Vector *out) {
    if (out->type == TYPE_DECIMAL || call->args[0].type == TYPE_DECIMAL)
        return kernel_cast_decimal(call, out);
    if (type_is_real(out->type)) return to_real(call, out);
    if (type_is_real(call->args[0].type)) return from_real(call, out);
    if (type_table[out->type].bits == 64) return kernel_identity(call, out);
    wrap(call->args[0].u64, call->rows, out);
    return STATUS_OK;
}

const Builtin cast_builtins[] = {
    {"cast", OPERATOR, TYPE_NONE, {PARAM_ANY}, kernel_cast, .nulls = NULL_GIVES_NULL},
    {"value", OPERATOR, TYPE_NONE, {PARAM_ANY}, kernel_identity, .nulls = NULL_IS_ERROR, .never_fails = true},
    {"value or default",
     OPERATOR,
     TYPE_NONE,
     {PARAM_ANY},
     kernel_identity,
     .nulls = NULL_IS_VALUE,
     .never_fails = true},
    SQL_OPERATOR("cast", kernel_cast), /* but for decimals */
    SQL_OPERATOR("retype", kernel_identity),
    {0},
};
