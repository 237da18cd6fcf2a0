/* Files -> extents, the units in which ranks read. */
#pragma once

#include "base/arena.h"

typedef struct Extent {
    uint64_t begin, end; /* bytes of the file as stored. `end` is UINT64_MAX for a file's last */
    uint64_t weight;     /* the work of reading it, as so many bytes of text */
    uint32_t file;
    /* In text, a record belongs to the extent that it starts in. If this is set, `begin` and `end` are taken
     * for starts of records; else the first record starts after a line end. Unless the file was cut exactly,
     * either is a guess: the reader checks it where its last record ends, and fails with ERROR_MISALIGNED if
     * it was wrong. */
    bool exact;
} Extent;

typedef struct ExtentList {
    Arena *arena;
    Extent *extents; /* grows by ARENA_PUSH */
    size_t count;
} ExtentList;

/* How one file is to be cut. */
typedef struct Cutting {
    uint32_t file;
    uint64_t size; /* about so many bytes in an extent */
    bool exactly;  /* a guess was wrong, so take a pass over the file if need be */
} Cutting;

/* The size to cut at, for `total` bytes of input. `wanted` is the user's choice, or 0. An output can ask for
 * larger extents than usual by `suits_output`. */
uint64_t extent_size_for(uint64_t total, int rank_count, uint64_t wanted, uint64_t suits_output);

static inline void extents_add(ExtentList *list, Extent extent) {
    ARENA_PUSH(list->arena, list->extents, list->count, extent);
}
