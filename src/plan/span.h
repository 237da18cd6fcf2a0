/* A stage is one run of bytes with Spans for pointers, so it is sent as it is. */
#pragma once

#include "base/buffer.h"

typedef struct Span {
    uint64_t at; /* bytes from the start of the stage */
    uint64_t count;
} Span;

#define STAGE_ITEMS(stage, Item, span) ((const Item *)((const char *)(stage) + (span).at))

/* These append to a stage that is being laid out. */

static inline Span span_start(Buffer *out) {
    buffer_append(out, (char[16]){0}, round_up(out->size, 16) - out->size);
    return (Span){out->size, 0};
}

static inline Span span_end(const Buffer *out, Span span) { return (Span){span.at, out->size - span.at}; }

static inline Span span_put(Buffer *out, const void *items, size_t count, size_t item_size) {
    Span span = span_start(out);
    buffer_append(out, items, count * item_size);
    return (Span){span.at, count};
}

#define SPAN_PUT(out, items, count) span_put(out, items, count, sizeof *(items))

static inline Span span_put_text(Buffer *out, const char *text) {
    return SPAN_PUT(out, text, strlen(text) + 1);
}
