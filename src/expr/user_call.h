/* Calls of the functions in a job's .NET program. One can fail, is never folded, and runs for each row that
 * reaches it, even if its arguments are constants. */
#pragma once

#include "expr/expr.h"

/* `function` is from dotnet_add_function. There may be no arguments. */
Expr *expr_user_call(Arena *arena, SourcePos pos, uint32_t function, Type type, Expr *const *args,
                     size_t count);
bool is_user_call(const Expr *node);
bool expr_calls_user_code(const Expr *expr);

/* A constant argument holds one row. `out` has room for values and nulls; long text goes to `text`. */
typedef Status UserCaller(uint32_t function, const Vector *args, size_t rows, Vector *out, Arena *text);
/* Until this is called, a call fails as being no constant. */
void user_calls_connect(UserCaller *caller);
