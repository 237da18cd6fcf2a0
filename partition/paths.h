/* A path as a script spells it -> a path of this host. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

typedef struct Mount {
    const char *prefix; /* of a path in a script, such as "D:" or "wasb://box@acct" */
    const char *folder;
} Mount;

/* Where a script's paths lie. */
typedef struct DataRoot {
    const char *folder;
    size_t mount_count;
    const Mount *mounts;
} DataRoot;

typedef struct ResolvedPath {
    const char *host;  /* absolute, if the data root is */
    const char *shown; /* for messages: the end of `host` from the data root on, or all of it */
    const char *given; /* the end of `host` that the script gave, where patterns may stand */
} ResolvedPath;

/* Looks only at the text. Errors are compile errors with no place. */
MUST_USE Status path_resolve(const DataRoot *root, const char *written, Arena *arena, ResolvedPath *path);
/* The path with something else in the place of what the script gave. */
ResolvedPath path_with(ResolvedPath path, const char *given, Arena *arena);

/* These give the reason, or NULL if there is none, why a value cannot stand for a pattern in an output's
 * path, and why no output may have a path. That is relative, and has single slashes. */
const char *path_value_fault(const char *bytes, size_t length);
const char *output_path_fault(const char *path, bool may_be_compressed);

#define CATALOG_FOLDER "_catalog_"
/* An output has a name that starts like this until it is committed. No file set matches it. */
#define PENDING_FILE_PREFIX ".usql-pending-"
#define CHECKPOINT_FOLDER PENDING_FILE_PREFIX "stages"
