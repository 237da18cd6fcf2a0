/* Reads a hashed table as if it had just been shuffled on its distribution key, where that spares a shuffle.
 */
#pragma once

#include "plan/planning.h"

/* By Rel.id: for the scan of a table, how many partitions it is to give, or 0 to have it cut into extents. */
uint32_t *choose_slicing(const LogicalPlan *plan, const Usage *usages, int rank_count, Arena *arena);
/* Completes the step of such a scan. */
void plan_table_scan(Planner *planner, DraftStep *step, uint32_t count);
