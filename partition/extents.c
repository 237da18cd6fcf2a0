#include "partition/extents.h"

enum { EXTENTS_PER_RANK = 16, USUAL_MOST_EXTENTS = 1 << 16, MOST_EXTENTS = 1 << 20 };
#define USUAL_SMALLEST (256 * KIB)
#define USUAL_LARGEST (2 * MIB)

uint64_t extent_size_for(uint64_t total, int rank_count, uint64_t wanted, uint64_t suits_output) {
    if (wanted) return MAX(wanted, total / MOST_EXTENTS);
    uint64_t share = total / rank_count / EXTENTS_PER_RANK;
    uint64_t largest = MAX(MAX(USUAL_LARGEST, suits_output), total / USUAL_MOST_EXTENTS);
    return MAX(USUAL_SMALLEST, MIN(share, largest));
}
