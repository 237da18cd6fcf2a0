/* ToString() of one number. */
#include "column/number_print.h"

#include <math.h>

#include "column/number_format.h"
#include "column/numeral.h"

static char *put_any_natural(char *out, uint64_t number) {
    return number < WORD_BASE ? put_natural(out, number, 1) : put_natural(out, number, MAX_DIGIT_WORDS);
}

size_t print_unsigned(uint64_t value, char *out) { return put_any_natural(out, value) - out; }

size_t print_signed(int64_t value, char *out) {
    return put_any_natural(put_sign(out, value < 0), magnitude_of(value, value < 0)) - out;
}

/* The shortest digits that read back as significand * 2^exponent, for a negative exponent, as an integer with
 * `decimals` decimals.
 *
 * The unit is chosen so that the reals which read back span at least 1 and less than 10 of it. Thus at most
 * one multiple of ten is among them, and is the shortest if it is; else the nearest integer is. All is exact:
 * times 2^shift, the value is `scaled` and the span is `span`. That is odd, so no candidate is on its edge.
 */
ALWAYS_INLINE uint64_t shortest_digits(uint64_t significand, int exponent, size_t *decimals) {
    *decimals = (-exponent * 1233 >> 12) + 1; /* 1233 / 4096 is log10(2) */
    unsigned shift = (-exponent - *decimals) & 63;
    uint64_t span = powers_of_five[*decimals], unit = (uint64_t)1 << shift;
    unsigned __int128 scaled = (unsigned __int128)significand * span;
    uint64_t whole = scaled >> shift, tens = whole / 10 * 10;
    uint64_t past_tens = (uint64_t)scaled - (tens << shift), past_whole = (uint64_t)scaled & (unit - 1);
    uint64_t nearest = whole + (2 * past_whole + (whole & 1) > unit);
    uint64_t down = 2 * past_tens < span, up = 2 * (10 * unit - past_tens) < span;
    return nearest + ((tens + 10 * up - nearest) & -(down | up));
}

/* Puts the point and `decimals` digits, without trailing zeros; nothing is left of a fraction of zero. A 1 in
 * the place of the point keeps the leading zeros. */
ALWAYS_INLINE char *put_fraction(char *point, uint64_t fraction, size_t decimals, size_t words) {
    DigitWords digits = split_number(power_of_ten(decimals) + fraction, words);
    char *end = put_digits(point, digits, words, 1);
    *point = '.';
    uint64_t last = 0; /* the last word that is not zero */
#pragma GCC unroll 3
    for (size_t i = words; i-- > 0;) {
        uint64_t looking = -(uint64_t)(last == 0);
        last |= digits.words[i] & looking;
        end -= 8 & looking;
    }
    return end + significant_bytes(last) - (fraction == 0);
}

/* From here up, a double has at most MAX_POWER_OF_TEN decimals. */
#define LEAST_USUAL_REAL 0x1p-11

/* For a size from LEAST_USUAL_REAL up, with bits after the point. */
ALWAYS_INLINE char *put_usual_real(char *out, double size, bool single) {
    int unused_bits = single ? DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS : 0;
    uint64_t word = real_to_word(size), whole = (int64_t)size;
    size_t decimals;
    uint64_t digits =
        shortest_digits(real_significand(word) >> unused_bits, real_exponent(word) + unused_bits, &decimals);
    char *point = LIKELY(whole < WORD_BASE) ? put_natural(out, whole, 1) : put_any_natural(out, whole);
    return put_fraction(point, digits - whole * power_of_ten(decimals), decimals, single ? 2 : 3);
}

static char *put_text(char *out, const char *text) { return mempcpy(out, text, strlen(text)); }

static char *put_unusual_real(char *out, double value, bool single) {
    if (isnan(value)) return put_text(out, "NaN");
    out = put_sign(out, signbit(value));
    if (isinf(value)) return put_text(out, "Infinity");
    if (value == 0) return put_text(out, "0");
    Numeral numeral;
    numeral_shortest(&numeral, value, single);
    return put_general_numeral(out, &numeral, single ? FLOAT_ROUND_TRIP_DIGITS : DOUBLE_ROUND_TRIP_DIGITS,
                               'E');
}

ALWAYS_INLINE size_t print_real(double value, bool single, char *out) {
    double size = fabs(value),
           least_whole = (uint64_t)1 << (single ? FLOAT_FRACTION_BITS : DOUBLE_FRACTION_BITS);
    if (UNLIKELY(!(size >= LEAST_USUAL_REAL && size < least_whole)))
        return put_unusual_real(out, value, single) - out;
    return put_usual_real(put_sign(out, value < 0), size, single) - out;
}

size_t print_double(double value, char *out) { return print_real(value, false, out); }
size_t print_float(float value, char *out) { return print_real(value, true, out); }
