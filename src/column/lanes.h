/* Two 64-bit words at a time, in the vector registers that every x86-64 and AArch64 processor has.
 *
 * C's operators work on each lane. The two steps for which compilers do not find SSE2's instruction name it;
 * define USQL_PORTABLE to test what other processors run. */
#pragma once

#include "column/digits.h"

#if defined(__SSE2__) && !defined(USQL_PORTABLE)
#define LANES_SSE2
#include <emmintrin.h>
/* Keeps the compiler from knowing a vector's value. */
#define HIDE_VECTOR(vector) __asm__("" : "+x"(vector))
#else
#define HIDE_VECTOR(vector)
#endif

enum { LANES = 2 };

typedef uint64_t Lanes __attribute__((vector_size(16)));
/* The same bits, seen in other ways. */
typedef double RealLanes __attribute__((vector_size(16)));
typedef uint32_t Halves __attribute__((vector_size(16)));
typedef uint16_t Quarters __attribute__((vector_size(16)));
typedef uint8_t Bytes __attribute__((vector_size(16)));

/* A lane is flagged if the top bit of any of its bytes is set. */
#define FLAG_BITS EACH_BYTE(0x80)

ALWAYS_INLINE bool lanes_any_flagged(Lanes lanes) {
#ifdef LANES_SSE2
    return _mm_movemask_epi8((__m128i)lanes) != 0;
#else
    return ((lanes[0] | lanes[1]) & FLAG_BITS) != 0;
#endif
}

ALWAYS_INLINE Bytes bytes_load(const char *at) {
    Bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* A bit for each of 16 bytes whose top bit is set. */
ALWAYS_INLINE uint32_t bytes_mask(Bytes flags) {
#ifdef LANES_SSE2
    return _mm_movemask_epi8((__m128i)flags);
#else
    Lanes tops = (Lanes)flags & FLAG_BITS;
    return tops[0] * 0x0002040810204081 >> 56 | tops[1] * 0x0002040810204081 >> 56 << 8;
#endif
}

/* Flags each byte that is above its limit, which is below 128. */
ALWAYS_INLINE Lanes lanes_above(Lanes lanes, uint64_t limits) {
    return lanes | (lanes + (~FLAG_BITS - limits));
}

/* Each half of a lane becomes the sum of its two quarters, times their weights. All are below 2^15. */
ALWAYS_INLINE Lanes lanes_weigh(Lanes lanes, uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
    Quarters weights = {a, b, c, d, a, b, c, d};
#ifdef LANES_SSE2
    return (Lanes)_mm_madd_epi16((__m128i)lanes, (__m128i)weights);
#else
    Halves values = (Halves)lanes, factors = (Halves)weights;
    return (Lanes)((values & 0xFFFF) * (factors & 0xFFFF) + (values >> 16) * (factors >> 16));
#endif
}

/* Each quarter of a digit word becomes the number that its two digits make. */
ALWAYS_INLINE Lanes lanes_digit_pairs(Lanes digits) {
    Quarters factor = (Quarters){0} + (1 + (10 << 8));
    HIDE_VECTOR(factor); /* else GCC spends five shifts and adds to avoid one multiplication */
    return (Lanes)((Quarters)digits * factor >> 8);
}

/* The numbers that digit words spell. */
ALWAYS_INLINE Lanes lanes_number(Lanes digits) {
    Lanes fours = lanes_weigh(lanes_digit_pairs(digits), 100, 1, 100, 1);
    return lanes_weigh(fours | fours >> 16, 10000, 1, 0, 0);
}

/* For numbers below 2^52: as the low bits of the double 2^52, they add to its value. */
ALWAYS_INLINE RealLanes lanes_to_reals(Lanes numbers) {
    return (RealLanes)(numbers | real_to_word(0x1p52)) - 0x1p52;
}

/* All ones in each lane whose top bit is set. */
ALWAYS_INLINE Lanes lanes_spread_top_bit(Lanes lanes) { return -(lanes >> 63); }
