#pragma once

#include "base/common.h"

/* The default of --memory: a safe share, for one of `rank_count` ranks, of what the node, the cgroup and
 * the scheduler allow. */
uint64_t node_memory_share(int rank_count);
