/* Generic types. Equal lists of parts get one number, so a Type stays a plain value that can be compared. */
#pragma once

#include "base/buffer.h"
#include "column/type.h"

Type type_generic(TypeId id, const Type *parts, size_t count);
size_t type_part_count(Type type);
/* An array's item type is part 0; a map's key and value types are parts 0 and 1. */
Type type_part(Type type, size_t index);
/* Whether it is that type, or has it among its parts at any depth. */
bool type_contains(Type type, TypeId id);

static inline Type type_holding(TypeId id, Type item) { return type_generic(id, &item, 1); }
/* T[], which for bytes is a type of its own. */
Type type_array_of(Type item);
/* List<T>: a sequence that can also be counted and indexed. */
Type type_list_of(Type item);
bool type_is_list(Type type);

/* Spark SQL's types. All take null. A timestamp and a date hold ticks of KIND_UNSPECIFIED, a date at
 * midnight. A value of decimal(p,s) is a Decimal of scale s. Marks lie above all shapes, so they have no
 * parts. */
enum { SHAPE_MARK = 1 << 30, PRECISION_SHIFT = 8 };

static inline Type sql_type(TypeId id) { return (Type){id, true, 0}; }
static inline Type type_timestamp(void) { return sql_type(TYPE_DATETIME); }
static inline Type type_date(void) { return (Type){TYPE_DATETIME, true, SHAPE_MARK}; }
static inline bool type_is_date(Type type) { return type.id == TYPE_DATETIME && type.shape; }
static inline bool type_is_timestamp(Type type) { return type.id == TYPE_DATETIME && !type.shape; }
static inline Type type_decimal(int precision, int scale) {
    return (Type){TYPE_DECIMAL, true, SHAPE_MARK | precision << PRECISION_SHIFT | scale};
}
/* Both are 0 for C#'s decimal. */
static inline int type_precision(Type decimal) { return (uint8_t)(decimal.shape >> PRECISION_SHIFT); }
static inline int type_scale(Type decimal) { return (uint8_t)decimal.shape; }

/* Field i is part i, and item i of the value: see collection.h. Names are copied, and may repeat. */
Type type_struct(const char *const *names, const Type *fields, size_t count);
const char *type_field_name(Type type, size_t index);
/* How many fields have the name, in any case. `index` gets the first. */
size_t type_find_field(Type type, const char *name, size_t *index);
/* As Spark SQL spells it: "array<struct<a:bigint>>". */
TypeName sql_type_name(Type type);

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
