/* Which of Spark SQL's values are equal, and how they sort. */
#pragma once

#include "bind/typing.h"

/* All types but maps, and what holds one, have an order and an equality. */
MUST_USE Status sql_check_comparable(Type type, const char *what, SourcePos pos);
/* An equal value of the same type, in the form that equal values share bit for bit. */
Expr *sql_key_form(Typing *typing, Expr *value);
/* A struct or an array as TYPE_BYTES that str_compare orders as Spark does, and that are the same for equal
 * values. Any other value stays as it is. */
Expr *sql_order_form(Typing *typing, Expr *value);
/* The order form of a struct or an array with the value after it, and the value again from that. */
Expr *sql_with_order(Typing *typing, Expr *value);
Expr *sql_without_order(Typing *typing, Expr *both, Type type);
