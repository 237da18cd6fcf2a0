/* Gives every rank the job's .NET program. */
#pragma once

#include "bind/logical.h"
#include "cluster/cluster.h"

/* It does nothing for a job that has none. */
MUST_USE Status user_code_send(Cluster *cluster, const LogicalPlan *plan);
