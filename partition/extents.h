/* Files -> extents, the units in which ranks read. A record belongs to the extent that it starts in.
 *
 * The first cut is a guess: it reads almost nothing, and takes every line break for the end of a record. The
 * reader of each extent checks that guess where its last record ends. If it was wrong, the files are cut
 * again exactly, which takes one pass over them. */
#pragma once

#include "partition/records.h"

typedef struct Extent {
    uint64_t begin, end; /* `end` is UINT64_MAX for a file's last */
    uint32_t file;
    bool exact; /* `begin` and `end` are starts of records. Else the first starts after a line end */
} Extent;

typedef struct ExtentList {
    Extent *extents; /* grows by ARENA_PUSH */
    size_t count;
} ExtentList;

/* The size to cut at, for `total` bytes of input. `wanted` is the user's choice, or 0. */
uint64_t extent_size_for(uint64_t total, int rank_count, uint64_t wanted);

/* Appends the extents of one file, in order. */
MUST_USE Status extents_cut(const TextFile *file, uint32_t file_index, const RecordSyntax *syntax,
                            uint64_t size, bool exactly, Arena *arena, ExtentList *list);

/* Deals work out in order, each piece to the rank that has the least so far. Ranks then move through the
 * input side by side, which keeps few bytes of an ordered output waiting, and finds an early error early. */
void extents_deal(const uint64_t *sizes, size_t count, int rank_count, uint32_t *owners);
