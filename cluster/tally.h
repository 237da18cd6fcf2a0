/* How far the running stage has come. Each rank tells rank 0 now and then, and rank 0 tells its watcher. */
#pragma once

#include "cluster/worker.h"

/* Of one rank. Work is counted in the weights of pieces. */
typedef struct RankTally {
    uint64_t rank, work_done, bytes_read, rows_read;
} RankTally;

typedef struct Tally {
    Cluster *cluster;
    const StageRun *run;
    const Progress *progress;
    double start;
    size_t piece;               /* the one in hand at the last tick */
    uint64_t work_before_piece; /* of this rank's */
    uint64_t bytes_before_piece;
    RankTally *ranks; /* only on rank 0 */
    uint64_t work;    /* of the whole stage; the same */
} Tally;

/* Call these on all ranks or on none. The tally goes on until the link's stage ends. */
void tally_start(Tally *tally, Cluster *cluster, StageRun *run, const Progress *progress);
/* When this rank has no more pieces. */
void tally_finish(Tally *tally);
