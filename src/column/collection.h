/* Arrays and maps as values. Each is one Str of bytes with no pointers in it, so it is stored, shuffled and
 * joined as a string is, and may be an item of another. The bytes do not record the item type. */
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
