/* An arena owns the memory of one lifetime (a job, a stage or a batch) and frees it all at once.
 * A zeroed Arena is empty and ready. */
#pragma once

#include "base/common.h"

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next, *end;   /* the free part of the newest chunk */
    ArenaChunk *chunks; /* newest first */
    size_t size;        /* bytes in all chunks */
} Arena;

/* Starts a chunk with room for at least `size` bytes. */
void arena_grow(Arena *arena, size_t size);

/* Unaligned, for text. */
__attribute__((returns_nonnull)) static inline char *arena_bytes(Arena *arena, size_t size) {
    if (UNLIKELY((size_t)(arena->end - arena->next) <= size)) arena_grow(arena, size);
    char *bytes = arena->next;
    arena->next += size;
    return bytes;
}

/* Undoes the last allocation, from `bytes` on. */
static inline void arena_give_back(Arena *arena, char *bytes) { arena->next = bytes; }

static inline size_t arena_used(const Arena *arena) {
    return arena->size - (size_t)(arena->end - arena->next);
}

/* Aligned to 16 bytes. */
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_zeroed(Arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* These three end the text with a NUL. */
__attribute__((returns_nonnull)) char *arena_text(Arena *arena, const char *bytes, size_t length);
__attribute__((returns_nonnull)) char *arena_string(Arena *arena, const char *text);
__attribute__((returns_nonnull)) PRINTF_LIKE(2) char *arena_printf(Arena *arena, const char *format, ...);

#define ARENA_NEW(arena, Item, count) ((Item *)arena_zeroed(arena, sizeof(Item) * (count)))
/* The same, not zeroed. */
#define ARENA_ARRAY(arena, Item, count) ((Item *)arena_alloc(arena, sizeof(Item) * (count)))

/* Appends to an array that began as NULL and has grown only this way; its capacity follows from its count. */
#define ARENA_PUSH(arena, items, count, ...)                             \
    do {                                                                 \
        (items) = arena_make_room(arena, items, count, sizeof *(items)); \
        (items)[count] = (__VA_ARGS__);                                  \
        (count)++;                                                       \
    } while (0)
__attribute__((returns_nonnull)) void *arena_make_room(Arena *arena, void *items, size_t count,
                                                       size_t item_size);

/* Forgets what was allocated, and keeps the memory for the next use. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
