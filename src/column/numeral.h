/* A number as a row of decimal digits, which formats round and lay out. */
#pragma once

#include "column/decimal.h"

enum {
    DOUBLE_ROUND_TRIP_DIGITS = 17,
    FLOAT_ROUND_TRIP_DIGITS = 9,
    NUMERAL_MAX_DIGITS = 767, /* the most that the exact value of a double has */
    EXPONENT_ROOM = 16,
};

/* The value is 0.DIGITS * 10^point. Zero has no digits and `point` 0, and may be negative if it is a real. */
typedef struct Numeral {
    bool negative;
    int point;
    int count;
    char digits[NUMERAL_MAX_DIGITS]; /* as characters; neither the first nor the last is `0` */
} Numeral;

void numeral_of_decimal(Numeral *numeral, Decimal value);
/* These take a finite real. The last two round its exact value, with ties to even. */
void numeral_shortest(Numeral *numeral, double value, bool single);
void numeral_with_digits(Numeral *numeral, double value, int digits);
void numeral_with_decimals(Numeral *numeral, double value, int decimals);

/* Keeps the first `digits` digits; ties go away from zero. */
void numeral_round(Numeral *numeral, int64_t digits);
/* Multiplies by 10^exponent. */
void numeral_scale(Numeral *numeral, int exponent);

/* The character at any index: there are zeros on both sides of the digits. */
static inline char numeral_digit(const Numeral *numeral, int index) {
    return index >= 0 && index < numeral->count ? numeral->digits[index] : '0';
}

/* These write no sign for the number, and return the end of the text. */

/* `ddd.ddd`, with commas between thousands if `grouped`. */
char *put_fixed_numeral(char *out, const Numeral *numeral, int decimals, bool grouped);
/* `d.dddE+dd`, where `mark` is the `E`. */
char *put_scientific_numeral(char *out, const Numeral *numeral, int decimals, char mark, int exponent_digits);
/* All digits, with an exponent if the number is below 1e-4 or has more than `most_whole` before its point. */
char *put_general_numeral(char *out, const Numeral *numeral, int most_whole, char mark);
/* `digits` is the least count of digits, at most 10. Needs EXPONENT_ROOM. */
char *put_exponent(char *out, int exponent, char mark, bool with_plus, int digits);
