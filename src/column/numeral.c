#include "column/numeral.h"

#include <float.h>
#include <math.h>

#include "column/charconv.h"
#include "column/cursor.h"
#include "column/number_format.h"

enum { EXACT_DECIMALS = DBL_MANT_DIG - DBL_MIN_EXP }; /* every double has only zeros after these */

static void drop_trailing_zeros(Numeral *numeral) {
    while (numeral->count > 0 && numeral->digits[numeral->count - 1] == '0') numeral->count--;
    if (numeral->count == 0) numeral->point = 0;
}

/* From `ddd[.ddd][e+dd]`. */
static void numeral_of_text(Numeral *numeral, const char *text, size_t length, bool negative) {
    Cursor cursor = {text, text + length};
    int count = 0, point = 0, exponent;
    bool in_fraction = false;
    for (; !cursor_done(&cursor) && !cursor_take(&cursor, 'e'); cursor.at++) {
        char c = *cursor.at;
        if (c == '.') {
            in_fraction = true;
        } else if (count == 0 && c == '0') {
            point -= in_fraction;
        } else {
            if (count < NUMERAL_MAX_DIGITS) numeral->digits[count++] = c;
            point += !in_fraction;
        }
    }
    bool below_one = cursor_take_sign(&cursor);
    cursor_take_number(&cursor, &exponent);
    numeral->negative = negative;
    numeral->count = count;
    numeral->point = point + (below_one ? -exponent : exponent);
    drop_trailing_zeros(numeral);
}

void numeral_of_decimal(Numeral *numeral, Decimal value) {
    char text[DECIMAL_TEXT_ROOM];
    bool negative = decimal_sign(value) < 0;
    value.negative = false;
    numeral_of_text(numeral, text, decimal_print(value, text), negative);
}

void numeral_shortest(Numeral *numeral, double value, bool single) {
    char text[NUMBER_TEXT_ROOM];
    numeral_of_text(numeral, text, charconv_shortest(fabs(value), single, text, sizeof text), signbit(value));
}

static void numeral_rounded(Numeral *numeral, double value, bool scientific, int decimals) {
    char text[DBL_MAX_10_EXP + EXACT_DECIMALS + EXPONENT_ROOM];
    size_t length =
        charconv_rounded(fabs(value), scientific, MIN(decimals, EXACT_DECIMALS), text, sizeof text);
    numeral_of_text(numeral, text, length, signbit(value));
}

void numeral_with_digits(Numeral *numeral, double value, int digits) {
    numeral_rounded(numeral, value, true, digits - 1);
}

void numeral_with_decimals(Numeral *numeral, double value, int decimals) {
    numeral_rounded(numeral, value, false, decimals);
}

void numeral_round(Numeral *numeral, int64_t digits) {
    if (digits >= numeral->count) return;
    bool up = digits >= 0 && numeral->digits[digits] >= '5';
    numeral->count = MAX(digits, 0);
    if (!up) {
        drop_trailing_zeros(numeral);
        return;
    }
    while (numeral->count > 0 && numeral->digits[numeral->count - 1] == '9') numeral->count--;
    if (numeral->count == 0) {
        numeral->digits[numeral->count++] = '0';
        numeral->point++;
    }
    numeral->digits[numeral->count - 1]++;
}

void numeral_scale(Numeral *numeral, int exponent) {
    if (numeral->count) numeral->point += exponent;
}

/* Lays out the digits as if the point stood after `point` of them. */
static char *put_around_point(char *out, const Numeral *numeral, int point, int decimals, bool grouped) {
    if (point <= 0) *out++ = '0';
    for (int i = 0; i < point; i++) {
        if (grouped && i > 0 && (point - i) % 3 == 0) *out++ = ',';
        *out++ = numeral_digit(numeral, i);
    }
    if (decimals > 0) *out++ = '.';
    for (int i = 0; i < decimals; i++) *out++ = numeral_digit(numeral, point + i);
    return out;
}

char *put_fixed_numeral(char *out, const Numeral *numeral, int decimals, bool grouped) {
    return put_around_point(out, numeral, numeral->point, decimals, grouped);
}

char *put_scientific_numeral(char *out, const Numeral *numeral, int decimals, char mark,
                             int exponent_digits) {
    out = put_around_point(out, numeral, 1, decimals, false);
    return put_exponent(out, numeral->count ? numeral->point - 1 : 0, mark, true, exponent_digits);
}

char *put_general_numeral(char *out, const Numeral *numeral, int most_whole, char mark) {
    if (numeral->point > most_whole || numeral->point < -3)
        return put_scientific_numeral(out, numeral, numeral->count - 1, mark, 2);
    return put_fixed_numeral(out, numeral, numeral->count - numeral->point, false);
}

char *put_exponent(char *out, int exponent, char mark, bool with_plus, int digits) {
    *out++ = mark;
    if (exponent < 0 || with_plus) *out++ = exponent < 0 ? '-' : '+';
    char text[NUMBER_TEXT_ROOM];
    int length = print_unsigned(exponent < 0 ? -exponent : exponent, text);
    for (int i = length; i < digits; i++) *out++ = '0';
    return mempcpy(out, text, length);
}
