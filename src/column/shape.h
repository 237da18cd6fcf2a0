/* Generic types. Equal lists of parts get one number, so a Type stays a plain value that can be compared. */
#pragma once

#include "base/buffer.h"
#include "column/type.h"

Type type_generic(TypeId id, const Type *parts, size_t count);
size_t type_part_count(Type type);
/* An array's item type is part 0; a map's key and value types are parts 0 and 1. */
Type type_part(Type type, size_t index);

static inline Type type_holding(TypeId id, Type item) { return type_generic(id, &item, 1); }
/* T[], which for bytes is a type of its own. */
Type type_array_of(Type item);
/* List<T>: a sequence that can also be counted and indexed. */
Type type_list_of(Type item);
bool type_is_list(Type type);

/* Only rank 0 knows these names. `name` is C# that means the same in any scope. */
Type type_user(const char *name, bool is_struct);
const char *type_user_name(Type type);
/* Whether it is written T?. */
bool type_is_nullable_value(Type type);
/* Whether it is a user-defined type, or has one among its parts. */
bool type_holds_user(Type type);

/* Rank 0 saves all that it has numbered, and other ranks load that, so that the numbers mean the same there.
 */
void shapes_save(Buffer *out);
void shapes_load(const char *saved, size_t size);
