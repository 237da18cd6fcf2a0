/* A path of an EXTRACT, with or without {patterns} -> the files that it stands for. */
#pragma once

#include <time.h>

#include "column/vector.h"
#include "partition/paths.h"

typedef struct InputFile {
    ResolvedPath path;
    uint64_t size;
    Value *values; /* of the columns that come from the path */
    struct timespec modified, created, changed;
} InputFile;

/* False, with errno set, if it cannot be looked at. `mode` is as in a struct stat. */
bool input_file_look_up(ResolvedPath path, InputFile *file, unsigned *mode);

/* A column that takes its value from the path. */
typedef struct PathColumn {
    const char *name;
    Type type;
} PathColumn;

/* Lists the names in a path's patterns, each once: "day" for {day} or {day:yyyy}, and none for {*}. Each is a
 * string, or a DateTime if it has date parts.
 * Errors here and below are compile errors with no place. */
MUST_USE Status file_set_names(const DataRoot *root, const char *written, Arena *arena, PathColumn **names,
                               size_t *count);

/* Appends the files, in the order of their names, to a list that has grown only by ARENA_PUSH. `columns` must
 * be exactly those that file_set_names gives, in any order. A path with no pattern must name a file. With
 * NULL for the list, it only checks the path. */
MUST_USE Status file_set_find(const DataRoot *root, const char *written, const PathColumn *columns,
                              size_t column_count, Arena *arena, InputFile **files, size_t *file_count);

/* The same for the input of a flow: a file, or all files below a folder, or either by a pattern with `*`.
 * Names that start with `.` or `_` are left out, unless the path spells that out. It fails if there is no
 * file. */
MUST_USE Status file_set_find_below(const DataRoot *root, const char *written, Arena *arena,
                                    InputFile **files, size_t *file_count);
