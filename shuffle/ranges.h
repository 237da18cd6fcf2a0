/* Splits sort keys into ranges of about equal size, from a sample that is the same on every rank. */
#pragma once

#include "operators/operator.h"

typedef struct Ranges {
    const Str *bounds; /* in order. A key goes to the range of the first bound that is not below it */
    size_t bound_count;
    size_t common;   /* bytes that all bounds start with */
    uint64_t *words; /* of each bound after those bytes, and then UINT64_MAX up to a power of two */
    size_t word_count;
    uint32_t *repeats; /* for each bound: how many after it are equal, if the step may spread a key over their
                          ranges */
} Ranges;

/* `op` is a range shuffle. The ranges live as long as the stage. */
MUST_USE Status ranges_init(Ranges *ranges, Operator *op);
MUST_USE Status ranges_assign(const Ranges *ranges, Operator *op, const Batch *batch, uint32_t *partitions);
