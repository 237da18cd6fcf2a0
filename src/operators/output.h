/* What rank 0 does for an OUTPUT when its stage has ended well. */
#pragma once

#include "bind/logical.h"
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
/* The type that a writer is given: a sink gets the text of the values that its format has no type for. */
Type written_type(const FileFormat *format, Type type);

/* output_join.c. The tables of one sink are written side by side, as shares, and then joined in an empty
 * file. `first` is the output of the first. */
MUST_USE Status output_join(const Rel *first, const char *const *shares, size_t count, const char *whole);
/* What a share has in place of a tail. `end` is that of its last part. */
void output_list_parts(const WrittenPart *parts, size_t count, uint64_t end, Buffer *out);
