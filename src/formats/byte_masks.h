/* The few steps of the scanner that differ between processors. One binary holds both a vector and a portable
 * set, and picks at run time, so it runs on every node. */
#pragma once

#include "column/lanes.h"

/* A syntax in which every symbol is one byte. */
typedef struct PlainBytes {
    char delimiter, quote, line_ends[2];
} PlainBytes;

/* Bit i stands for byte i of a block of 64. */
typedef struct ByteMasks {
    uint64_t separators, line_ends, quotes;
    uint64_t high_bytes; /* only whether it is 0 counts */
} ByteMasks;

typedef struct MaskKernels {
    ByteMasks (*classify)(const char *block, const PlainBytes *syntax);
    uint64_t (*match)(const char *block, char byte);
    uint64_t (*running_xor)(uint64_t mask); /* bit i is the XOR of bits 0 to i */
} MaskKernels;

/* A bit for each byte of the word that equals `byte`. */
static inline uint64_t match_in_word(uint64_t word, char byte) {
    uint64_t differences = word ^ EACH_BYTE((uint8_t)byte), low_bits = EACH_BYTE(0x7F);
    uint64_t top_bits = ~(((differences & low_bits) + low_bits) | differences | low_bits);
    return top_bits * 0x0002040810204081 >> 56;
}

static inline ByteMasks classify_portably(const char *block, const PlainBytes *syntax) {
    ByteMasks masks = {0};
    for (int at = 0; at < 64; at += 8) {
        uint64_t word = load_u64(block + at);
        masks.line_ends |=
            (match_in_word(word, syntax->line_ends[0]) | match_in_word(word, syntax->line_ends[1])) << at;
        masks.separators |= match_in_word(word, syntax->delimiter) << at;
        masks.quotes |= match_in_word(word, syntax->quote) << at;
        masks.high_bytes |= word & FLAG_BITS;
    }
    masks.separators |= masks.line_ends;
    return masks;
}

static inline uint64_t match_portably(const char *block, char byte) {
    uint64_t mask = 0;
    for (int at = 0; at < 64; at += 8) mask |= match_in_word(load_u64(block + at), byte) << at;
    return mask;
}

static inline uint64_t running_xor_portably(uint64_t mask) {
    for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
    return mask;
}

static const MaskKernels portable_kernels = {classify_portably, match_portably, running_xor_portably};

#if defined(__x86_64__)
#include <immintrin.h>

#define VECTOR_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))

static inline bool has_vector_kernels(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul");
}

VECTOR_TARGET static inline ByteMasks classify_avx2(const char *block, const PlainBytes *syntax) {
    ByteMasks masks = {0};
    __m256i all_bytes = {0};
    for (int at = 0; at < 64; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + at));
        __m256i line_ends = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(syntax->line_ends[0])) |
                            _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(syntax->line_ends[1]));
        __m256i separators = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(syntax->delimiter)) | line_ends;
        __m256i quotes = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(syntax->quote));
        masks.line_ends |= (uint64_t)(uint32_t)_mm256_movemask_epi8(line_ends) << at;
        masks.separators |= (uint64_t)(uint32_t)_mm256_movemask_epi8(separators) << at;
        masks.quotes |= (uint64_t)(uint32_t)_mm256_movemask_epi8(quotes) << at;
        all_bytes |= bytes;
    }
    masks.high_bytes = (uint32_t)_mm256_movemask_epi8(all_bytes);
    return masks;
}

VECTOR_TARGET static inline uint64_t match_avx2(const char *block, char byte) {
    uint64_t mask = 0;
    for (int at = 0; at < 64; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + at));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte)))
                << at;
    }
    return mask;
}

VECTOR_TARGET static inline uint64_t running_xor_clmul(uint64_t mask) {
    return _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)mask), _mm_set1_epi8(-1), 0));
}

static const MaskKernels vector_kernels = {classify_avx2, match_avx2, running_xor_clmul};

#elif defined(__aarch64__)
#include <arm_neon.h>

#define VECTOR_TARGET

static inline bool has_vector_kernels(void) { return true; }

/* The block is loaded four ways interleaved, so shifting each lane's bit in puts all 64 in order. */
static inline uint64_t match_in_block(uint8x16x4_t block, char byte) {
    uint8x16_t wanted = vdupq_n_u8((uint8_t)byte);
    uint8x16_t low = vsriq_n_u8(vceqq_u8(block.val[1], wanted), vceqq_u8(block.val[0], wanted), 1);
    uint8x16_t high = vsriq_n_u8(vceqq_u8(block.val[3], wanted), vceqq_u8(block.val[2], wanted), 1);
    uint8x16_t nibbles = vsriq_n_u8(high, low, 2);
    uint8x8_t bits = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(nibbles, nibbles, 4)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(bits), 0);
}

static inline ByteMasks classify_neon(const char *text, const PlainBytes *syntax) {
    uint8x16x4_t block = vld4q_u8((const uint8_t *)text);
    uint64_t line_ends =
        match_in_block(block, syntax->line_ends[0]) | match_in_block(block, syntax->line_ends[1]);
    return (ByteMasks){match_in_block(block, syntax->delimiter) | line_ends, line_ends,
                       match_in_block(block, syntax->quote),
                       vmaxvq_u8(block.val[0] | block.val[1] | block.val[2] | block.val[3]) & 0x80};
}

static inline uint64_t match_neon(const char *text, char byte) {
    return match_in_block(vld4q_u8((const uint8_t *)text), byte);
}

static const MaskKernels vector_kernels = {classify_neon, match_neon, running_xor_portably};

#else
#define VECTOR_TARGET
#define vector_kernels portable_kernels
static inline bool has_vector_kernels(void) { return false; }
#endif
