/* Arrays as the arguments and results of the library's kernels. */
#pragma once

#include "expr/text.h"

/* The items of an argument that is an array or a sequence. An argument of the type `item` is its own one. */
MUST_USE Status arg_items(const Call *call, size_t a, size_t i, TypeId item, Vector *items, size_t *count);

/* Whether an argument held as a Str differs from that of the row before, so what was made of it is stale. */
static inline bool arg_changes(const Call *call, size_t a, size_t i) {
    return i == 0 || (!call->args[a].constant && !str_equal(arg_str(call, a, i), arg_str(call, a, i - 1)));
}

/* An array of values held as a Str is gathered in call->buffer. */
static inline void items_begin(const Call *call) { call->buffer->size = 0; }

MUST_USE static inline Status items_add(const Call *call, Str item) {
    TRY(text_make_room(call, sizeof item));
    memcpy(call->buffer->bytes + call->buffer->size, &item, sizeof item);
    call->buffer->size += sizeof item;
    return STATUS_OK;
}

MUST_USE Status items_end(const Call *call, Str *array);
