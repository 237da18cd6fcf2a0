/* Each operation finds the exact result, in as many bits as that takes, and then rounds it once. */
#include "column/decimal.h"

#include "column/digits.h"

typedef __uint128_t U128;

static Wide wide_of(U128 number) { return (Wide){{(uint64_t)number, (uint64_t)(number >> 64)}}; }
static U128 wide_low(Wide wide) { return (U128)wide.words[1] << 64 | wide.words[0]; }

static inline U128 divide(U128 a, U128 b) { return (a | b) >> 64 ? a / b : (uint64_t)a / (uint64_t)b; }

static Wide wide_times(Wide wide, uint64_t factor) {
    U128 carry = 0;
    for (int w = 0; w < 4; w++, carry >>= 64)
        wide.words[w] = (uint64_t)(carry += (U128)wide.words[w] * factor);
    return wide;
}

/* Adds or subtracts, modulo 2^256. */
static Wide wide_add(Wide a, Wide b, bool subtract) {
    U128 carry = subtract;
    for (int w = 0; w < 4; w++, carry >>= 64)
        a.words[w] = (uint64_t)(carry += (U128)a.words[w] + (subtract ? ~b.words[w] : b.words[w]));
    return a;
}

/* Returns the remainder. */
static uint64_t wide_divide(Wide *wide, uint64_t divisor) {
    uint64_t rest = 0;
    for (int w = 3; w >= 0; w--) {
        if (!rest && !wide->words[w]) continue;
        uint64_t word = wide->words[w];
        wide->words[w] = (uint64_t)(((U128)rest << 64 | word) / divisor);
        rest = word - wide->words[w] * divisor;
    }
    return rest;
}

static int wide_bits(Wide wide) {
    for (int w = 3; w >= 0; w--)
        if (wide.words[w]) return 64 * (w + 1) - __builtin_clzll(wide.words[w]);
    return 0;
}

Wide wide_scale_up(Wide wide, int power) {
    for (; power > 0; power -= MAX_POWER_OF_TEN)
        wide = wide_times(wide, power_of_ten(MIN(power, MAX_POWER_OF_TEN)));
    return wide;
}

bool decimal_from_wide(Wide magnitude, int scale, bool negative, Decimal *out) {
    uint64_t rest = 0, half = 1;
    bool inexact = false; /* digits that are not zero were dropped before `rest` */
    for (;;) {
        int excess_bits = wide_bits(magnitude) - DECIMAL_BITS;
        if (excess_bits <= 0 && scale <= DECIMAL_MAX_SCALE) {
            bool up = rest > half || (rest == half && (inexact || magnitude.words[0] & 1));
            *out = (Decimal){wide_low(magnitude) + up, (uint8_t)scale, negative};
            if (out->magnitude <= DECIMAL_GREATEST) return true;
        }
        /* 0.3 is just under log10(2), so this never drops a digit that would fit. */
        int dropped = MIN(MAX(MAX(excess_bits * 3 / 10, 1), scale - DECIMAL_MAX_SCALE), MAX_POWER_OF_TEN);
        if (dropped > scale) return false;
        scale -= dropped;
        inexact |= rest != 0;
        rest = wide_divide(&magnitude, power_of_ten(dropped));
        half = power_of_ten(dropped) / 2;
    }
}

static Wide at_scale(Decimal d, int scale) { return wide_scale_up(wide_of(d.magnitude), scale - d.scale); }

static bool wide_is_negative(Wide wide) { return wide.words[3] >> 63; }

static int compare_magnitudes(Decimal a, Decimal b) {
    if (a.scale == b.scale) return (a.magnitude > b.magnitude) - (a.magnitude < b.magnitude);
    int scale = MAX(a.scale, b.scale);
    Wide difference = wide_add(at_scale(a, scale), at_scale(b, scale), true);
    return wide_is_negative(difference) ? -1 : wide_bits(difference) > 0;
}

int decimal_compare(Decimal a, Decimal b) {
    int a_sign = decimal_sign(a), b_sign = decimal_sign(b);
    if (a_sign != b_sign) return a_sign < b_sign ? -1 : 1;
    return a_sign * compare_magnitudes(a, b);
}

