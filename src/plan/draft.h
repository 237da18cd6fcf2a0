/* Stages that are still being planned. Steps are added to a draft for as long as no one needs its result, so
 * all the consumers of a rowset that are known by then share one pass over it. For the others it is stored.
 */
#pragma once

#include "plan/planner.h"
#include "plan/sampling.h"

typedef struct Draft Draft;
typedef struct DraftStep DraftStep;

/* Hashes of keys, in order: see SkewStep. */
typedef struct HeavyKeys {
    uint64_t *hashes;
    size_t count;
} HeavyKeys;

typedef struct PlannedStore {
    uint32_t id;
    Draft *filler; /* NULL once it has run */
    size_t users;  /* steps and rowsets that will yet read it */
    Size size;
    size_t partition_count;
    uint32_t *owners; /* of each partition; NULL for those of a shuffle */
    uint64_t *partition_rows;
    HeavyKeys heavy;              /* those that the shuffle which filled it came upon */
    const uint64_t *lines_before; /* of rejected rows: see RejectsStep */
    bool skips_empty;             /* nothing counts on a piece for each partition */
} PlannedStore;

/* Says that each piece is one partition of a hash shuffle, so that rows with equal keys are already together.
 */
typedef struct Partitioning {
    size_t key_count; /* 0 if nothing is known */
    size_t partition_count;
    const uint32_t *key_of_column; /* for each column, 1 + which of the hashed keys it equals, or 0 */
    const DraftStep *source;       /* the step that reads those pieces */
    bool is_even;                  /* the rows are known to be spread well over the ranks */
} Partitioning;

/* Where the rows of a Rel can be had: at the end of a draft's step, or else from a store. */
typedef struct Rowset {
    size_t waiting; /* consumers that are not planned yet */
    const Type *columns;
    size_t column_count;
    DraftStep *tip;
    PlannedStore *store;
    Partitioning partitioning;
    double unfiltered_rows; /* that it would have if no filter dropped any; 0 if that is not known */
} Rowset;

struct DraftStep {
    Step step;      /* all but its spans, which are made from what follows */
    const Rel *rel; /* what it is a part of */
    const Type *columns;
    size_t column_count;
    const uint32_t *keys;
    size_t key_count;
    const uint32_t *build_keys; /* of a join */
    HeavyKeys spread, copied;
    const Type *held_columns; /* see Step */
    size_t held_count;
    const SortKey *sort_keys;
    size_t sort_key_count;
    const StageAggregate *aggregates;
    const StageFunction *functions;
    size_t aggregate_count, function_count;
    const DraftStep *source;  /* of a join's probe partitions; or the step that kept the rejected rows */
    const DraftStep *rejects; /* of an extract: the step that keeps its bad rows */
    Survey *survey;           /* of an extract that surveys */
    PlannedStore *filled, *read, *sample;
    Size size; /* of what it passes on */

    Draft *draft;
    uint32_t index; /* in its draft */
    uint32_t depth; /* steps on the longest way to it */
    Rowset *rowset; /* if it is the tip of one */
    DraftStep **consumers;
    size_t consumer_count;
};

struct Draft {
    DraftStep **steps;
    size_t step_count, source_count, sink_count;
    double broadcast_bytes; /* of the join tables that it holds all at once */
    bool cuts_exactly;      /* its files, since a guess was wrong */
    bool has_run;           /* or has been merged into another */
};

typedef struct Drafts {
    Arena arena;
    PlanOptions options;
    Dispatcher *dispatcher;
    Draft **all; /* oldest first */
    size_t count;
    uint32_t store_count, stages_run;
} Drafts;

/* A new step after `input`, or at the head of a new draft if that is NULL. It starts with its input's size.
 */
DraftStep *draft_step(Drafts *drafts, DraftStep *input, StepKind kind, const Rel *rel, const Type *columns,
                      size_t column_count);
/* A sink that fills a new store. The store has one user to begin with: the caller. */
DraftStep *draft_sink(Drafts *drafts, DraftStep *input, StepKind kind, const Rel *rel, const Type *columns,
                      size_t partition_count);
/* The head of a new draft, which takes over one use of the store. */
DraftStep *draft_read(Drafts *drafts, PlannedStore *store, const Rel *rel, const Type *columns,
                      size_t column_count);
/* The same for a use that no one has counted on. */
DraftStep *draft_read_too(Drafts *drafts, PlannedStore *store, const Rel *rel, const Type *columns,
                          size_t column_count);
/* A step that all the inputs feed. Their drafts become one, so none may be waiting for another draft. */
DraftStep *draft_union(Drafts *drafts, DraftStep **inputs, size_t count, const Rel *rel, const Type *columns);

/* Runs the drafts that fill the stores which this one reads, and mends its guesses by their real sizes. */
MUST_USE Status draft_run_inputs(Drafts *drafts, Draft *draft);
/* Runs those, and then the draft, unless it is NULL or has run. */
MUST_USE Status draft_run(Drafts *drafts, Draft *draft);

/* layout.c: lays a draft out as a Stage, in `out`. */
MUST_USE Status draft_to_stage(Drafts *drafts, const Draft *draft, Buffer *out);

/* pieces.c. `stage` has all that the steps point to. */
typedef struct PieceList {
    Piece *pieces;
    size_t count;
} PieceList;
MUST_USE Status find_pieces(const Draft *draft, const PlanOptions *options, const void *stage,
                            const Step *steps, Arena *arena, PieceList *list);

/* plan_extract.c */
/* About how many its files would have as plain text. */
uint64_t extract_bytes(const Rel *rel);
MUST_USE Status lay_out_extract(const DraftStep *draft, Arena *arena, Buffer *out, ExtractStep *step);
RejectsStep lay_out_rejects(const DraftStep *draft, Buffer *out);
void extract_take_notes(Drafts *drafts, const DraftStep *draft, const Stage *stage, NoteList notes);

/* plan_output.c */
OutputStep lay_out_output(Drafts *drafts, const DraftStep *draft, Buffer *out);
/* How many bytes of input a piece should have to make a good part of the file, or 0 for any. */
uint64_t output_piece_size(const DraftStep *draft);
bool output_may_rerun(const DraftStep *draft);
/* Takes the step's notes, after a run that ended well or with ERROR_RERUN. */
bool output_needs_rerun(DraftStep *draft, NoteList notes);
