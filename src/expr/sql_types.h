/* What the binder and the kernels both need to know of Spark SQL's types. */
#pragma once

#include "column/type.h"

static inline bool sql_is_nested(Type type) {
    return type.id == TYPE_ARRAY || type.id == TYPE_MAP || type.id == TYPE_STRUCT;
}

/* A kernel knows only the TypeId of a value. One that needs the whole type takes it as a last argument. */
static inline uint64_t type_as_word(Type type) { return (uint64_t)type.id << 32 | type.shape; }
static inline Type type_from_word(uint64_t word) { return (Type){word >> 32, true, (uint32_t)word}; }
