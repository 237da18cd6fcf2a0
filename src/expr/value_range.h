/* Judges a test by the least and greatest values of its columns, so that stored rows can be skipped unread.
 */
#pragma once

#include "expr/expr.h"

/* What is known of one column in some rows. A zeroed ValueRange says nothing. */
typedef struct ValueRange {
    bool has_no_nulls, has_only_nulls;
    /* No value that is not null or NaN lies outside these, in the order of ORDER BY. They need not occur. */
    bool has_bounds;
    Value least, greatest;
} ValueRange;

/* The column that gives the same key as the expression does, or NULL. It looks through key forms, and through
 * conversions that leave the bits alone. */
const Expr *key_source(const Expr *expr);

/* False only if the test is true of no row within the ranges, of which there is one for each column. */
bool expr_may_hold(const Expr *test, const ValueRange *ranges);
