/* The receiving end of a shuffle: puts blocks in the step's store.
 *
 * A message is a run of entries, each a partition's number and one block. Partial aggregates are merged
 * whenever a partition has doubled, once the store is large, so that memory follows the groups and not the
 * rows. That stops for a partition once it spills, or has too many groups. */
#pragma once

#include "operators/groups.h"

typedef struct Inbox {
    Groups groups;          /* if the step carries states */
    uint64_t *merged_bytes; /* of each partition, after its last merge */
    Arena scratch;
    bool has_failed; /* messages still come, but the stage is lost and they are dropped */
} Inbox;

void inbox_init(Inbox *inbox, const Operator *op);
void inbox_free(Inbox *inbox);

/* Appends an entry with `count` rows from `first` on, and measures it. */
MUST_USE Status inbox_append_entry(Operator *op, uint32_t partition, const Batch *rows, size_t first,
                                   size_t count, Buffer *message);
MUST_USE Status inbox_receive(Inbox *inbox, const Operator *op, const char *message, size_t size);
