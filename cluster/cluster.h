/* The ranks of one job. Rank 0 plans, and hands each stage to all ranks, itself included. */
#pragma once

#include "base/status.h"

typedef struct Cluster Cluster;

typedef struct ClusterOptions {
    uint64_t memory;         /* for each rank, or 0 for a safe share of the node's */
    const char *temp_folder; /* or NULL */
    bool compresses;
    bool has_level; /* else the level suits the link */
    int level;
} ClusterOptions;

/* How far a stage has come, on all ranks together. */
typedef struct StageProgress {
    const struct Stage *stage;
    double seconds, share;
    uint64_t bytes_read, rows_read;
} StageProgress;

typedef struct Watcher {
    void (*show)(struct Watcher *watcher, const StageProgress *progress);
    void (*hide)(struct Watcher *watcher); /* the stages are over, and the commands of sinks may print */
} Watcher;

/* Whether mpirun or the like started this process. If not, what runs no stage needs no MPI. */
bool cluster_has_launcher(void);

/* Collective. */
Cluster *cluster_start(const ClusterOptions *options);
int cluster_rank(const Cluster *cluster);
int cluster_rank_count(const Cluster *cluster);
/* Rank 0: the watcher is shown the running stage a few times a second. */
void cluster_watch(Cluster *cluster, Watcher *watcher);
/* Fails if the launcher started several copies but did not connect them: each would run the whole job. */
MUST_USE Status cluster_check_launch(const Cluster *cluster);

/* Collective. On the other ranks this is where they work: it runs the stages that rank 0 sends, until that
 * calls it too. */
void cluster_finish(Cluster *cluster);

/* Whether zstd has this level. */
bool cluster_has_compression_level(int level);
