/* The part of a join that pairs probe rows with the build rows at hand, and emits them. */
#pragma once

#include "operators/join_table.h"
#include "operators/operator.h"

typedef struct JoinPairs {
    Operator *op;
    JoinTable table;
    size_t partition;                             /* of the build side's store */
    size_t probe_first, probe_count, build_first; /* where each side's columns stand in the output */
    uint8_t *matched; /* for each key, if the build side's unmatched rows are kept */
    uint32_t probe_rows[BATCH_ROWS], build_rows[BATCH_ROWS]; /* the pairs that are to be emitted */
    Arena emitted;
} JoinPairs;

void join_pairs_init(JoinPairs *pairs, Operator *op);
void join_pairs_free(JoinPairs *pairs);

/* See join_table_load. It resets the operator's scratch. */
MUST_USE Status join_pairs_load(JoinPairs *pairs, StoreCursor *build, size_t most_bytes, uint64_t *rows_left);
MUST_USE Status join_pairs_probe(JoinPairs *pairs, const Batch *batch, bool keeps_unmatched);
/* The probe rows that have no partner at hand. */
Selection join_pairs_unmatched(JoinPairs *pairs, const Batch *batch);
/* After the last probe. It does nothing unless the join keeps them. */
MUST_USE Status join_pairs_emit_unmatched_build(JoinPairs *pairs);
