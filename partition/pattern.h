/* The patterns of a file set: {*}, {name} and {name:yyyy}, matched one step of a path at a time. */
#pragma once

#include <limits.h>

#include "partition/file_set.h"

typedef enum PatternKind {
    PATTERN_TEXT,
    PATTERN_SLASH,
    PATTERN_ANY,
    PATTERN_VALUE,
    PATTERN_DATE_PART
} PatternKind;

typedef struct PatternPart {
    PatternKind kind;
    const char *name;   /* of the column, for a value or a date part */
    size_t column;      /* its index, once the pattern is bound */
    int date_part;      /* 0 for the year, up to 5 for the second */
    size_t least, most; /* bytes that it can match */
    const char *text;   /* the literal text, or what the part last matched */
    size_t length;
    bool is_dead_end[NAME_MAX + 1]; /* with so many bytes of the present name left, no split fits the rest */
} PatternPart;

/* The last part is always a slash. */
typedef struct Pattern {
    PatternPart *parts;
    size_t count;
    const PathColumn *columns;
    size_t column_count;
} Pattern;

MUST_USE Status pattern_parse(const char *path, Arena *arena, Pattern *pattern);
MUST_USE Status pattern_bind(Pattern *pattern, const PathColumn *columns, size_t column_count);

/* Matches a file or folder name to the parts from `first` up to the next slash. The steps before it must have
 * been matched, and their names must still be there. */
bool pattern_match(Pattern *pattern, size_t first, const char *name);
/* The columns' values, after the last step has matched. */
Value *pattern_values(const Pattern *pattern, Arena *arena);

/* The parts from `first` up to `end`, which are all text and slashes. */
const char *pattern_text(const Pattern *pattern, size_t first, size_t end, Arena *arena);
