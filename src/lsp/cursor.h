/* What may stand at the cursor, which completion, hover and definition all start from. */
#pragma once

#include "lsp/analysis.h"

/* It holds pointers into itself, so it stays where it is made. */
typedef struct Cursor {
    Script script;
    Words words;
    Repair repair;
    Analysis *analysis; /* NULL if there is no word */
    const Word *word;
} Cursor;

/* See words_read for `reads_name`. */
void look_at_cursor(const Request *request, bool reads_name, Cursor *cursor);
/* As it must be written to be read as that one name. */
const char *spelling_of(const Cursor *cursor, const char *name);
