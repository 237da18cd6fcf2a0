/* The constants of an IN list as one hash table. It has no pointers, so it travels as a string constant: the
 * second argument of the function "in". */
#pragma once

#include "base/buffer.h"
#include "column/vector.h"

/* Appends to an empty buffer the set of `count` numbers or strings, none of them null. */
void value_set_build(TypeId type, const Value *values, size_t count, Buffer *out);
/* Lists the members, in no order. `*at` starts as 0. */
bool value_set_next(TypeId type, const Str *set, size_t *at, Value *member);
