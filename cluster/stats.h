/* What --stats writes: JSON with the figures of each stage and rank. It holds no text of the user's. */
#pragma once

#include "cluster/worker.h"
#include "syntax/script.h"

/* A zeroed JobStats is ready. */
typedef struct JobStats {
    Buffer stages;
} JobStats;

/* `runs` is how often the stage was run, and `seconds` how long that took in all. */
void stats_add_stage(JobStats *stats, const Stage *stage, const Script *script, const StageResult *result,
                     int rank_count, unsigned runs, double seconds);
/* Refuses a path that names the script, or one of its inputs or outputs. */
MUST_USE Status stats_check_path(const char *path, const Script *script, const LogicalPlan *plan);
MUST_USE Status stats_write(const JobStats *stats, const char *path, int rank_count, double seconds);
