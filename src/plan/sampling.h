/* Guesses, from a few stretches of its files, how many rows an EXTRACT has and how many of them a filter
 * keeps. The planner needs that to tell which side of a join is the smaller before it computes either. */
#pragma once

#include "bind/logical.h"

/* A guess, until the rows have been counted. */
typedef struct Size {
    double rows, bytes;
} Size;

/* Sets `plan->sampled`, which plan_job needs, after the rewrites. A Rel has no rows there unless it leads to
 * a join, and is an EXTRACT of uncompressed text or JSON, or a filter of one. Faults in the files are left to
 * the job. */
void sample_inputs(LogicalPlan *plan, Arena *arena);
