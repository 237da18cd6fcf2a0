/* .NET's decimal: a 96-bit magnitude, a sign, and a scale of 0 to 28. A vector holds one as a short Str, so
 * code that moves, hashes or stores strings serves decimals too. A zeroed Str reads as 0m. */
#pragma once

#include "column/number_parse.h"
#include "column/str.h"

enum {
    DECIMAL_MAX_SCALE = 28,
    DECIMAL_MAX_DIGITS = 29,
    DECIMAL_BYTES = 14,
    DECIMAL_BITS = 96,
    DECIMAL_TEXT_ROOM = 32
};
#define DECIMAL_GREATEST (((__uint128_t)1 << DECIMAL_BITS) - 1)

typedef struct Decimal {
    __uint128_t magnitude;
    uint8_t scale;
    bool negative;
} Decimal;

static inline Decimal decimal_unpack(const Str *s) {
    return (Decimal){(__uint128_t)(uint32_t)s->words[1] << 64 | s->words[0], (uint8_t)(s->words[1] >> 32),
                     s->words[1] >> 40 & 1};
}

static inline Str decimal_pack(Decimal d) {
    uint64_t rest = (uint64_t)d.scale << 32 | (uint64_t)d.negative << 40 | (uint64_t)DECIMAL_BYTES << 56;
    return (Str){.words = {(uint64_t)d.magnitude, (uint64_t)(d.magnitude >> 64) | rest}};
}

/* By value: 1.0 equals 1.00. */
int decimal_compare(Decimal a, Decimal b);

/* A magnitude of 256 bits, lowest word first: room for any sum, at any scale. */
typedef struct Wide {
    uint64_t words[4];
} Wide;

/* Multiplies by 10 to the power, modulo 2^256, so it serves two's complement too. */
Wide wide_scale_up(Wide wide, int power);
/* Rounds half to even, to the largest scale up to `scale` that fits. False if none does. */
bool decimal_from_wide(Wide magnitude, int scale, bool negative, Decimal *out);

/* A zero may be negative, as in .NET, where that shows only once it is a double. */
static inline int decimal_sign(Decimal d) { return !d.magnitude ? 0 : d.negative ? -1 : 1; }

/* The sign that .NET gives a sum that is zero. */
static inline bool decimal_zero_sum_is_negative(Decimal a, Decimal b) {
    if (a.scale == b.scale) return a.negative;
    return (a.scale < b.scale) == (a.magnitude != 0) ? a.negative : b.negative;
}

/* These give .NET's digits and scale, or false on overflow. A divisor must not be zero. */
bool decimal_add(Decimal a, Decimal b, Decimal *out);
bool decimal_multiply(Decimal a, Decimal b, Decimal *out);
bool decimal_divide(Decimal a, Decimal b, Decimal *out);
Decimal decimal_remainder(Decimal a, Decimal b);

typedef enum MidpointRounding {
    ROUND_TO_EVEN,
    ROUND_AWAY_FROM_ZERO,
    ROUND_TO_ZERO,
    ROUND_DOWN,
    ROUND_UP,
} MidpointRounding;

Decimal decimal_round(Decimal d, int decimals, MidpointRounding mode);
/* Drops trailing zeros after the point. */
Decimal decimal_reduce(Decimal d);
/* Up to 10^38. */
__uint128_t decimal_power_of_ten(int exponent);

/* The form in which equal values have equal bytes. */
static inline Str decimal_key(const Str *s) {
    Decimal d = decimal_reduce(decimal_unpack(s));
    d.negative &= d.magnitude != 0;
    return decimal_pack(d);
}

/* `[sign]digits[.digits][e[sign]digits]`, for literals and extractors. Excess digits round half to even. */
ParseResult decimal_parse(const char *text, size_t length, Decimal *out);
/* ToString(). Needs DECIMAL_TEXT_ROOM, and returns the length. */
size_t decimal_print(Decimal d, char *out);

double decimal_to_double(Decimal d);
/* Keeps 15 digits, or 7 of a float. False if it is out of range or NaN. */
bool decimal_from_real(double value, bool single, Decimal *out);
