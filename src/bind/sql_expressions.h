/* The walk over an expression of the Data Accelerator dialect. bind_expression, bind_condition and
 * bind_column_value come here when the Binder has that dialect. */
#pragma once

#include "bind/expressions.h"
#include "bind/sql_typing.h"

MUST_USE Status sql_bind_expression(Binder *binder, const Scope *scope, const Node *node, Expr **out);

/* The walk asks this about every node before it looks at it. It gives NULL unless the node is the query's
 * business: a name or a path that starts at one, a group's key, an aggregate, a window function or a
 * subquery. */
MUST_USE Status sql_bind_reference(Binder *binder, const Scope *scope, const Node *node, Expr **out);
