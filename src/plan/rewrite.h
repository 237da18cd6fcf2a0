/* Rewrites a logical plan into one that gives the same rows with less work, and that fails on no row on which
 * the original would not. */
#pragma once

#include "bind/logical.h"

void rewrite_plan(LogicalPlan *plan, Arena *arena);
