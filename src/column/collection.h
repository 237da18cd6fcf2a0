/* Arrays and maps as values. Each is one Str of bytes with no pointers in it, so it is stored, shuffled and
 * joined as a string is, and may be an item of another. The bytes do not record the item type.
 *
 * An array is its count and a flag, in one word; a word for each item; a byte for each if the flag says that
 * some may be null; and text. The word of an item that is a Str is the place of its piece of the text. An
 * empty array has no bytes. A tuple, a pair or a struct is an array whose items differ in type, and a map is
 * a pair of arrays: its keys, in order, and their values. A byte[] alone is just its bytes. */
#pragma once

#include "base/status.h"
#include "column/vector.h"

/* The `count` items from `first` on, of a vector of any length. Fails past STR_MAX_LENGTH or the budget. */
MUST_USE Status array_pack(const Vector *items, size_t first, size_t count, Arena *arena, Str *array);
/* A null array, which is a zeroed Str, has none. */
size_t array_count(const Str *array);
/* Copies `count` items from `first` on to `out`, from row `at` on. `out` has the item type, and has `nulls`.
 * Long strings point into the array. */
void array_unpack(const Str *array, size_t first, size_t count, Vector *out, size_t at);

/* An array of one row of each vector. Of a constant vector it takes the first row. */
MUST_USE Status array_pack_row(const Vector *columns, size_t count, size_t row, Arena *arena, Str *array);

static inline uint64_t array_piece(size_t begin, size_t length) { return begin | (uint64_t)length << 32; }
/* An array of strings that are all pieces of one text. */
MUST_USE Status array_pack_pieces(const char *text, size_t size, const uint64_t *pieces, size_t count,
                                  Arena *arena, Str *array);

typedef struct ArrayView {
    size_t count;
    const char *words, *text;
    const uint8_t *nulls; /* or NULL */
} ArrayView;

/* The view does not point into *array itself. */
static inline ArrayView array_open(const Str *array) {
    if (str_is_short(array)) return (ArrayView){0, "", "", NULL};
    uint64_t header = load_u64(array->view.bytes);
    size_t count = (uint32_t)header, null_count = header >> 32 ? count : 0;
    const char *words = array->view.bytes + sizeof header, *end = words + count * sizeof(uint64_t);
    return (ArrayView){count, words, end + null_count, null_count ? (const uint8_t *)end : NULL};
}

static inline uint64_t array_word(const ArrayView *view, size_t index) {
    return load_u64(view->words + index * sizeof(uint64_t));
}

static inline Str array_str(const ArrayView *view, size_t index) {
    uint64_t piece = array_word(view, index);
    return str_view_padded(view->text + (uint32_t)piece, piece >> 32);
}

static inline Value array_item(const ArrayView *view, size_t index, TypeId type) {
    Value item = {.is_null = view->nulls && view->nulls[index]};
    if (holds_text(type))
        item.str = array_str(view, index);
    else
        item.u64 = array_word(view, index);
    return item;
}
