/* JSON values that have been checked -> strings. */
#pragma once

#include "column/json_syntax.h"
#include "column/str.h"

Str json_rewritten_text(const char *text, JsonSpan span, Arena *arena);

/* A string without its escapes, in which half of a surrogate pair is kept; any other value as it is written,
 * less its white space. The result points into `text` or `arena`. */
static inline Str json_text(const char *text, JsonSpan span, Arena *arena) {
    return LIKELY(span.kind < JSON_ESCAPED) ? str_view_padded(json_bytes(text, span), json_length(span))
                                            : json_rewritten_text(text, span, arena);
}
