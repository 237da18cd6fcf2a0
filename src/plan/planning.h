/* What the files that plan each kind of Rel share. */
#pragma once

#include "plan/draft.h"
#include "plan/usage.h"

#define GUESSED_FIELD_BYTES 8.0
#define GUESSED_FILTER_SHARE 0.5
enum { USUAL_MOST_PARTITIONS = 256 };

typedef struct Planner {
    Drafts drafts;
    Usage *usages;                  /* by Rel.id */
    Rowset *rowsets;                /* the same */
    const DraftStep **reject_keeps; /* the same: for a REL_REJECTS, the step that keeps its rows */
} Planner;

static inline Arena *planner_arena(Planner *planner) { return &planner->drafts.arena; }

static inline Rowset *input_of(Planner *planner, const Rel *rel, size_t input) {
    return &planner->rowsets[rel->inputs[input]->id];
}

static inline Size size_of(const Rowset *rowset) {
    return rowset->tip ? rowset->tip->size : rowset->store->size;
}

static inline const Type *needed_columns(Planner *planner, const Rel *rel, size_t input) {
    return usage_of_input(planner->usages, rel, input, planner_arena(planner));
}

static inline void hold(DraftStep *step, const Type *columns, size_t count) {
    step->held_columns = columns;
    step->held_count = count;
}

/* Rows on their way to the next step. */
typedef struct Stream {
    DraftStep *step;
    Partitioning partitioning;
} Stream;

/* planner.c */
DraftStep *plan_source(Planner *planner, const Rel *rel, StepKind kind, double rows);
/* A step that leaves each row in its piece and each column in its place, and gives `growth` rows for one. */
DraftStep *plan_in_place(Planner *planner, const Rel *rel, StepKind kind, double growth);

/* plan_extract.c and plan_output.c */
void plan_extract(Planner *planner, const Rel *rel);
void plan_rejects(Planner *planner, const Rel *rel);
MUST_USE Status plan_output(Planner *planner, const Rel *rel);

/* planning.c */
/* The rows of one of the Rel's inputs. That input then has one consumer less to wait for. */
Stream take_input(Planner *planner, const Rel *rel, size_t input);
/* Has the rowset computed and stored, so that its real size is known. */
MUST_USE Status measure(Planner *planner, const Rowset *rowset);
/* The step that gives the Rel's own rows. */
DraftStep *add_last_step(Planner *planner, DraftStep *input, StepKind kind, const Rel *rel);
DraftStep *read_after(Planner *planner, const DraftStep *sink);
size_t partitions_for(const Planner *planner, double bytes);
/* The sink. With no keys there is one partition. */
DraftStep *hash_shuffle(Planner *planner, DraftStep *input, const Rel *rel, const Type *columns,
                        const uint32_t *keys, size_t key_count, size_t partition_count);
Stream read_shuffled(Planner *planner, const DraftStep *sink);

/* For each of the hashed keys, which of `keys` equals it. NULL unless they are the same keys. Fewer hashed
 * keys would keep equal rows together too, but may have so few values that they leave the work in a few
 * partitions. */
const uint32_t *partitioning_on(Planner *planner, const Partitioning *partitioning, const uint32_t *keys,
                                size_t key_count);
/* Whether rows with equal keys are together. An even partitioning may be on only some of them. */
bool keeps_groups_together(Planner *planner, const Partitioning *partitioning, const uint32_t *keys,
                           size_t key_count);
/* Gives the Rel's rows the partitioning of its input, whose `count` columns it has from `first` on. */
void keep_partitioning(Planner *planner, const Rel *rel, Partitioning partitioning, size_t first,
                       size_t count);
/* The same where each of its first `count` columns is the input's column sources[c], or NO_COLUMN. */
#define NO_COLUMN UINT32_MAX
void map_partitioning(Planner *planner, const Rel *rel, Partitioning partitioning, const uint32_t *sources,
                      size_t count);

/* plan_aggregate.c */
StageAggregate stage_aggregate(const Rel *rel, Aggregate aggregate, bool has_argument, size_t result);
void plan_aggregate(Planner *planner, const Rel *rel);

/* plan_join.c */
MUST_USE Status plan_join(Planner *planner, const Rel *rel);

/* plan_sort.c. These sort the Rel's only input. */
typedef struct Ordering {
    const SortKey *keys;
    size_t count;
} Ordering;
void set_ordering(DraftStep *step, Ordering ordering, const Type *columns, size_t column_count);
/* Whether one rank can sort every rank's first `count` rows. */
bool is_top(const Planner *planner, uint64_t count);
DraftStep *add_top(Planner *planner, DraftStep *input, const Rel *rel, Ordering ordering, uint64_t count);
/* These two give the sink. Each range is to see `reach` rows from both ends of every other, which limits
 * their number. */
DraftStep *gather_top(Planner *planner, const Rel *rel, DraftStep *top);
MUST_USE Status range_shuffle(Planner *planner, const Rel *rel, Ordering ordering, uint64_t reach,
                              DraftStep **sink);
bool sort_runs_stages(const Planner *planner, const Rel *rel);
MUST_USE Status plan_sort(Planner *planner, const Rel *rel);

/* plan_user.c */
void plan_user(Planner *planner, const Rel *rel);

/* plan_window.c */
MUST_USE Status plan_window(Planner *planner, const Rel *rel);
