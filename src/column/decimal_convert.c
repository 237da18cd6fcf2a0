/* Decimals to and from text and reals. */
#include <float.h>
#include <math.h>

#include "column/cursor.h"
#include "column/decimal.h"
#include "column/number_print.h"

/* The digits of a text, as `number` times 10 to the power of minus `scale`. */
typedef struct Digits {
    __uint128_t number;
    int64_t scale;
    bool any;
} Digits;

/* Keeps some more digits than can fit. Of the rest it matters only whether all are zero. */
static void take_digits(Cursor *cursor, bool in_fraction, Digits *digits) {
    for (; ascii_is_digit(cursor_peek(cursor)); cursor->at++) {
        int digit = *cursor->at - '0';
        bool full = digits->number >> (DECIMAL_BITS + 16);
        digits->number = full ? digits->number | (digit != 0) : digits->number * 10 + digit;
        digits->scale += in_fraction - full;
        digits->any = true;
    }
}

ParseResult decimal_parse(const char *text, size_t length, Decimal *out) {
    Cursor cursor = cursor_trimmed(text, length);
    bool negative = cursor_take_sign(&cursor);
    Digits digits = {0};
    take_digits(&cursor, false, &digits);
    if (cursor_take(&cursor, '.')) take_digits(&cursor, true, &digits);
    if (cursor_take_word(&cursor, "e")) {
        bool below_one = cursor_take_sign(&cursor);
        int exponent;
        if (!cursor_take_number(&cursor, &exponent)) return PARSE_MALFORMED;
        digits.scale += below_one ? exponent : -exponent;
    }
    if (!digits.any || !cursor_done(&cursor)) return PARSE_MALFORMED;
    /* Beyond these bounds, any number but zero overflows or vanishes. */
    int scale = (int)MIN(MAX(digits.scale, -DECIMAL_MAX_SCALE - 1), 3 * DECIMAL_MAX_SCALE);
    Wide wide = wide_scale_up((Wide){{(uint64_t)digits.number, (uint64_t)(digits.number >> 64)}}, -scale);
    return decimal_from_wide(wide, MAX(scale, 0), negative, out) ? PARSE_OK : PARSE_OUT_OF_RANGE;
}

size_t decimal_print(Decimal d, char *out) {
    enum { PLACES = 32 };
    char digits[PLACES];
    const uint64_t half_base = WORD_BASE * WORD_BASE;
    uint64_t halves[2] = {(uint64_t)(d.magnitude / half_base), (uint64_t)(d.magnitude % half_base)};
    for (size_t w = 0; w < PLACES / 8; w++) {
        uint64_t part = w % 2 ? halves[w / 2] % WORD_BASE : halves[w / 2] / WORD_BASE;
        store_u64(digits + 8 * w, number_to_digits(part) | ZERO_CHARS);
    }
    size_t first = 0, point = PLACES - d.scale;
    while (first + 1 < point && digits[first] == '0') first++;
    char *end = mempcpy(put_sign(out, decimal_sign(d) < 0), digits + first, point - first);
    if (d.scale) *end++ = '.';
    return (char *)mempcpy(end, digits + point, d.scale) - out;
}

static double real_power_of_ten(int exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
                                    1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28};
    return powers[exponent];
}

/* These two round at each step where .NET does, so their results are not always the nearest. */

double decimal_to_double(Decimal d) {
    double whole = (double)(uint64_t)d.magnitude + (double)(uint32_t)(d.magnitude >> 64) * 0x1p64;
    return (d.negative ? -whole : whole) / real_power_of_ten(d.scale);
}

bool decimal_from_real(double value, bool single, Decimal *out) {
    const int last_digit = single ? 6 : DBL_DIG - 1;
    double size = fabs(value);
    int exponent;
    *out = (Decimal){0};
    if (!(size < 0x1p96)) return false;
    if (size < 0x1p-95) return true;
    frexp(size, &exponent);
    int scale = MIN(last_digit - (exponent * 19728 >> 16), DECIMAL_MAX_SCALE); /* times log10(2) */
    if (scale >= 0)
        size *= real_power_of_ten(scale);
    else if (scale < -1 || size >= real_power_of_ten(last_digit + 1))
        size /= real_power_of_ten(-scale);
    else
        scale = 0;
    if (size < real_power_of_ten(last_digit) && scale < DECIMAL_MAX_SCALE) {
        size *= 10;
        scale++;
    }
    __uint128_t magnitude = (uint64_t)rint(size) * decimal_power_of_ten(MAX(-scale, 0));
    for (int dropped = 0; dropped < last_digit && scale > 0 && magnitude % 10 == 0; dropped++, scale--)
        magnitude /= 10;
    if (magnitude) *out = (Decimal){magnitude, (uint8_t)MAX(scale, 0), value < 0};
    return magnitude <= DECIMAL_GREATEST;
}
