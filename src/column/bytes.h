/* Guids and byte arrays, to and from text. */
#pragma once

#include "base/memory.h"
#include "column/str.h"

enum { GUID_BYTES = 16, GUID_TEXT_LENGTH = 36 };

/* Of a digit up to base 16. Above 15 if it is none. */
static inline unsigned hex_value(char c) {
    unsigned digit = (uint8_t)c - '0', letter = ((uint8_t)c | 0x20) - 'a';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

/* Reads `count` bytes from twice as many hex digits, in any case. */
bool hex_read(const char *text, size_t count, char *bytes);
/* Returns the end of the text. */
char *hex_write(const char *bytes, size_t count, bool upper, char *out);

/* A Guid is a long Str of its bytes. A zeroed Str holds as many zeros, and so reads as Guid.Empty. */

/* The form in which equal values have equal bytes. */
static inline Str guid_key(const Str *guid) {
    static const char zeros[GUID_BYTES + MEMORY_SLACK];
    return str_is_short(guid) ? str_view(zeros, GUID_BYTES) : *guid;
}

/* 32 digits, or those with four dashes, which may stand in {} or (). White space around them is ignored. */
bool guid_parse(const char *text, size_t length, Arena *arena, Str *guid);
/* In lower case. Returns the end of the text. */
char *guid_write(const Str *guid, bool dashes, char *out);

/* Pairs of hex digits. White space around them is ignored. */
bool bytes_parse(const char *text, size_t length, Arena *arena, Str *bytes);
