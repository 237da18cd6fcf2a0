/* Outputs in a checkpoint: a second name for each hidden file that a finished stage wrote, or a copy where
 * the checkpoint lies on another file system. */
#pragma once

#include "cluster/commit.h"

/* Its spans are in the checkpoint's record of the stage. */
typedef struct SavedOutput {
    uint32_t rel, index;
    uint64_t rows, bytes;
    OldFile saved;     /* a file that was committed is the user's, who may change it */
    Span name, stored; /* see WrittenFile; and its name in the pending folder of a set */
} SavedOutput;

const char *saved_output_name(const SavedOutput *output, Arena *arena);

/* Appends the list of them to the record. */
MUST_USE Status outputs_save(const Commit *commit, const uint32_t *rels, size_t count, const char *folder,
                             Arena *arena, Buffer *record, Span *saved);
bool outputs_are_intact(const char *folder, const void *record, Span saved, Arena *arena);
MUST_USE Status outputs_restore(Commit *commit, const char *folder, const void *record, Span saved);
