#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

enum { ALIGNMENT = 16 };
#define SMALLEST_CHUNK (4 * KIB)
#define LARGEST_STEP (2 * MIB)

struct ArenaChunk {
    ArenaChunk *older;
    _Alignas(ALIGNMENT) char bytes[];
};

void arena_grow(Arena *arena, size_t size) {
    size = MAX(size + 1, MIN(MAX(arena->size, SMALLEST_CHUNK), LARGEST_STEP));
    ArenaChunk *chunk = memory_alloc(sizeof *chunk + size);
    chunk->older = arena->chunks;
    *arena = (Arena){chunk->bytes, chunk->bytes + size, chunk, arena->size + size};
}

void *arena_alloc(Arena *arena, size_t size) {
    char *bytes = arena_bytes(arena, size + ALIGNMENT - 1);
    bytes += -(uintptr_t)bytes % ALIGNMENT;
    arena->next = bytes + size;
    return bytes;
}

void *arena_zeroed(Arena *arena, size_t size) { return memset(arena_alloc(arena, size), 0, size); }

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(Arena *arena, const char *bytes, size_t length) {
    char *text = arena_bytes(arena, length + 1);
    if (length) memcpy(text, bytes, length);
    text[length] = '\0';
    return text;
}

char *arena_string(Arena *arena, const char *text) { return arena_text(arena, text, strlen(text)); }

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_bytes(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_make_room(Arena *arena, void *items, size_t count, size_t item_size) {
    bool full = (count & (count - 1)) == 0; /* at 0 and at each power of two */
    if (items && !full) return items;
    void *larger = arena_alloc(arena, MAX(2 * count, 1) * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

void arena_reset(Arena *arena) {
    if (!arena->chunks) return;
    if (arena->chunks->older) { /* one chunk of the whole size serves the next use without growing */
        size_t size = arena->size;
        arena_free(arena);
        arena_grow(arena, size);
    }
    arena->next = arena->chunks->bytes;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        memory_free(chunk);
    }
    *arena = (Arena){0};
}
