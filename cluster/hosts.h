/* Checks, before any work, that every host sees the job's files. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/commit.h"

/* An empty mount point looks like a folder, so this looks for files: some that the job reads, and those that
 * rank 0 has just made. `own_file` is one more, or NULL. */
MUST_USE Status hosts_check(Cluster *cluster, const LogicalPlan *plan, const Commit *commit,
                            const char *own_file);
