/* How the rows of a table are cut by the hash of its distribution key. This is a part of the stored format.
 *
 * A slice is one of 2^bits equal ranges of hashes. Its number is a 1 followed by the top `bits` of its
 * hashes, so slice 1 has all of them, and slice n is made of the slices 2n and 2n + 1. */
#pragma once

#include "column/vector.h"

/* To be raised whenever slice_hashes gives other values. Older files are then read as if they were not cut.
 */
enum { SLICE_HASH_VERSION = 1 };
enum { WHOLE_SLICE = 1, MOST_SLICE_BITS = 12 };

/* Whether equal values of the type are always the same bit for bit. */
static inline bool type_is_own_key(TypeId id) {
    return !type_is_real(id) && id != TYPE_DATETIME && id != TYPE_DECIMAL;
}

/* hash_rows of the key forms of the columns. */
uint64_t *slice_hashes(const Batch *keys, Arena *scratch);

static inline unsigned slice_bits(uint64_t slice) { return 63 - __builtin_clzll(slice); }

static inline uint64_t slice_of(uint64_t hash, unsigned bits) {
    return (hash >> 1 | 1ULL << 63) >> (63 - bits);
}

/* Some partitions of a hash shuffle. */
typedef struct PartitionRange {
    uint32_t first, end;
} PartitionRange;

/* Those that can have rows of the slice, of a number of them that is a power of 2. */
static inline PartitionRange slice_partitions(uint64_t slice, size_t count) {
    unsigned bits = slice_bits(slice);
    uint64_t index = slice - (1ULL << bits);
    return (PartitionRange){index * count >> bits, divide_up((index + 1) * count, 1ULL << bits)};
}
