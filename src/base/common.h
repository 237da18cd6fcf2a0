/* Small things that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* For a body that is written once and specialised by the constants that its callers pass. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
               "usql-mpi needs a little-endian 64-bit processor");

static inline uint64_t load_u64(const void *from) {
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return word;
}

static inline void store_u64(void *to, uint64_t word) { memcpy(to, &word, sizeof word); }

static inline bool has_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline uint64_t divide_up(uint64_t amount, uint64_t unit) {
    return amount / unit + (amount % unit != 0);
}

static inline size_t round_up(size_t amount, size_t unit) { return divide_up(amount, unit) * unit; }
