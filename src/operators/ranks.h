/* Row numbers and ranks, of sorted rows that are all or a part of one window partition. */
#pragma once

#include "operators/sort_keys.h"

/* What the rest of the partition adds. */
typedef struct RankEdges {
    uint64_t rows_before;
    uint64_t rank, dense_rank; /* of the row before the first */
    uint64_t last_peer;        /* of the last row */
} RankEdges;

/* ties[i] is 1 if row i ties with the row before it. A row number needs no `ties`. */
void ranks_fill(WindowKind kind, const uint64_t *ties, size_t count, RankEdges edges, uint64_t *out);

/* The last of some keys, by which those of the next batch are judged. A zeroed one comes before the first. */
typedef struct LastKey {
    Buffer bytes;
    bool exists;
} LastKey;

/* Gives the ties of keys that are in order, and remembers the last. */
uint64_t *find_ties(const Str *keys, size_t count, LastKey *last, Arena *arena);
