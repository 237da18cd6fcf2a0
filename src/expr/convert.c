/* System.Convert. Unlike a cast it rounds, and fails if the value does not fit. Null gives zero. A narrower
 * number is widened by typing, so each result needs rows for long, ulong, double and decimal alone. */
#include <math.h>

#include "expr/number.h"
#include "expr/object.h"
#include "expr/parsing.h"

static Status overflow(const Call *call, size_t i, TypeId type) {
    return call_error(call, i, "does not fit in %s", type_table[type].name);
}

ROW_KERNEL(from_signed) {
    int64_t x = out->i64[i] = arg_i64(call, 0, i);
    bool fits = x < 0 ? x >= type_least(out->type) : (uint64_t)x <= type_greatest(out->type);
    return fits ? STATUS_OK : overflow(call, i, out->type);
}

ROW_KERNEL(from_ulong) {
    out->u64[i] = arg_u64(call, 0, i);
    return out->u64[i] <= type_greatest(out->type) ? STATUS_OK : overflow(call, i, out->type);
}

ROW_KERNEL(from_real) {
    double x = rint(arg_f64(call, 0, i));
    if (!(x >= (double)type_least(out->type) && x < (double)type_greatest(out->type) + 1))
        return overflow(call, i, out->type);
    out->u64[i] = x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
    return STATUS_OK;
}

/* .NET has these overloads only so that a char is not taken for a number. */
ROW_KERNEL(refuse_char) {
    vector_set(out, i, (Value){0});
    return arg_is_null(call, 0, i) ? STATUS_OK : call_error(call, i, "cannot convert a char");
}

MAP1(word_to_bool, u64, u64, x != 0)
MAP1(real_to_bool, f64, u64, x != 0)

/* Typing has made it text already. A null string stays null. */
static Status from_text(const Call *call, Vector *out) {
    out->nulls = call->args[0].nulls;
    return kernel_identity(call, out);
}

/* Outside base 10, a negative number shows its bits. */
ROW_KERNEL(in_base) {
    TRY(check_base(call, i));
    uint64_t base = arg_u64(call, 1, i), number = arg_u64(call, 0, i);
    bool negative = base == 10 && (int64_t)number < 0;
    number = negative ? -number : number & UINT64_MAX >> (64 - type_table[call->args[0].type].bits);
    char digits[64], *end = digits + sizeof digits, *at = end;
    do *--at = "0123456789abcdef"[number % base];
    while (number /= base);
    if (negative) *--at = '-';
    out->str[i] = str_keep(str_view(at, end - at), call->text);
    return STATUS_OK;
}

/* clang-format off */
#define FROM(Name, T, Source, function) \
    {"Convert.To" Name, STATIC_METHOD, T, {Source}, function, .nulls = NULL_IS_VALUE}

#define TO(Name, T, of_signed, of_ulong, of_real) \
    FROM(Name, T, TYPE_LONG, of_signed), \
    FROM(Name, T, TYPE_ULONG, of_ulong), \
    FROM(Name, T, TYPE_DOUBLE, of_real), \
    FROM(Name, T, TYPE_DECIMAL, kernel_cast_decimal), \
    FROM(Name, T, TYPE_BOOL, of_signed), \
    {"Convert.To" Name, STATIC_METHOD, T, {TYPE_STRING, TYPE_CULTURE}, kernel_parse, NULL_IS_VALUE, \
     .optional = 1}

#define TO_INTEGER(Name, T) \
    TO(Name, T, from_signed, from_ulong, from_real), \
    FROM(Name, T, TYPE_DAY_OF_WEEK, from_signed), \
    {"Convert.To" Name, STATIC_METHOD, T, {TYPE_STRING, TYPE_INT}, kernel_parse, .nulls = NULL_IS_VALUE}

#define IN_BASE(T) \
    {"Convert.ToString", STATIC_METHOD, TYPE_STRING, {T, TYPE_INT}, .kernel = in_base}

const Builtin convert_builtins[] = {
    TO_INTEGER("SByte", TYPE_SBYTE),
    TO_INTEGER("Byte", TYPE_BYTE),
    TO_INTEGER("Int16", TYPE_SHORT),
    TO_INTEGER("UInt16", TYPE_USHORT),
    TO_INTEGER("Int32", TYPE_INT),
    TO_INTEGER("UInt32", TYPE_UINT),
    TO_INTEGER("Int64", TYPE_LONG),
    TO_INTEGER("UInt64", TYPE_ULONG),
    TO("Single", TYPE_FLOAT, kernel_cast, kernel_cast, kernel_cast),
    TO("Double", TYPE_DOUBLE, kernel_cast, kernel_cast, kernel_cast),
    TO("Decimal", TYPE_DECIMAL, kernel_cast, kernel_cast, kernel_cast),
    FROM("Decimal", TYPE_DECIMAL, TYPE_FLOAT, kernel_cast),
    FROM("Decimal", TYPE_DECIMAL, TYPE_CHAR, refuse_char),
    TO("Boolean", TYPE_BOOL, word_to_bool, word_to_bool, real_to_bool),
    FROM("Single", TYPE_FLOAT, TYPE_CHAR, refuse_char),
    FROM("Double", TYPE_DOUBLE, TYPE_CHAR, refuse_char),
    FROM("Boolean", TYPE_BOOL, TYPE_CHAR, refuse_char),
    FROM("Char", TYPE_CHAR, TYPE_LONG, from_signed),
    FROM("Char", TYPE_CHAR, TYPE_ULONG, from_ulong),
    {"Convert.ToChar", STATIC_METHOD, TYPE_CHAR, {TYPE_STRING}, .kernel = kernel_parse},
    FROM("DateTime", TYPE_DATETIME, TYPE_DATETIME, kernel_identity),
    {"Convert.ToDateTime", STATIC_METHOD, TYPE_DATETIME, {TYPE_STRING, TYPE_CULTURE}, kernel_parse,
     NULL_IS_VALUE, .optional = 1, .reads_clock = true},
    {"Convert.ToString", STATIC_METHOD, TYPE_STRING, {PARAM_TEXT, TYPE_CULTURE}, from_text, NULL_IS_VALUE,
     .optional = 1},
    IN_BASE(TYPE_BYTE),
    IN_BASE(TYPE_SHORT),
    IN_BASE(TYPE_INT),
    IN_BASE(TYPE_LONG),
    {0},
};
/* clang-format on */
