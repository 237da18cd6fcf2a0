/* Extents -> ranks.
 *
 * Extents go out in order, each to the rank that has the least so far. Ranks then move through the input side
 * by side, which keeps few bytes of an ordered output waiting, and finds an early error early. Those that
 * could not be cut small, such as compressed files, go out first, by size. */
#pragma once

#include "partition/extents.h"

typedef struct Work {
    Extent extent;
    uint32_t source;
    uint64_t stored_size; /* of a compressed file that can be spread, else 0 */
} Work;

/* A compressed file that is more than one rank's share is spread. Its extents then say how far one rank, the
 * feeder, is to decompress for each; it sends the text to the owner. It owns the first and the last. */
typedef struct DealtExtent {
    Extent extent;
    uint32_t source, owner, feeder;
    bool is_spread;
} DealtExtent;

/* Gives them in the order of the work. */
DealtExtent *deal_extents(const Work *work, size_t count, uint64_t extent_size, int rank_count, Arena *arena,
                          size_t *dealt_count);
