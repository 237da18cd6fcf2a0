/* What the files that implement typing.h share. */
#pragma once

#include "bind/typing.h"
#include "column/shape.h"
#include "expr/builtin.h"

/* The implicit conversions between types that are not nullable, with that of a type to itself. */
bool typing_widens(TypeId from, TypeId to);
/* Whether there is an implicit conversion. A constant has more of them than its type has. */
bool typing_converts(const Expr *value, Type to);
/* Makes a conversion, implicit or not, that is known to exist. */
Expr *typing_coerce(Typing *typing, SourcePos pos, Expr *value, Type to);
/* Whether its ToString() gives more than the name of a .NET class. */
bool typing_has_text(Type type);
/* Strings, one after another. It is not folded. */
Expr *typing_join_text(Typing *typing, SourcePos pos, Expr *const *parts, size_t count);
/* Such a value as `+` joins it to a string. */
Expr *typing_as_text(Typing *typing, SourcePos pos, Expr *value);

/* Picks the best of the rows of one form that take the arguments, as C# does. */
bool typing_resolve(BuiltinRange rows, BuiltinForm form, Expr *const *args, size_t count, uint32_t *function);
/* Converts the arguments for a row that takes them, and calls it. */
Expr *typing_apply(Typing *typing, SourcePos pos, uint32_t function, Expr *const *args, size_t count);
/* Calls the one row of that name on arguments that need no conversion. */
Expr *typing_call(Typing *typing, SourcePos pos, const char *name, Type result, Expr *const *args,
                  size_t count);
/* A constant in place of a step whose arguments are constants, unless it fails. */
Expr *typing_fold(Typing *typing, Expr *expr);

/* The same value under a type that is held alike. */
Expr *typing_retype(Typing *typing, Expr *value, Type type);
Expr *typing_int(Typing *typing, SourcePos pos, int64_t number);
Expr *typing_text(Typing *typing, SourcePos pos, const char *text);
/* The constant that the row "in" takes: see value_set.h. */
Expr *typing_value_set(Typing *typing, SourcePos pos, TypeId id, const Value *values, size_t count);
#define EXPRS(...) (Expr *[]){__VA_ARGS__}, COUNT_OF(((Expr *[]){__VA_ARGS__}))

/* typing_collection.c */
static inline bool type_has_parts(TypeId id) { return id >= TYPE_ARRAY && id <= TYPE_DICTIONARY; }
/* The items of a collection as an array, a list or a sequence. */
Expr *typing_items(Typing *typing, SourcePos pos, Expr *collection);
/* Items that typing_items gave, as a collection of the type, which is no map. */
Expr *typing_collect(Typing *typing, SourcePos pos, Expr *items, Type type);
Expr *typing_pack(Typing *typing, SourcePos pos, Type type, Expr *const *items, size_t count);
Expr *typing_count(Typing *typing, SourcePos pos, Expr *array);
/* A value that tells a kernel the item type of the array. */
Expr *typing_witness(Typing *typing, const Expr *array);
Expr *typing_concatenate(Typing *typing, SourcePos pos, Expr *first, Expr *second);
Expr *typing_map(Typing *typing, SourcePos pos, Type type, Expr *keys, Expr *values);
/* Whether values of the type have an order and an equality of their own. */
bool typing_is_scalar(Type type);

Expr *typing_item_at(Typing *typing, SourcePos pos, Expr *array, Type item, Expr *index);
MUST_USE Status typing_index_of(Typing *typing, SourcePos pos, Expr *items, Expr *value, Expr **out);
/* The value, or a failure with the message where the condition is false. */
Expr *typing_require(Typing *typing, SourcePos pos, Expr *value, Expr *condition, const char *message);

/* These two give NULL unless the member is theirs. */
MUST_USE Status typing_collection_member(Typing *typing, const MemberUse *use, Expr **out);
MUST_USE Status typing_linq(Typing *typing, const MemberUse *use, Expr **out);

/* typing_pipeline.c. Each takes what typing_items gives, and makes a pipeline longer where it can. */
/* The local for the item of a new stage. */
Expr *typing_item_local(Typing *typing, SourcePos pos, const Expr *items);
/* `item` is NULL for a stage with no body. */
Expr *typing_pipe(Typing *typing, SourcePos pos, Expr *items, PipeStage stage, const Expr *item,
                  Expr *const *args, size_t count);
Expr *typing_range(Typing *typing, SourcePos pos, Expr *first, Expr *count);
/* Whether the items are computed only as they are asked for. */
bool typing_is_lazy(const Expr *items);
Expr *typing_reversed(Typing *typing, SourcePos pos, Expr *items);
/* The items from the last to the first, as lazily as Last() reads them. */
Expr *typing_backwards(Typing *typing, SourcePos pos, Expr *items);

/* The type in which `a == b` is compared, not nullable. */
bool typing_equality_type(Expr *a, Expr *b, TypeId *common);
/* `what` names the place, as in "an operand of &&". */
MUST_USE Status typing_require_bool(SourcePos pos, const Expr *value, const char *what);
