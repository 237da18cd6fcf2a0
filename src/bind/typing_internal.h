/* What the files that implement typing.h share. */
#pragma once

#include "bind/typing.h"
#include "expr/builtin.h"

/* The implicit conversions between types that are not nullable, with that of a type to itself. */
bool typing_widens(TypeId from, TypeId to);
/* Whether there is an implicit conversion. A constant has more of them than its type has. */
bool typing_converts(const Expr *value, Type to);
/* Makes a conversion, implicit or not, that is known to exist. */
Expr *typing_coerce(Typing *typing, SourcePos pos, Expr *value, Type to);
/* The value as `+` joins it to a string. */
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
/* Hands an expression out, unless it is past the limits that keep evaluation finite and within the stack. */
MUST_USE Status typing_finish(SourcePos pos, Expr *expr, Expr **out);

/* The type in which `a == b` is compared, not nullable. */
bool typing_equality_type(Expr *a, Expr *b, TypeId *common);
/* `what` names the place, as in "an operand of &&". */
MUST_USE Status typing_require_bool(SourcePos pos, const Expr *value, const char *what);
