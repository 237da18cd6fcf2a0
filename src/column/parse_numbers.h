/* The readers of parse_column for numbers and bools. */
#pragma once

#include "column/field_pair.h"
#include "column/order.h"

/* Leaves a minus sign out of the field's length, and returns 1 if there is one. */
ALWAYS_INLINE size_t drop_minus(Field *field, const Target *target) {
    size_t negative = target->signs && field->text[0] == '-';
    field->length -= negative;
    return negative;
}

ALWAYS_INLINE Lanes sign_masks(size_t first, size_t second) {
    static const uint64_t masks[2] = {0, UINT64_MAX};
    return (Lanes){masks[first], masks[second]};
}

/* Digit words, if the text is digits. What lies before the fields becomes zeros. */
ALWAYS_INLINE Lanes digits_before(FieldPair pair, size_t skipped, size_t index) {
    return (words_before(pair, skipped, index) ^ ZERO_CHARS) & masks_before(pair, skipped, index);
}

/* Joins the numbers of each word, last word first. Flags a sum that may not fit. */
ALWAYS_INLINE Lanes join_words(const Lanes *parts, size_t words, Lanes *wrong) {
    Lanes sum = parts[words - 1];
    if (words > 2) *wrong |= (UINT64_MAX / WORD_BASE / WORD_BASE - 1 - sum) & SIGN_BIT;
#pragma GCC unroll 2
    for (size_t i = words - 1; i-- > 0;) sum = sum * WORD_BASE + parts[i];
    return sum;
}

ALWAYS_INLINE bool read_integers(FieldPair pair, const Target *target, Lanes *values) {
    size_t first = drop_minus(&pair.lane[0], target), second = drop_minus(&pair.lane[1], target);
    if (!lengths_within(pair, 1, 8 * target->words)) return false;
    Lanes parts[MAX_DIGIT_WORDS], wrong = {0};
#pragma GCC unroll 3
    for (size_t i = 0; i < target->words; i++) {
        Lanes digits = digits_before(pair, 0, i);
        wrong |= lanes_above(digits, EACH_BYTE(9));
        parts[i] = lanes_number(digits);
    }
    Lanes size = join_words(parts, target->words, &wrong), negative = sign_masks(first, second);
    Lanes limit = {target->limits[first], target->limits[second]};
    Lanes borrow = (limit - size) & ~limit;
    if (target->words > 2) borrow = (~limit & size) | ((~limit | size) & (limit - size));
    *values = (size ^ negative) - negative;
    return !lanes_any_flagged(wrong | (borrow & SIGN_BIT));
}

/* `digits[.digits]` as a fraction, in parts for each word, last word first. */
typedef struct Fraction {
    Lanes numerator[MAX_DIGIT_WORDS];
    Lanes denominator[MAX_DIGIT_WORDS]; /* a power of ten */
} Fraction;

/* Bytes up to the point are taken from one place earlier, which closes its gap. The denominator is the
 * number that has a 1 in the place of the point. Returns flags for what is not such a decimal. */
ALWAYS_INLINE Lanes read_fraction(FieldPair pair, size_t words, Fraction *fraction) {
    Lanes wrong = {0}, seen = {0};
#pragma GCC unroll 3
    for (size_t i = 0; i < words; i++) {
        Lanes digits = digits_before(pair, 0, i);
        Lanes point = (Lanes)((Bytes)digits == ('.' ^ '0')), from_point = point | -point;
        if (i == 0) wrong = point >> 56; /* `.` alone is no number */
        Lanes here = lanes_spread_top_bit(from_point), moved = seen | (here & ~(from_point << 8));
        digits ^= (digits ^ digits_before(pair, 1, i)) & moved;
        seen |= here;
        wrong |= lanes_above(digits, EACH_BYTE(9));
        fraction->numerator[i] = lanes_number(digits);
        fraction->denominator[i] = lanes_number(point & EACH_BYTE(1));
    }
    fraction->denominator[0] += seen + 1;
    /* With no gap to close, the first byte of the longest field would be lost. */
    return wrong | (masks_before(pair, 1, words - 1) << 56 & ~seen);
}

ALWAYS_INLINE RealLanes join_as_reals(const Lanes *parts, size_t words) {
    RealLanes sum = lanes_to_reals(parts[words - 1]);
#pragma GCC unroll 2
    for (size_t i = words - 1; i-- > 0;) sum = sum * (double)WORD_BASE + lanes_to_reals(parts[i]);
    return sum;
}

/* `quotient` is the double nearest to `number`, divided by `power`. Above 2^53 that has rounded twice, and
 * may be one step from the nearest double. The exact remainder, which is small enough to be computed modulo
 * 2^64, tells which way. Refuses a tie, and the edge below which steps are half as long. */
ALWAYS_INLINE bool correct_quotient(uint64_t number, uint64_t power, uint64_t *quotient) {
    uint64_t significand = real_significand(*quotient), inexact = number >> (DOUBLE_FRACTION_BITS + 1) != 0;
    int shift = -real_exponent(*quotient) - real_exponent(power);
    int64_t step = real_significand(power), twice_rest = 2 * ((number << (shift & 63)) - significand * step);
    *quotient += ((twice_rest > step) - (twice_rest < -step)) & -inexact;
    bool at_edge = significand <= ((uint64_t)1 << DOUBLE_FRACTION_BITS) + 1;
    return !(inexact & (at_edge | (twice_rest == step) | (twice_rest == -step)));
}

