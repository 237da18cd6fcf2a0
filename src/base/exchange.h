/* How code below shuffle/ reaches other ranks. A message goes to the same channel on the other rank, and is
 * delivered only inside that rank's poll or wait, in no set order. */
#pragma once

#include "base/status.h"

enum { ALL_OTHER_RANKS = -1 };

typedef struct Exchange {
    int rank, rank_count;
    /* Copies the message and never waits. `to` is not this rank. */
    void (*send)(struct Exchange *exchange, int to, uint32_t channel, const void *bytes, size_t size);
    /* Delivers what has arrived, and waits while too much that was sent is still on its way.
     * Fails if a delivery does, or if another rank's failure makes this rank's work needless. */
    Status (*poll)(struct Exchange *exchange);
    /* The same, but sleeps briefly if nothing has happened. */
    Status (*wait)(struct Exchange *exchange);
} Exchange;
