/* What push_fields does first, and what the two share. */
#pragma once

#include "plan/rewrite_internal.h"

/* `input` is the EXTRACT of a flow, and has no column for a field yet. */
void drop_unused_columns(Rewriter *rewriter, Rel *input);

/* Gives what takes the place of a node and all below it, or NULL to look at its arguments. */
typedef Expr *NodeReplacer(void *context, Expr *node);
/* Shares the nodes that do not change. */
Expr *replace_nodes(Rewriter *rewriter, Expr *expr, NodeReplacer *replace, void *context);
