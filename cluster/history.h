/* What a job did, as rank 0 keeps it for --stats, --report and the closing lines. */
#pragma once

#include "cluster/commit.h"
#include "cluster/worker.h"

typedef struct StepRecord {
    StepKind kind;
    SourcePos pos;
    const char *details; /* as --explain gives them */
    const char *file;    /* the files or the table of an EXTRACT or an output, else NULL */
    /* The store that it fills, reads or builds from, and the one that has its sample; or 0. */
    uint32_t stores[2];
    uint64_t rows, bytes; /* that it gave or took in. Bytes are known only for files and stores */
    uint64_t *rows_by_rank;
} StepRecord;

typedef struct StageRecord {
    uint32_t number, runs;
    bool has_failed;
    double start, seconds; /* from the history's start; all runs together */
    size_t step_count;
    StepRecord *steps;
    RankStats *ranks; /* of the last run */
} StageRecord;

/* A file, a file set, a table or a sink. */
typedef struct OutputRecord {
    const char *name;
    uint64_t rows, bytes;
    size_t file_count; /* of a file set, else 0 */
    WrittenFile *files;
    bool is_file, is_set;
    const struct FlowSink *sink; /* or NULL */
} OutputRecord;

typedef struct JobHistory {
    Arena arena;
    double start;      /* by clock_seconds */
    bool keeps_stages; /* the owner's to set */
    int rank_count;
    size_t stage_count, output_count;
    StageRecord *stages;
    OutputRecord *outputs; /* only of a job that has committed */
} JobHistory;

/* Takes the place of a failed run of the same stage. `run` has all but the steps and the ranks. */
void history_add_stage(JobHistory *history, StageRecord run, const Stage *stage, const StageResult *result,
                       const Commit *commit);
void history_add_outputs(JobHistory *history, const Commit *commit);
