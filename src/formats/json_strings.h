/* JSON values that have been checked -> strings, and strings -> JSON. */
#pragma once

#include "column/str.h"
#include "formats/json_syntax.h"

Str json_rewritten_text(const char *text, JsonSpan span, Arena *arena);

/* A string without its escapes, in which half of a surrogate pair is kept; any other value as it is written,
 * less its white space. The result points into `text` or `arena`. */
static inline Str json_text(const char *text, JsonSpan span, Arena *arena) {
    return LIKELY(span.kind < JSON_ESCAPED) ? str_view_padded(json_bytes(text, span), json_length(span))
                                            : json_rewritten_text(text, span, arena);
}

/* The room that json_put_string needs. */
size_t json_long_string_room(const Str *s);
static inline size_t json_string_room(const Str *s) {
    return LIKELY(str_length(s) < KIB) ? strlen("\\u0000") * str_length(s) + JSON_PADDING
                                       : json_long_string_room(s);
}

char *json_put_hard_text(char *out, const char *text, size_t length);

/* Marks what json_put_string may not copy: a surrogate starts with 0xED. */
ALWAYS_INLINE uint32_t json_output_stops(Bytes bytes) {
    return json_mask((Bytes)((bytes == '"') | (bytes == '\\') | (bytes < ' ') | (bytes == 0xED)));
}

/* In quotes, with U+FFFD for half of a surrogate pair. Returns the end of what it wrote. */
ALWAYS_INLINE char *json_put_string(char *out, const Str *s) {
    const char *text = str_bytes(s);
    size_t left = str_length(s);
    *out++ = '"';
    for (;; text += 16, out += 16, left -= 16) {
        Bytes bytes = json_load(text);
        memcpy(out, &bytes, sizeof bytes);
        if (UNLIKELY(json_output_stops(bytes) & ((1u << MIN(left, 16)) - 1))) {
            out = json_put_hard_text(out, text, left);
            break;
        }
        if (left > 16) continue;
        out += left;
        break;
    }
    *out = '"';
    return out + 1;
}
