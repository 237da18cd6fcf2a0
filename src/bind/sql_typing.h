/* Spark SQL's typing rules, as typing.h has C#'s: each function checks its typed operands, puts in the casts
 * that Spark makes, and builds the expression. Every type is nullable, but where that is said. A bare NULL
 * has TYPE_NONE. Calls on constants are folded. Errors are compile errors at `pos`. */
#pragma once

#include "bind/typing.h"
#include "column/shape.h"

/* tinyint to bigint, float, double and decimal. */
bool sql_is_number(Type type);
/* The type with string wherever it has that of a bare NULL. */
Type sql_column_type(Type type, Arena *arena);

Expr *sql_null(Typing *typing, SourcePos pos, Type type);
/* CAST. It gives `value` itself if that has the type. */
MUST_USE Status sql_cast(Typing *typing, SourcePos pos, Expr *value, Type to, Expr **out);
/* The value of an expression that reads no column, and whose type widens to this one. It is not null. */
MUST_USE Status sql_constant(Typing *typing, Expr *expr, Type type, Value *out);
/* The type that CASE, COALESCE, IN and UNION give to the two; sql_cast gets there. */
bool sql_wider_type(Type a, Type b, Type *wider);
/* Casts the values, in place, to the wider type of them all. `what` names them: "the branches of CASE". */
MUST_USE Status sql_widen(Typing *typing, SourcePos pos, const char *what, Expr **values, size_t count);

/* `symbol` is one of + - * / % DIV || & | ^ = == <> != < <= > >= <=> AND OR, in any case. */
MUST_USE Status sql_binary(Typing *typing, SourcePos pos, const char *symbol, Expr *left, Expr *right,
                           Expr **out);
/* `symbol` is one of + - ~ NOT ! */
MUST_USE Status sql_unary(Typing *typing, SourcePos pos, const char *symbol, Expr *operand, Expr **out);

/* Whether the first value is among the others, of which there is at least one. It widens them in place. */
MUST_USE Status sql_in(Typing *typing, SourcePos pos, Expr **values, size_t count, Expr **out);
/* `escape` may be NULL. */
MUST_USE Status sql_like(Typing *typing, SourcePos pos, Expr *text, Expr *pattern, Expr *escape, Expr **out);
/* Never null, and not nullable. */
Expr *sql_is_null(Typing *typing, Expr *value);
/* `parts` are condition, value {, condition, value} [, else]. */
MUST_USE Status sql_choose(Typing *typing, SourcePos pos, Expr **parts, size_t count, Expr **out);
/* A bool that is not nullable, and is true where the value is: for WHERE, ON, HAVING and WHEN, one of which
 * `clause` names. ANDs become EXPR_AND, and comparisons the rows of C# where those mean the same. */
MUST_USE Status sql_condition(Typing *typing, const Expr *value, const char *clause, Expr **out);
/* Whether a term of such a condition is `=` or `<=>`. Its sides have one type, and are not yet key forms. */
bool sql_is_equality(const Expr *term, Expr **left, Expr **right, bool *nulls_match);

/* `value.name`, of a struct, of an array of structs, or of a map with strings for keys. */
MUST_USE Status sql_field(Typing *typing, SourcePos pos, Expr *value, const char *name, Expr **out);
Expr *sql_field_at(Typing *typing, SourcePos pos, Expr *value, size_t index);
Expr *sql_struct(Typing *typing, SourcePos pos, const char *const *names, Expr *const *values, size_t count);
/* `value[index]` */
MUST_USE Status sql_subscript(Typing *typing, SourcePos pos, Expr *value, Expr *index, Expr **out);

/* An unknown name is an error that suggests the nearest. */
MUST_USE Status sql_check_function(SourcePos pos, const char *name);
/* A scalar function, named in any case. */
MUST_USE Status sql_call(Typing *typing, SourcePos pos, const char *name, Expr **args, size_t count,
                         Expr **out);

typedef enum SqlFunctionKind { SQL_SCALAR, SQL_AGGREGATE, SQL_OVER_ONLY, SQL_GENERATOR } SqlFunctionKind;

typedef struct SqlFunction {
    const char *name;
    const char *parameters; /* "s, start[, length]" */
    const char *summary;    /* a phrase for the manual and the editor */
    SqlFunctionKind kind;
} SqlFunction;

/* Every function of the dialect, aggregates too, by its index from 0; NULL after the last. */
const SqlFunction *sql_function_at(size_t index);
