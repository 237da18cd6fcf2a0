/* What rank 0 does for an OUTPUT when its stage has ended well. */
#pragma once

#include "plan/notes.h"
#include "plan/stage.h"

typedef struct WrittenFile {
    const char *name;    /* in a set's folder; else empty */
    const char *pending; /* where it is */
    uint64_t rows, bytes;
} WrittenFile;

typedef struct WrittenFiles {
    WrittenFile *files; /* a set's are in the order of their rows */
    size_t count;
} WrittenFiles;

/* Makes the files whole and syncs what it adds: their tails, and the head of one with no rows. */
MUST_USE Status output_complete(const Stage *stage, const Step *step, NoteList notes, Arena *arena,
                                WrittenFiles *written);

WriteSpec *output_write_spec(const Stage *stage, const Step *step, Arena *arena);
