/* One rank's part in a stage. Every rank reaches every collective here, failed or not. */
#pragma once

#include "cluster/cluster.h"
#include "operators/operator.h"
#include "plan/planner.h"
#include "shuffle/link.h"

struct Cluster {
    MPI_Comm comm;
    int rank, rank_count;
    bool has_several_hosts;
    Link *link;
    Buffer stores;    /* Store *, by id */
    Watcher *watcher; /* or NULL */
};

/* What rank 0 learns from a stage. The last two are set even if it fails. */
typedef struct StageResult {
    StageOutcome *outcome;
    RankStats *ranks;    /* for each rank; NULL if no one asks */
    uint64_t *step_rows; /* for each rank and step; the same */
} StageResult;

/* NULL in it if this rank has no such store. */
Store **worker_store(Cluster *cluster, uint32_t id);
/* In place of any that has this id. */
void worker_make_store(Cluster *cluster, uint32_t id, size_t partition_count);

/* Rank 0: runs a stage on all ranks. A failure is the earliest of any rank's. */
MUST_USE Status worker_lead_stage(Cluster *cluster, const Stage *stage, StageResult *result);
/* Rank 0 ends the job with this; the others run its stages in it until then. */
void worker_serve(Cluster *cluster);
