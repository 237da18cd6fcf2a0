/* The integer operators and casts inside checked(...). Typing gives each call its result type. */
#include <math.h>

#include "expr/kernel.h"

static __int128_t arg_exact(const Call *call, size_t a, size_t i) {
    return call->args[a].type == TYPE_ULONG ? (__int128_t)arg_u64(call, a, i) : arg_i64(call, a, i);
}

static bool fits(__int128_t value, TypeId type) {
    return value >= type_least(type) && value <= type_greatest(type);
}

/* `datum` is the operator. A minus may have one operand. */
ROW_KERNEL(checked_operator) {
    char symbol = (char)call->builtin->datum;
    size_t last = call->arg_count - 1;
    __int128_t x = last ? arg_exact(call, 0, i) : 0, y = arg_exact(call, last, i);
    __int128_t result = symbol == '+' ? x + y : x - y;
    if (symbol == '*') result = (__int128_t)((__uint128_t)x * (__uint128_t)y); /* what wraps is negative */
    out->u64[i] = (uint64_t)result;
    if (fits(result, out->type)) return STATUS_OK;
    return run_error("%s %c %s overflows %s", last ? arg_shown(call, 0, i).text : "0", symbol,
                     arg_shown(call, last, i).text, type_table[out->type].name);
}

ROW_KERNEL(checked_cast) {
    __int128_t value = arg_exact(call, 0, i);
    if (type_is_real(call->args[0].type))
        value = fabs(arg_f64(call, 0, i)) < 0x1p65 ? (__int128_t)arg_f64(call, 0, i) : (__int128_t)1 << 65;
    out->u64[i] = (uint64_t)value;
    if (fits(value, out->type)) return STATUS_OK;
    return run_error("%s overflows %s", arg_shown(call, 0, i).text, type_table[out->type].name);
}

#define ROW(name, function, symbol) \
    { name, OPERATOR, TYPE_NONE, {PARAM_ANY}, function, NULL_GIVES_NULL, .repeats = true, .datum = (symbol) }

const Builtin checked_builtins[] = {
    ROW("checked +", checked_operator, '+'),
    ROW("checked -", checked_operator, '-'),
    ROW("checked *", checked_operator, '*'),
    ROW("checked cast", checked_cast, 0),
    {0},
};
