/* Decimal digits, eight to a 64-bit word, and the powers that go with them.
 *
 * A digit word has a value from 0 to 9 in each byte, in the order of the text: its lowest byte is the most
 * significant digit. Nothing here branches on a digit or on how many there are. */
#pragma once

#include "base/common.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define ZERO_CHARS EACH_BYTE('0')
#define WORD_BASE UINT64_C(100000000) /* one more than a word of digits holds */

enum {
    MAX_DIGIT_WORDS = 3,  /* enough for any 64-bit number */
    MAX_EXACT_POWER = 22, /* of ten, in a double */
    DOUBLE_FRACTION_BITS = 52,
    FLOAT_FRACTION_BITS = 23,
};

extern const uint64_t powers_of_five[MAX_EXACT_POWER + 1];
extern const double real_powers_of_ten[MAX_EXACT_POWER + 1];

/* Wraps above 10^19. */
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

/* Each byte becomes the number that it makes with the next one. */
static inline uint64_t digit_pairs(uint64_t digits) { return digits * 10 + (digits >> 8); }

static inline uint64_t digits_to_number(uint64_t digits) {
    uint64_t pairs = digit_pairs(digits) & 0x00FF00FF00FF00FF;
    uint64_t fours = (pairs * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
    return fours * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* `number` is below WORD_BASE. Each step divides all parts at once, and puts each remainder above its
 * quotient: (part - quotient * divisor) << width | quotient. */
static inline uint64_t number_to_digits(uint64_t number) {
    uint64_t high = number * 109951163 >> 40;
    uint64_t fours = (number << 32) - high * ((UINT64_C(10000) << 32) - 1);
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
    uint64_t pairs = (fours << 16) - hundreds * ((100 << 16) - 1);
    uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
    return (pairs << 8) - tens * ((10 << 8) - 1);
}
