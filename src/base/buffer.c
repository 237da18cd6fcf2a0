#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

void buffer_grow(Buffer *buffer, size_t more) {
    buffer->capacity = MAX(buffer->size + more + 1, buffer->capacity + buffer->capacity / 2 + 64);
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, length + 1), length + 1, format, arguments);
    va_end(arguments);
    buffer->size += length;
}

char *buffer_take_text(Buffer *buffer, Arena *arena) {
    char *text = arena_text(arena, buffer->bytes, buffer->size);
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer) {
    memory_free(buffer->bytes);
    *buffer = (Buffer){0};
}
