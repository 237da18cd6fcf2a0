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

/* False only if the test is true of no row within the ranges, of which there is one for each column. */
bool expr_may_hold(const Expr *test, const ValueRange *ranges);
