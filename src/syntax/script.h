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
    SourcePos base;          /* what is added to places in this text; 0 for the job's own script */
    size_t inlined_count;
    struct Inlined **inlined; /* in the order of their places, which follow the script's own */
} Script;

/* One use of a view, a function, a procedure or a package. Its text gets places of its own each time, so a
 * place tells the whole chain of callers. */
typedef struct Inlined {
    Script text;      /* its name is a title, such as "the view master.dbo.Recent" */
    SourcePos caller; /* where it is used */
    SourcePos origin; /* where the text stands, if it is script-scoped; else 0 */
} Inlined;

typedef enum Dialect { DIALECT_USQL, DIALECT_DATAX } Dialect;

/* Data Accelerator's, if the first token is one of its markers. */
Dialect script_dialect(const Script *script);

/* Reads a script in UTF-8, or in UTF-16 with a byte order mark. Every error is a compile error. */
MUST_USE Status script_load(const char *path, Arena *arena, Script *script);
/* The same for another text, which errors call `what`. */
MUST_USE Status script_load_as(const char *what, const char *path, Arena *arena, Script *script);

/* Gives the text its places. It must end in a NUL, and all such texts together be shorter than 1 GB. */
const Script *script_inline(Script *script, Inlined use, Arena *arena);
/* The place in the script's own text that leads to `pos`: itself, or its outermost caller. */
SourcePos script_own_place(const Script *script, SourcePos pos);
/* The text from a place on, wherever that is. */
const char *script_text_at(const Script *script, SourcePos pos);

/* These two go by script_own_place. */
LineColumn script_locate(const Script *script, SourcePos pos);
/* Appends two lines: the one that holds `pos` (a part of it, if it is long), and a caret under the place.
 * Then, for each body on the way to `pos`, a note that names it, and the same two lines. */
void script_excerpt(const Script *script, SourcePos pos, Buffer *out);
/* Appends text in a form that is safe for a terminal, and returns how wide it is there. */
int append_visible(const char *at, const char *end, Buffer *out);
