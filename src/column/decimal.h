/* .NET's decimal: a 96-bit magnitude, a sign, and a scale of 0 to 28. A vector holds one as a short Str, so
 * code that moves, hashes or stores strings serves decimals too. A zeroed Str reads as 0m. */
#pragma once

#include "column/str.h"

enum { DECIMAL_MAX_SCALE = 28, DECIMAL_BYTES = 14 };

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
