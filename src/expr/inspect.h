/* Questions about a whole expression. */
#pragma once

#include "expr/expr.h"

typedef bool NodeTest(const Expr *node, const void *context);
bool any_node(const Expr *expr, NodeTest *test, const void *context);

bool is_operator(const Expr *node, const char *name);
bool is_volatile_call(const Expr *node);
/* Whether it may give another value each time. */
bool expr_is_volatile(const Expr *expr);
/* The same for any two that are expr_equal. */
uint64_t expr_hash(const Expr *expr);
