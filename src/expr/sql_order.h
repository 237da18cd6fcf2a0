/* The order of Spark SQL's values, nested ones included. */
#pragma once

#include "base/buffer.h"
#include "column/vector.h"

static inline bool sql_is_nested(TypeId id) { return id == TYPE_ARRAY || id == TYPE_STRUCT; }

/* A kernel is told the type of a nested argument by a constant long. */
static inline uint64_t sql_type_to_word(Type type) { return (uint64_t)type.shape << 32 | type.id; }
static inline Type sql_type_from_word(uint64_t word) { return (Type){(uint32_t)word, true, word >> 32}; }

/* Appends bytes that compare as the value does: null first, NaN last, and nested values item by item. Those
 * of one value never start those of another. */
void sql_append_order(Buffer *out, Type type, Value value);
