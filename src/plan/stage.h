/* A stage: the steps that every rank runs between one exchange of rows and the next.
 *
 * Its steps form a graph from sources (which read files or stores) to sinks (which write them), each listed
 * after all that feed it. Its work comes in pieces: an extent of a file, or a partition of a store. Each
 * piece has one owner, and each rank takes its pieces in order.
 *
 * A stage is one run of bytes that starts with a Stage. */
#pragma once

#include "bind/logical.h"
#include "plan/extract_step.h"
#include "plan/output_step.h"

typedef enum StepKind {
    STEP_EXTRACT, /* sources */
    STEP_VALUES,
    STEP_READ,
    STEP_FILTER, /* steps that pass rows on */
    STEP_PROJECT,
    STEP_UNION,
    STEP_REJECTS,           /* numbers the lines of bad rows, and fails if they are too many */
    STEP_PARTIAL_AGGREGATE, /* gives the keys, then the states of the aggregates */
    STEP_FINAL_AGGREGATE,
    STEP_WHOLE_AGGREGATE, /* of rows that are already partitioned on the keys */
    STEP_EXPLODE,
    STEP_USER,
    STEP_WINDOW,
    STEP_WINDOW_SUMMARY,
    STEP_JOIN,
    STEP_SIEVE,  /* drops most rows whose keys its store lacks. It has a join's `build_keys` */
    STEP_TOP,    /* this rank's first rows by the sort keys, of each group if it has keys, in no order */
    STEP_SAMPLE, /* about one row in `stride` */
    STEP_SORT,
    STEP_KEEP, /* sinks. This one stores rows where they are: a partition for each piece */
    STEP_HASH_SHUFFLE,
    STEP_RANGE_SHUFFLE,
    STEP_BROADCAST, /* one partition, which every rank has */
    STEP_OUTPUT,
    STEP_KIND_COUNT
} StepKind;

static inline bool step_is_source(StepKind kind) { return kind <= STEP_READ; }
static inline bool step_fills_store(StepKind kind) { return kind >= STEP_KEEP && kind <= STEP_BROADCAST; }

/* Shuffles may use a sixteenth of the budget to collect rows, which is to give each partition this much. */
enum { SHUFFLE_PART_OF_BUDGET = 16 };
#define FAIR_BLOCK_BYTES (4 * KIB)

/* The partitions of a shuffle go to the ranks in turn. */
static inline int partition_owner(size_t partition, int rank_count) { return (int)(partition % rank_count); }

typedef struct StageAggregate {
    Aggregate function; /* its column is one of the partial step's input */
    TypeId argument_type;
    uint32_t result; /* its column in the final step's output */
} StageAggregate;

/* The input is the probe side. The build side is the step's store. */
typedef struct JoinStep {
    Span build_keys; /* uint32_t */
    uint32_t source; /* if partitioned: the step whose pieces are the probe side's partitions */
    bool builds_left;
    bool partitioned; /* each piece has its own partition of the build side; else that was broadcast */
    bool keeps_unmatched_probe, keeps_unmatched_build;
} JoinStep;

enum { SIEVE_BYTES_PER_KEY = 2 };

/* How the two shuffles of a join share out keys that have many rows. One side spreads such a key's rows over
 * `width` partitions, from the key's own on, and the other side copies its rows of that key to all of those.
 * Only the original of a copied row can count as unmatched.
 *
 * A shuffle finds heavy keys as it goes, and notes their hashes. A join has its build side's lists.
 */
typedef struct SkewStep {
    uint32_t width;
    bool spreads_any; /* else only those in `spread`; and never those in `copied` */
    uint64_t guessed_rows;
    Span spread, copied; /* uint64_t: hashes of keys, in order */
} SkewStep;

typedef struct StageFunction {
    WindowKind kind;
    StageAggregate aggregate; /* its `result` is set for every kind */
    int64_t first, last;
    FrameRange range;
} StageFunction;

/* A window with no keys can have a store: the summaries of all ranges. */
typedef struct WindowStep {
    Span functions; /* StageFunction */
    uint64_t reach; /* how many rows of a range's two ends the frames of other ranges can tell apart */
} WindowStep;

