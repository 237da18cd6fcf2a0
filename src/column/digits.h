/* Decimal digits, eight to a 64-bit word, and the powers that go with them.
 *
 * A digit word has a value from 0 to 9 in each byte, in the order of the text: its lowest byte is the most
 * significant digit. */
#pragma once

#include "base/common.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define ZERO_CHARS EACH_BYTE('0')
#define WORD_BASE UINT64_C(100000000) /* one more than a word of digits holds */

enum {
    MAX_DIGIT_WORDS = 3,   /* enough for any 64-bit number */
    MAX_POWER_OF_TEN = 19, /* in 64 bits */
    DOUBLE_FRACTION_BITS = 52,
    FLOAT_FRACTION_BITS = 23,
};

extern const uint64_t powers_of_five[MAX_POWER_OF_TEN + 1];

static inline uint64_t power_of_ten(size_t exponent) { return powers_of_five[exponent] << exponent; }

static inline uint64_t real_to_word(double value) { return load_u64(&value); }

static inline double real_from_word(uint64_t word) {
    double value;
    store_u64(&value, word);
    return value;
}

/* A positive normal double is real_significand * 2^real_exponent. */
static inline uint64_t real_significand(uint64_t word) {
    const uint64_t top = (uint64_t)1 << DOUBLE_FRACTION_BITS;
    return (word & (top - 1)) | top;
}

static inline int real_exponent(uint64_t word) {
    return (int)(word >> DOUBLE_FRACTION_BITS) - 1023 - DOUBLE_FRACTION_BITS;
}

/* The four digits of each number below 10,000, as half a digit word. */
extern const uint32_t four_digits[10000];

/* `number` is below WORD_BASE. */
static inline uint64_t number_to_digits(uint32_t number) {
    return four_digits[number / 10000] | (uint64_t)four_digits[number % 10000] << 32;
}
