/* Notes are how steps tell rank 0 what a count cannot: the columns that a survey saw, or the parts of a file
 * that were written. They are gathered when a stage ends, whether or not it has failed. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

#define NO_PIECE UINT32_MAX

typedef struct Note {
    uint32_t step, piece;
    const char *bytes; /* aligned to 8 */
    size_t size;
} Note;

typedef struct NoteList {
    const Note *notes;
    size_t count;
} NoteList;

/* Appends a note to a rank's own. */
void notes_add(Buffer *notes, uint32_t step, uint32_t piece, const void *bytes, size_t size);
/* Lists all ranks' notes by step and then by piece; ties keep their order. They point into `gathered`. */
NoteList notes_sort(const Buffer *gathered, Arena *arena);
NoteList notes_of_step(NoteList all, uint32_t step);
