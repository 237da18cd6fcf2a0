/* The text of a script, and places in it. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/status.h"

/* Both count from 1. A column counts characters. */
typedef struct LineColumn {
    uint32_t line, column;
} LineColumn;

typedef struct Script {
    const char *name; /* as the user gave it */
    const char *text; /* UTF-8 with no byte order mark, ended by a NUL */
    size_t length;
    const LineColumn *marks; /* places at even steps, so that finding one is quick; may be NULL */
} Script;

/* Reads a script in UTF-8, or in UTF-16 with a byte order mark. Every error is a compile error. */
MUST_USE Status script_load(const char *path, Arena *arena, Script *script);

LineColumn script_locate(const Script *script, SourcePos pos);

/* Appends two lines: the one that holds `pos` (a part of it, if it is long), and a caret under the place. */
void script_excerpt(const Script *script, SourcePos pos, Buffer *out);
