#pragma once

#include "base/common.h"

/* The default of --memory: a safe share, for one of `rank_count` ranks, of what the node and the cgroup
 * allow. */
uint64_t node_memory_share(int rank_count);
