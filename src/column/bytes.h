/* Guids and byte arrays, to and from text. */
#pragma once

#include "column/str.h"

enum { GUID_BYTES = 16, GUID_TEXT_LENGTH = 36 };

/* Reads `count` bytes from twice as many hex digits, in any case. */
bool hex_read(const char *text, size_t count, char *bytes);
/* Returns the end of the text. */
char *hex_write(const char *bytes, size_t count, bool upper, char *out);

/* A Guid is a long Str of its bytes. A zeroed Str holds as many zeros, and so reads as Guid.Empty. */

/* 32 digits, or those with four dashes, which may stand in {} or (). White space around them is ignored. */
bool guid_parse(const char *text, size_t length, Arena *arena, Str *guid);
/* In lower case. Returns the end of the text. */
char *guid_write(const Str *guid, bool dashes, char *out);

/* Pairs of hex digits. White space around them is ignored. */
bool bytes_parse(const char *text, size_t length, Arena *arena, Str *bytes);
