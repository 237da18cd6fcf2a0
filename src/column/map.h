/* Making a SQL.MAP of entries in any order. collection.h has its layout. */
#pragma once

#include "column/collection.h"

/* The order of a map's keys: nulls first, NaN before numbers, and strings by their bytes. */
int value_compare(TypeId type, const Value *a, const Value *b);

/* Of the `count` entries from `first` on, in vectors of any length. No key is null. Of equal keys the last is
 * kept. `scratch` may be reset afterwards. */
MUST_USE Status map_pack(const Vector *keys, const Vector *values, size_t first, size_t count, Arena *scratch,
                         Arena *arena, Str *map);
