/* What the rows and kernels of Spark SQL share. Such a row is named "sql.NAME", and typing gives each call
 * its result type. Where Spark gives null for a value that makes no sense, a kernel calls null_unless. */
#pragma once

#include "expr/kernel.h"
#include "expr/sql_types.h"

/* The rest are the other members of the row. A function that is typed from its row has `result` and `params`.
 * A failing row may be followed by a safe one of its name, for constant patterns that typing has tried. */
#define SQL_FAILING(name, function, ...) \
    { "sql." name, STATIC_METHOD, .kernel = (function), .nulls = NULL_GIVES_NULL, __VA_ARGS__ }
#define SQL_FUNCTION(name, function, ...) SQL_FAILING(name, function, .never_fails = true, __VA_ARGS__)
#define SQL_OPERATOR(name, function, ...)                                                           \
    {                                                                                               \
        "sql." name, OPERATOR, .kernel = (function), .nulls = NULL_GIVES_NULL, .never_fails = true, \
                               __VA_ARGS__                                                          \
    }

static inline Type arg_type(const Call *call) {
    return type_from_word(call->args[call->arg_count - 1].u64[0]);
}

/* Spark's order of two values, of any type that holds no map: nulls first, NaN last, strings by their bytes,
 * and arrays and structs item by item. */
int sql_compare(Type type, const Value *a, const Value *b);

/* The same as `x <= y` and so on, in that order of reals. */
static inline bool real_is_at_most(double x, double y) { return (x <= y) | (y != y); }
static inline bool real_is_same(double x, double y) { return (x == y) | ((x != x) & (y != y)); }
