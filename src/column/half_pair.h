/* Half of a surrogate pair, which a string may hold as three bytes (see str.h). */
#pragma once

#include "base/common.h"

enum { HALF_LEAD_BYTE = 0xED, HALF_BYTES = 3 };

/* Some whole characters have the same lead byte. */
static inline bool starts_with_half(const char *text, size_t length) {
    return length >= HALF_BYTES && (uint8_t)text[0] == HALF_LEAD_BYTE && (text[1] & 0xE0) == 0xA0 &&
           (text[2] & 0xC0) == 0x80;
}

/* U+FFFD, which takes a half's place in files, and is as long. Returns the end of what it wrote. */
static inline char *put_replacement(char *out) { return mempcpy(out, "\xEF\xBF\xBD", HALF_BYTES); }