/* Gives the nearest doubles. Below 2^53 and 10^23 both numbers are exact, so dividing them rounds once. */
ALWAYS_INLINE Lanes divide(const Fraction *fraction, size_t words, Lanes *wrong) {
    RealLanes denominator = join_as_reals(fraction->denominator, words);
    if (words <= 2) {
        RealLanes numerator = join_as_reals(fraction->numerator, words);
        if (words == 2) *wrong |= (Lanes)(numerator >= 0x1p53);
        return (Lanes)(numerator / denominator);
    }
    *wrong |= (Lanes)(denominator > 1e22);
    Lanes number = join_words(fraction->numerator, words, wrong);
    RealLanes nearest = lanes_to_reals(number >> 32) * 0x1p32 + lanes_to_reals(number & UINT32_MAX);
    Lanes quotient = (Lanes)(nearest / denominator);
    uint64_t first = quotient[0], second = quotient[1];
    if (UNLIKELY(!correct_quotient(number[0], ((Lanes)denominator)[0], &first) ||
                 !correct_quotient(number[1], ((Lanes)denominator)[1], &second)))
        *wrong |= FLAG_BITS;
    return (Lanes){first, second};
}

/* Rounding the nearest double again gives the nearest float, unless it lies halfway between two floats. */
ALWAYS_INLINE Lanes narrow_to_floats(Lanes doubles, Lanes *wrong) {
    const uint64_t half = (uint64_t)1 << (DOUBLE_FRACTION_BITS - FLOAT_FRACTION_BITS - 1);
    Lanes raised = doubles + half, dropped = raised & (2 * half - 1);
    *wrong |= (dropped - 1) & SIGN_BIT;
    return raised - dropped;
}

ALWAYS_INLINE bool read_decimals(FieldPair pair, const Target *target, Lanes *values) {
    size_t first = drop_minus(&pair.lane[0], target), second = drop_minus(&pair.lane[1], target);
    if (!lengths_within(pair, 1, 8 * target->words + 1)) return false;
    Fraction fraction;
    Lanes wrong = read_fraction(pair, target->words, &fraction);
    Lanes size = divide(&fraction, target->words, &wrong);
    if (target->single) size = narrow_to_floats(size, &wrong);
    *values = size | sign_masks(first, second) << 63;
    return !lanes_any_flagged(wrong);
}

/* Up to eight digits and no sign, with the point in one place for all fields, as money is written. */
ALWAYS_INLINE bool read_fixed_digits(FieldPair pair, const Target *target, Lanes *number) {
    if (!lengths_within(pair, 1, 9)) return false;
    Lanes last = words_before(pair, 0, 0), earlier = words_before(pair, 1, 0),
          inside = masks_before(pair, 1, 0);
    Lanes digits = ((earlier ^ ((earlier ^ last) & target->fraction)) ^ ZERO_CHARS) & inside;
    uint64_t point = target->fraction & ~(target->fraction << 8); /* its byte in `earlier` */
    Lanes misplaced = ((earlier & inside) ^ EACH_BYTE('.')) & point;
    *number = lanes_number(digits);
    return !lanes_any_flagged(lanes_above(digits, EACH_BYTE(9)) | lanes_above(misplaced, 0));
}

ALWAYS_INLINE bool read_fixed_reals(FieldPair pair, const Target *target, Lanes *values) {
    if (!read_fixed_digits(pair, target, values)) return false;
    *values = (Lanes)(lanes_to_reals(*values) / target->power);
    return true;
}

/* A decimal in one word: its sign, then its scale from this bit on, then its magnitude. */
enum { SCALE_SHIFT = 56 };

ALWAYS_INLINE bool read_scaled(FieldPair pair, const Target *target, Lanes *values) {
    size_t first = drop_minus(&pair.lane[0], target), second = drop_minus(&pair.lane[1], target);
    if (!lengths_within(pair, 1, 8 * target->words + 1)) return false;
    Fraction fraction;
    Lanes wrong = read_fraction(pair, target->words, &fraction);
    Lanes size = join_words(fraction.numerator, target->words, &wrong);
    Lanes power = join_words(fraction.denominator, target->words, &wrong) | SIGN_BIT;
    Lanes scales = {__builtin_ctzll(power[0]), __builtin_ctzll(power[1])}; /* 10^n is 5^n * 2^n */
    if (target->words > 2) wrong |= -(size >> SCALE_SHIFT);
    *values = size | scales << SCALE_SHIFT | sign_masks(first, second) << 63;
    return !lanes_any_flagged(wrong);
}

ALWAYS_INLINE bool read_fixed_scaled(FieldPair pair, const Target *target, Lanes *values) {
    if (!read_fixed_digits(pair, target, values)) return false;
    *values |= (uint64_t)(8 - __builtin_ctzll(target->fraction) / 8) << SCALE_SHIFT;
    return true;
}

/* The length tells which of the two words to expect. */
ALWAYS_INLINE bool read_bool(Field field, uint64_t *truth) {
    static const char names[2][9] = {"   false", "    true"};
    *truth = ~field.length & 1;
    uint64_t lower = word_before(field.end, 0) | EACH_BYTE(0x20);
    return ((lower ^ load_u64(names[*truth])) & tail_mask(field.length, 0)) == 0;
}

ALWAYS_INLINE bool read_bools(FieldPair pair, const Target *target __attribute__((unused)), Lanes *values) {
    uint64_t first, second;
    if (!lengths_within(pair, strlen("true"), strlen("false"))) return false;
    if (!read_bool(pair.lane[0], &first) || !read_bool(pair.lane[1], &second)) return false;
    *values = (Lanes){first, second};
    return true;
}
