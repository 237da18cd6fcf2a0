/* Queries of the Data Accelerator dialect.
 *
 * They go through bind_query, with Binder.is_sql set. The Rel that it gives may hold a name twice, and all of
 * its columns have column types. The order of an outermost ORDER BY lasts to an output that reads that Rel.
 * bind_expression, bind_condition and bind_column_value serve both dialects. */
#pragma once

#include "bind/binder.h"

/* What a SOURCE_VARIABLE reads, with its TIMEWINDOW, unless a WITH clause has the name. The binder of
 * statements defines it. */
MUST_USE Status sql_bind_table(Binder *binder, const Source *source, Rel **rel);

/* The walk over scalar nodes calls this first on every node, the left operands of a chain included. It binds
 * names and paths (NODE_NAME, and NODE_MEMBERs that lead to one), whatever is written as a key of GROUP BY
 * is, aggregates, window functions and subqueries, and refuses a misplaced explode or window(). For any other
 * node it gives NULL. */
MUST_USE Status sql_bind_reference(Binder *binder, const Scope *scope, const Node *node, Expr **out);
