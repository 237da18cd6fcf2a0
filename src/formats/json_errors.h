/* What to say of text that is not JSON. */
#pragma once

#include "base/status.h"
#include "column/json_syntax.h"

enum { JSON_SHOWN_BYTES = 24 }; /* of the text at a fault; more than a token that is cut short can have */

extern const char json_line_end[]; /* the `expected` after a record on a line */
extern const char json_layout_hint[], json_encoding_hint[];

/* For the cursor's fault, in text that stops at `end`. `line` is where its line starts, if that is known. */
MUST_USE Status json_syntax_error(const JsonCursor *cursor, const char *line, const char *end);
