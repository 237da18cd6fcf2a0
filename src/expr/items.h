/* Arrays as the arguments and results of the library's kernels. */
#pragma once

#include "column/collection.h"
#include "expr/text.h"

static inline ArrayView arg_array(const Call *call, size_t a, size_t i) {
    return array_open(arg_str(call, a, i));
}

/* An item that is itself an array or a struct. A map has two: its keys and its values. */
static inline ArrayView inner_array(const ArrayView *outer, size_t index) {
    Str array = array_str(outer, index);
    return array_open(&array);
}

/* A vector of any length, with `nulls`, none of them set. */
MUST_USE Status new_items(TypeId type, size_t count, Arena *scratch, Vector *items);
/* An array of the selected items of another. */
MUST_USE Status pack_selected(ArrayView array, TypeId type, Selection picks, Arena *scratch, Arena *arena,
                              Str *out);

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
