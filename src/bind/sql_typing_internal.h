/* What the files that implement sql_typing.h share. */
#pragma once

#include "bind/sql_order.h"
#include "bind/sql_typing.h"
#include "bind/typing_internal.h"
#include "expr/sql_types.h"

static inline bool sql_is_known(const Expr *value) {
    return value->kind == EXPR_CONSTANT && !value->value.is_null;
}

/* sql_types.c */
/* The decimal that holds every value of an integer type. Any other type stays as it is. */
Type sql_as_decimal(Type type);
/* With at most the digits that a decimal can have. It keeps the scale. */
Type sql_bounded_decimal(int whole_digits, int scale);
/* As sql_wider_type, but that a string goes only with a string. */
bool sql_common_type(Type a, Type b, Type *common);

/* sql_casts.c */
/* Calls a row as typing_call does. A result that can only be null is a constant. */
Expr *sql_row(Typing *typing, SourcePos pos, const char *name, Type result, Expr *const *args, size_t count);
/* The last argument of a kernel that reads arg_type. */
Expr *sql_type_argument(Typing *typing, SourcePos pos, Type type);
/* A cast that is known to exist. */
Expr *sql_convert(Typing *typing, SourcePos pos, Expr *value, Type to);
/* Gives a decimal the type's scale, or null if it is too large. */
Expr *sql_fit_decimal(Typing *typing, SourcePos pos, Expr *value, Type to);
/* Whether Spark makes the cast by itself, for an argument. */
bool sql_casts_implicitly(Type from, Type to);

/* sql_operators.c. C#'s operator for operands that are held as `id` is; NULL if it has none. */
Expr *sql_shared_operator(Typing *typing, SourcePos pos, const char *symbol, TypeId id, Type result,
                          Expr *const *args, size_t count);

/* sql_conditions.c */
MUST_USE Status sql_comparison(Typing *typing, SourcePos pos, const char *symbol, Expr *left, Expr *right,
                               Expr **out);
/* `what` names the place, as in "each side of AND". A bare NULL becomes a boolean. */
MUST_USE Status sql_require_boolean(Typing *typing, const char *what, Expr **value);
MUST_USE Status sql_logic(Typing *typing, SourcePos pos, bool is_and, Expr **sides, Expr **out);
Expr *sql_not(Typing *typing, SourcePos pos, Expr *value);

/* sql_functions.c. A call whose count of arguments is right. Its rule may change them. */
typedef struct SqlCall {
    Typing *typing;
    SourcePos pos;
    const char *name; /* as it is listed */
    const char *row;  /* "sql." and the name, or that of the function of which this is another name */
    size_t count;
    Expr **args;
} SqlCall;

typedef Status SqlRule(const SqlCall *call, Expr **out);

/* `wanted` is a phrase: "an array". */
MUST_USE Status sql_wrong_argument(const SqlCall *call, size_t a, const char *wanted);
/* Casts argument a, in place. */
MUST_USE Status sql_take_argument(const SqlCall *call, size_t a, Type type);
/* If only the first argument varies, a call that would fail on any row is an error now. */
MUST_USE Status sql_try_constants(Typing *typing, Expr *call, Expr **out);

/* sql_rules.c */
SqlRule sql_by_row, sql_if, sql_coalesce, sql_nullif, sql_extreme, sql_abs, sql_round, sql_whole, sql_concat,
    sql_concat_ws, sql_replace, sql_to_json, sql_now, sql_today, sql_unix_timestamp, sql_from_unixtime,
    sql_to_timestamp, sql_to_date, sql_string_to_timestamp;

/* sql_nested.c */
SqlRule sql_array, sql_map, sql_named_struct, sql_size, sql_element_at, sql_array_contains, sql_sort_array,
    sql_concat_arrays;
