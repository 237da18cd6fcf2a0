/* What the kernels of decimal share with those of the other numbers. */
#pragma once

#include "column/decimal.h"
#include "expr/kernel.h"

Kernel kernel_cast_decimal;   /* to or from decimal */
Kernel kernel_order_decimals; /* whether the outcome is among the Orders in `datum` */

MUST_USE Status division_by_zero(const Call *call, size_t i);

/* The arguments of Round after the first. */
MUST_USE static inline Status arg_rounding(const Call *call, size_t i, int most_digits, int *digits,
                                           MidpointRounding *mode) {
    size_t last = call->arg_count - 1;
    *digits = arg_has_type(call, 1, TYPE_INT) ? (int)arg_i64(call, 1, i) : 0;
    *mode = arg_has_type(call, last, TYPE_MIDPOINT_ROUNDING) ? arg_u64(call, last, i) : ROUND_TO_EVEN;
    if (*digits < 0 || *digits > most_digits)
        return call_error(call, i, "needs from 0 to %d digits", most_digits);
    return (unsigned)*mode > ROUND_UP ? call_error(call, i, "has no such MidpointRounding") : STATUS_OK;
}

/* The second argument, which Convert takes as a base. */
MUST_USE static inline Status check_base(const Call *call, size_t i) {
    int64_t base = arg_i64(call, 1, i);
    if (base == 2 || base == 8 || base == 10 || base == 16) return STATUS_OK;
    return call_error(call, i, "needs the base 2, 8, 10 or 16");
}