typedef struct Step {
    StepKind kind;
    SourcePos pos;
    Span columns;   /* Type: what it passes on or writes, with TYPE_NONE where no later step reads one */
    Span consumers; /* uint32_t: steps */

    uint32_t store;           /* the one that it reads, fills or builds from, or 0 */
    uint32_t partition_count; /* of a store that it fills */
    bool consumes;            /* no one needs the store that it reads again */
    Span held_columns; /* Type: a join's build side; an aggregate's keys and states; the input of a step that
                          sorts */
    Span keys;         /* uint32_t: columns of its input */
    Span sort_keys;    /* SortKey */
    Span aggregates;   /* StageAggregate; in a hash shuffle, those whose states it carries */
    bool splits_ties;  /* a range shuffle that may spread equal keys over neighbouring ranges */
    bool carries_states; /* a hash shuffle of partial aggregates, which the receiver may merge */
    SkewStep skew;
    Span expressions; /* Span: a packed expression, or an empty span, for each column; a filter's one */
    Span user_code;   /* bytes: see formats/user_object.h */
    union {
        ExtractStep extract;
        RejectsStep rejects;
        Span blocks; /* STEP_VALUES: bytes */
        JoinStep join;
        struct {
            uint64_t first, end; /* STEP_TOP, STEP_SORT: the rows to keep, by their place among all */
            WindowKind counting; /* STEP_TOP: how places are counted where rows tie */
        } kept;
        uint64_t stride;       /* STEP_SAMPLE */
        uint32_t sample_store; /* STEP_RANGE_SHUFFLE, if it has several partitions */
        WindowStep window;
        struct {
            uint32_t array_count; /* the keys are arrays; or if there are none, the one key is a count */
            bool keeps_empty;
        } explode;
        struct {
            UserInput input;
            uint32_t source; /* with no keys: the step whose one piece is the group */
        } user;
        OutputStep output;
    };
} Step;

typedef struct Piece {
    uint32_t source; /* a step */
    uint32_t owner;
    bool is_spread; /* see DealtExtent */
    uint32_t feeder;
    union {
        Extent extent;
        struct {
            uint32_t partition;
            uint64_t first_row; /* rows in the partitions before it */
        };
    };
} Piece;

typedef struct Stage {
    uint64_t size;   /* bytes in all: a multiple of 16 */
    uint32_t number; /* from 1; a stage that is run again keeps it */
    Span steps, pieces;
    Span shapes;       /* bytes, for shapes_load */
    Span spent_stores; /* uint32_t: no stage after this one needs them */
} Stage;

static inline const Step *stage_step(const Stage *stage, size_t index) {
    return &STAGE_ITEMS(stage, Step, stage->steps)[index];
}

static inline const Type *step_columns(const Stage *stage, const Step *step) {
    return STAGE_ITEMS(stage, Type, step->columns);
}

int compare_hashes(const void *a, const void *b);
bool hashes_contain(const Stage *stage, Span hashes, uint64_t hash);

/* Of `column_count` columns, the types of those that are sort keys, and TYPE_NONE for the others. */
Type *sort_key_columns(const SortKey *keys, size_t key_count, const Type *columns, size_t column_count,
                       Arena *arena);

/* The state of an aggregate is a few ordinary columns. Returns how many. */
enum { MOST_STATE_COLUMNS = 5 };
size_t aggregate_state_types(AggregateKind kind, TypeId argument, Type types[MOST_STATE_COLUMNS]);

static inline bool window_has_frame(WindowKind kind) { return kind >= WINDOW_AGGREGATE; }
static inline bool window_sees_ties(const StageFunction *function) {
    return window_has_frame(function->kind) ? function->range.has_peers : function->kind != WINDOW_ROW_NUMBER;
}
/* The columns that stand for some rows of a function's frames: its state, or a value. A rank has none. */
size_t window_element_types(const StageFunction *function, Type types[MOST_STATE_COLUMNS]);

/* The columns of a summary: the range and the element's number in it, how many distinct sort keys the range
 * has (in its first element), and then each function's element. */
enum { SUMMARY_PLACE, SUMMARY_DISTINCT_KEYS, SUMMARY_ELEMENTS };
Type *window_summary_types(const StageFunction *functions, size_t count, Arena *arena, size_t *column_count);

/* What a stage measures is an array of counts, summed over the ranks. For each step that fills a store, in
 * order, it has the store's bytes and then the rows of each partition. This is where a step's counts start.
 */
size_t stage_counts_offset(const Stage *stage, size_t step);

const char *step_kind_name(StepKind kind);
