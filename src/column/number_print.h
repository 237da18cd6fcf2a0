/* ToString() of numbers, inline and in several widths, for loops over a column.
 *
 * Each function takes the end of the text so far and returns the new end. It stores whole words, and so may
 * write up to 8 bytes past that. `words` is a constant: the count of digit words that the number fits in. */
#pragma once

#include "column/digits.h"

/* A number with leading zeros, most significant word first. */
typedef struct DigitWords {
    uint64_t words[MAX_DIGIT_WORDS];
} DigitWords;

ALWAYS_INLINE DigitWords split_number(uint64_t number, size_t words) {
    DigitWords digits = {0};
#pragma GCC unroll 3
    for (size_t i = words - 1; i > 0; i--, number /= WORD_BASE)
        digits.words[i] = number_to_digits(number % WORD_BASE);
    digits.words[0] = number_to_digits(number);
    return digits;
}

/* Leaves out leading zeros, but keeps the last `kept` digits, at most 8. */
ALWAYS_INLINE char *put_digits(char *out, DigitWords digits, size_t words, size_t kept) {
    uint64_t leading = UINT64_MAX; /* until a digit has been put */
#pragma GCC unroll 3
    for (size_t i = 0; i < words; i++) {
        uint64_t word = digits.words[i];
        bool last = i == words - 1;
        uint64_t stop = (uint64_t)1 << (last ? 64 - 8 * kept : 63);
        unsigned skipped = __builtin_ctzll(word | ~leading | stop);
        store_u64(out, (word | ZERO_CHARS) >> (skipped & 56));
        out += 8 - (skipped + !last) / 8;
        leading &= -(uint64_t)(word == 0);
    }
    return out;
}

ALWAYS_INLINE char *put_sign(char *out, bool negative) {
    *out = '-';
    return out + negative;
}

static inline uint64_t magnitude_of(uint64_t word, bool negative) {
    return (word ^ -(uint64_t)negative) + negative;
}

ALWAYS_INLINE char *put_natural(char *out, uint64_t number, size_t words) {
    return put_digits(out, split_number(number, words), words, 1);
}

/* A number with a point before its last `decimals` digits, at most 7. */
ALWAYS_INLINE char *put_with_point(char *out, uint64_t number, size_t decimals, size_t words) {
    DigitWords digits = split_number(number, words);
    char *point = put_digits(out, digits, words, decimals + 1) - decimals;
    store_u64(point,
              (digits.words[words - 1] >> 8 * (7 - decimals) & ~(uint64_t)0xFF) | load_u64(".0000000"));
    return point + decimals + (decimals > 0);
}

/* How many bytes of a digit word are left without its trailing zeros. */
static inline size_t significant_bytes(uint64_t digits) {
    /* Not by leading zeros: on x86-64's baseline, AMD processors count those slowly. */
    return (70u - __builtin_ctzll(__builtin_bswap64(digits) | (uint64_t)1 << 63)) / 8;
}
