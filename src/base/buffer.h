/* Bytes that grow at the end. Reserve once, then write unchecked. A zeroed Buffer is empty and ready. */
#pragma once

#include "base/arena.h"

typedef struct Buffer {
    char *bytes;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t more);

/* Makes room for `more` bytes and returns where they go. The caller then adds what it wrote to `size`. */
__attribute__((returns_nonnull)) static inline char *buffer_reserve(Buffer *buffer, size_t more) {
    if (UNLIKELY(buffer->capacity - buffer->size <= more)) buffer_grow(buffer, more);
    return buffer->bytes + buffer->size;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (size) memcpy(end, bytes, size);
    buffer->size += size;
}

/* Leaves a NUL after the text, which `size` does not count. */
PRINTF_LIKE(2) void buffer_printf(Buffer *buffer, const char *format, ...);
/* Frees the buffer, and gives its text with a NUL. */
char *buffer_take_text(Buffer *buffer, Arena *arena);
void buffer_free(Buffer *buffer);