bool decimal_add(Decimal a, Decimal b, Decimal *out) {
    int scale = MAX(a.scale, b.scale);
    Wide sum = wide_add(at_scale(a, scale), at_scale(b, scale), a.negative != b.negative);
    bool flips = wide_is_negative(sum);
    if (flips) sum = wide_add((Wide){{0}}, sum, true);
    return decimal_from_wide(sum, scale,
                             wide_bits(sum) ? a.negative != flips : decimal_zero_sum_is_negative(a, b), out);
}

bool decimal_multiply(Decimal a, Decimal b, Decimal *out) {
    int scale = a.scale + b.scale;
    /* .NET has two short cuts to a zero that has no scale. */
    bool narrow = (a.magnitude | b.magnitude) <= UINT32_MAX;
    if (narrow ? scale > DECIMAL_MAX_SCALE + MAX_POWER_OF_TEN : !a.magnitude || !b.magnitude) {
        *out = (Decimal){0};
        return true;
    }
    Wide low = wide_times(wide_of(a.magnitude), (uint64_t)b.magnitude);
    Wide high = wide_times(wide_of(a.magnitude), (uint64_t)(b.magnitude >> 64));
    Wide product = wide_add(low, (Wide){{0, high.words[0], high.words[1], high.words[2]}}, false);
    return decimal_from_wide(product, scale, a.negative != b.negative, out);
}

Decimal decimal_reduce(Decimal d) {
    for (; d.scale > 0 && d.magnitude > UINT64_MAX && d.magnitude % 10 == 0; d.scale--) d.magnitude /= 10;
    if (d.magnitude > UINT64_MAX) return d;
    uint64_t narrow = (uint64_t)d.magnitude;
    for (; d.scale > 0 && narrow % 10 == 0; d.scale--) narrow /= 10;
    d.magnitude = narrow;
    return d;
}

bool decimal_divide(Decimal a, Decimal b, Decimal *out) {
    enum { STEP = 9 }; /* so many more digits fit in 128 bits */
    U128 quotient = divide(a.magnitude, b.magnitude), rest = a.magnitude - quotient * b.magnitude;
    int scale = a.scale - b.scale;
    bool exact = rest == 0;
    while ((rest || scale < 0) && scale <= DECIMAL_MAX_SCALE && quotient <= DECIMAL_GREATEST) {
        int digits = rest ? STEP : MIN(-scale, STEP);
        rest *= power_of_ten(digits);
        U128 more = divide(rest, b.magnitude);
        rest -= more * b.magnitude;
        quotient = quotient * power_of_ten(digits) + more;
        scale += digits;
    }
    if (scale < 0) return false;
    Wide digits = wide_of(quotient);
    if (rest) { /* a last digit stands for all that follow */
        digits = wide_add(wide_times(digits, 10), wide_of(1), false);
        scale++;
    }
    if (!decimal_from_wide(digits, scale, a.negative != b.negative, out)) return false;
    if (!exact) *out = decimal_reduce(*out);
    return true;
}

U128 decimal_power_of_ten(int exponent) {
    return (U128)power_of_ten(exponent / 2) * power_of_ten(exponent - exponent / 2);
}

Decimal decimal_remainder(Decimal a, Decimal b) {
    if (compare_magnitudes(a, b) < 0) return a;
    U128 divisor = b.magnitude * decimal_power_of_ten(MAX(a.scale - b.scale, 0));
    for (a.magnitude %= divisor; a.scale < b.scale; a.scale++) a.magnitude = a.magnitude * 10 % divisor;
    return a;
}

Decimal decimal_round(Decimal d, int decimals, MidpointRounding mode) {
    if (d.scale <= decimals) return d;
    U128 unit = decimal_power_of_ten(d.scale - decimals), kept = divide(d.magnitude, unit);
    U128 twice_rest = 2 * (d.magnitude - kept * unit);
    switch (mode) {
    case ROUND_TO_EVEN: kept += twice_rest + (kept & 1) > unit; break;
    case ROUND_AWAY_FROM_ZERO: kept += twice_rest >= unit; break;
    case ROUND_TO_ZERO: break;
    case ROUND_DOWN: kept += twice_rest && d.negative; break;
    case ROUND_UP: kept += twice_rest && !d.negative; break;
    }
    return (Decimal){kept, (uint8_t)decimals, d.negative};
}
