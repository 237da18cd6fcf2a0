/* A path as a script spells it -> a path of this host. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

typedef struct ResolvedPath {
    const char *host;  /* absolute, if the data root is */
    const char *shown; /* for messages: the end of `host` that the script gave */
} ResolvedPath;

/* Looks only at the text. Errors are compile errors with no place. */
MUST_USE Status path_resolve(const char *data_root, const char *written, Arena *arena, ResolvedPath *path);
/* The same for the one file of an OUTPUT: it refuses a pattern, and a folder. */
MUST_USE Status path_resolve_output(const char *data_root, const char *written, Arena *arena,
                                    ResolvedPath *path);
/* Refuses a name that stands for gzip or zstd, lest such a file be read or written as plain text. */
MUST_USE Status path_check_uncompressed(const ResolvedPath *path);

/* An output has a name that starts like this until it is committed. No file set matches it. */
#define PENDING_FILE_PREFIX ".usql-pending-"
