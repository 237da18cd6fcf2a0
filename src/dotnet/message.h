/* Questions to the C# compiler, its answers and whole programs are lists of fields. A field is a 32-bit
 * length, that many bytes, and a NUL. Numbers are written as text. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"

typedef struct Bytes {
    const char *at;
    size_t size;
} Bytes;

static inline void put_bytes(Buffer *out, Bytes field) {
    buffer_append(out, &(uint32_t){field.size}, sizeof(uint32_t));
    buffer_append(out, field.at, field.size);
    buffer_append(out, "", 1);
}

static inline void put_text(Buffer *out, const char *text) { put_bytes(out, (Bytes){text, strlen(text)}); }

static inline void put_number(Buffer *out, size_t number) {
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    put_text(out, text);
}

/* These move `*cursor` to the next field. */

static inline Bytes take_bytes(const char **cursor) {
    uint32_t size;
    memcpy(&size, *cursor, sizeof size);
    Bytes field = {*cursor + sizeof size, size};
    *cursor = field.at + size + 1;
    return field;
}

static inline const char *take_text(const char **cursor) { return take_bytes(cursor).at; }

static inline size_t take_number(const char **cursor) { return strtoul(take_text(cursor), NULL, 10); }
