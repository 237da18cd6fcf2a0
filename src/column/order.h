/* Which values are one key, and how values sort. */
#pragma once

#include "column/type.h"

#define SIGN_BIT ((uint64_t)1 << 63)
#define REAL_INFINITY_BITS ((uint64_t)0x7FF << 52)
#define REAL_NAN_BITS ((uint64_t)0xFFF8 << 48) /* with its sign set, it sorts below all numbers */

static inline bool real_bits_are_nan(uint64_t word) { return (word & ~SIGN_BIT) > REAL_INFINITY_BITS; }

/* The one word that stands for all equal values: 0.0 and -0.0, every NaN, a DateTime of any Kind. */
static inline uint64_t key_form(Storage storage, uint64_t word) {
    if (storage == STORAGE_DATETIME) return (uint64_t)datetime_ticks(word);
    if (storage != STORAGE_REAL) return word;
    return real_bits_are_nan(word) ? REAL_NAN_BITS : word == SIGN_BIT ? 0 : word;
}

/* A word whose unsigned order is the values' order. Equal values that print differently stay apart, so that
 * MIN and MAX do not depend on which of them came first. */
static inline uint64_t order_form(Storage storage, uint64_t word) {
    switch (storage) {
    case STORAGE_SIGNED: return word ^ SIGN_BIT;
    case STORAGE_REAL:
        return real_bits_are_nan(word) ? 0 : word ^ ((uint64_t)((int64_t)word >> 63) | SIGN_BIT);
    case STORAGE_DATETIME: return word << (64 - DATETIME_KIND_SHIFT) | word >> DATETIME_KIND_SHIFT;
    default: return word;
    }
}
