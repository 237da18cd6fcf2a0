/* Strings -> JSON. */
#pragma once

#include "column/half_pair.h"
#include "column/lanes.h"
#include "column/str.h"

/* The room that json_put_string needs. */
size_t json_long_string_room(const Str *s);
static inline size_t json_string_room(const Str *s) {
    return LIKELY(str_length(s) < KIB) ? strlen("\\u0000") * str_length(s) + COPY_PADDING
                                       : json_long_string_room(s);
}

char *json_put_hard_text(char *out, const char *text, size_t length);

/* Marks what json_put_string may not copy. */
ALWAYS_INLINE uint32_t json_output_stops(Bytes bytes) {
    return bytes_mask((Bytes)((bytes == '"') | (bytes == '\\') | (bytes < ' ') | (bytes == HALF_LEAD_BYTE)));
}

/* In quotes, with U+FFFD for half of a surrogate pair. Returns the end of what it wrote. */
ALWAYS_INLINE char *json_put_string(char *out, const Str *s) {
    const char *text = str_bytes(s);
    size_t left = str_length(s);
    *out++ = '"';
    for (;; text += 16, out += 16, left -= 16) {
        Bytes bytes = bytes_load(text);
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
