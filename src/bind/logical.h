/* The logical plan: what a script computes, as a graph of rowsets from its inputs to its outputs.
 *
 * Columns are known by position. Only a filter and a projection hold expressions: every key and every
 * aggregate's argument is a column of the input. Group and join keys are matched bit for bit, with null equal
 * to null, so the binder gives them one type and their key form. */
#pragma once

#include "dotnet/compiler.h"
#include "expr/expr.h"
#include "formats/format.h"
#include "formats/user_object.h"
#include "partition/file_set.h"

typedef struct Column {
    const char *name;
    Type type; /* a column type */
} Column;

typedef enum RelKind {
    REL_EXTRACT,
    REL_VALUES,
    REL_REJECTS,   /* the rows that an EXTRACT leaves out; it fails if they are too many */
    REL_FILTER,    /* the input's columns */
    REL_PROJECT,   /* a column for each expression */
    REL_AGGREGATE, /* the keys, then the aggregates; with no key, exactly one row */
    REL_JOIN,      /* the left input's columns, then the right's */
    REL_UNION,     /* UNION ALL of inputs whose columns have the same TypeIds */
    REL_SORT,      /* the input's columns; the order lasts through projections to an output */
    REL_WINDOW,    /* the input's columns, then one for each function */
    REL_EXPLODE, /* the input's columns, then an item of each array: a row for each position in the arrays */
    REL_REPEAT,  /* the input's columns: each row as many times as a long column says, and none if that is
                    below 1 */
    REL_USER,    /* what a user-defined operator gives */
    REL_OUTPUT,  /* writes all of the input's columns, and has the same */
} RelKind;

enum { REJECT_FILE, REJECT_LINE, REJECT_ERROR, REJECT_TEXT, REJECT_COLUMNS };
#define NO_FAILURE_LIMIT UINT64_MAX

typedef struct ExtractRel {
    FileFormat format;
    size_t projection_count;
    const uint32_t *projection;
    Guess *guesses;            /* for each column of EXTRACT *, else NULL */
    const struct Rel *rejects; /* a later REL_REJECTS, if bad rows are written or counted */
    uint64_t max_failures;
    /* For each column: -1 if it is the row's next field, else its index in each file's `values`. */
    int32_t *path_values;
    size_t file_count;
    InputFile *files;
    const struct TableScan *table; /* NULL unless the files are those of a table */
} ExtractRel;

typedef struct ValuesRel {
    size_t rows;
    Value *cells; /* row after row */
} ValuesRel;

/* AVG is a SUM divided by a COUNT, and VAR a DEVIATION divided by one. DISTINCT aggregates are two Rels. */
typedef enum AggregateKind {
    AGGREGATE_COUNT_ROWS, /* long */
    AGGREGATE_COUNT,      /* long */
    AGGREGATE_SUM,        /* long? of any integer but ulong; double? of float or double; decimal? */
    AGGREGATE_MIN,        /* the argument's type, nullable */
    AGGREGATE_MAX,
    AGGREGATE_DEVIATION, /* double? of double: the sum of squared distances from the mean */
    AGGREGATE_ANY,       /* the argument's type, nullable */
    AGGREGATE_ARRAY, /* SQL.ARRAY, with nulls, and null for no rows. All in one Rel list rows in one order */
} AggregateKind;

typedef struct Aggregate {
    AggregateKind kind;
    uint32_t column; /* not for AGGREGATE_COUNT_ROWS */
    SourcePos pos;
    bool wraps; /* a sum of integers may overflow */
} Aggregate;

typedef struct AggregateRel {
    size_t key_count, aggregate_count;
    uint32_t *keys;
    Aggregate *aggregates;
} AggregateRel;

typedef struct JoinRel {
    bool keeps_unmatched[2]; /* of the left and of the right input */
    size_t key_count;        /* 0 pairs every row with every row */
    uint32_t *keys[2];       /* columns of the left and of the right input */
} JoinRel;

typedef struct SortKey {
    uint32_t column;
    bool descending;
    bool nulls_first;     /* else they come last, in both directions */
    bool nan_is_greatest; /* else it is the least */
} SortKey;

#define FETCH_ALL UINT64_MAX

typedef struct SortRel {
    size_t key_count; /* with none, any rows will do */
    SortKey *keys;
    uint64_t offset, fetch; /* each at most INT64_MAX, but for FETCH_ALL */
    bool is_serial;         /* all rows are to come out of one piece */
} SortRel;

/* The other window functions are expressions over these. */
typedef enum WindowKind {
    WINDOW_ROW_NUMBER, /* long, as are the next three, which need a sort key */
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_LAST_PEER,   /* the row number of the last row that ties with this one */
    WINDOW_AGGREGATE,   /* over the frame: a COUNT, SUM, MIN, MAX, DEVIATION or ARRAY */
    WINDOW_FIRST_VALUE, /* the argument at the frame's first row, nullable, and null for an empty frame */
    WINDOW_LAST_VALUE,
} WindowKind;

#define FRAME_UNBOUNDED ((int64_t)1 << 60)

enum { RANGE_KEY, RANGE_FIRST, RANGE_LAST, RANGE_COLUMNS };

/* A frame by values: each bounded side ends where the window's only sort key passes a value that the row
 * has in a column. Such a window has a PARTITION BY. */
typedef struct FrameRange {
    bool is_set;
    SortKey columns[RANGE_COLUMNS]; /* of one type, and in the window's order */
    /* In place of all that: the frame has an unbounded side, and its other side takes in the rows that tie.
     */
    bool has_peers;
} FrameRange;

typedef struct WindowFunction {
    WindowKind kind;
    Aggregate aggregate; /* of a first or last value, only the column and the place */
    int64_t first,
        last; /* the frame, in rows after this one: -FRAME_UNBOUNDED <= first <= last <= FRAME_UNBOUNDED */
    FrameRange range;
} WindowFunction;

static inline bool window_has_argument(const WindowFunction *function) {
    return function->kind > WINDOW_AGGREGATE ||
           (function->kind == WINDOW_AGGREGATE && function->aggregate.kind != AGGREGATE_COUNT_ROWS);
}

typedef struct WindowRel {
    size_t key_count, sort_key_count, function_count;
    uint32_t *keys;     /* PARTITION BY */
    SortKey *sort_keys; /* with none, every frame is the whole partition */
    WindowFunction *functions;
    /* If not 0, the functions are all row numbers, ranks or dense ranks, and rows may be left out where the
     * first of them is past this. */
    uint64_t rank_limit;
} WindowRel;

typedef struct ExplodeRel {
    size_t array_count;
    uint32_t *arrays; /* columns of SQL.ARRAYs, all as long as the first */
    bool keeps_empty; /* a null or empty array gives one row, with nulls */
} ExplodeRel;

/* How a user-defined operator takes its input. */
typedef enum UserInput {
    USER_ROWS,         /* one by one, wherever they are */
    USER_GROUPS,       /* a group at a time, in the order of the sort keys */
    USER_TWO_SIDES,    /* the same, but parted by the last column, a bool */
    USER_GROUPS_TWICE, /* the same, but both sides have all rows */
} UserInput;

typedef struct UserRel {
    UserInput input;
    size_t key_count; /* with none, all rows are one group */
    uint32_t *keys;
    size_t sort_key_count, read_count;
    SortKey *sort_keys;
    uint32_t *reads;   /* the input's other columns that it needs */
    size_t kept_count; /* and so many of the first are handed on, if they are wanted */
} UserRel;

typedef struct OutputRel {
    FileFormat format;
    ParquetColumn *parquet_columns; /* for each column */
    ResolvedPath path;
    struct OutputFileSet *file_set; /* NULL if the path has no pattern */
    const struct TableWrite *table; /* NULL unless the files are for a table */
    const struct FlowSink *sink;    /* NULL unless the rows go to a sink of a flow */
} OutputRel;

typedef struct Rel {
    RelKind kind;
    uint32_t id; /* its index in LogicalPlan.rels */
    SourcePos pos;
    size_t input_count, column_count;
    struct Rel **inputs;
    Column *columns;
    UserCode user_code; /* of a REL_USER, or of a FORMAT_USER */
    union {
        ExtractRel extract;
        ValuesRel values;
        Expr *predicate;    /* REL_FILTER: a bool */
        Expr **projections; /* REL_PROJECT */
        AggregateRel aggregate;
        JoinRel join;
        SortRel sort;
        WindowRel window;
        ExplodeRel explode;
        uint32_t repeat_column;
        UserRel user;
        OutputRel output;
    };
} Rel;

/* Whether it is run for its own sake, even if nothing takes its rows. */
static inline bool rel_is_root(const Rel *rel) {
    return rel->kind == REL_OUTPUT || rel->kind == REL_REJECTS ||
           (rel->kind == REL_EXTRACT && (rel->extract.rejects || rel->extract.format.is_flow));
}

typedef struct Warning {
    SourcePos pos;
    const char *message;
} Warning;

typedef struct LogicalPlan {
    size_t warning_count; /* set even if the script does not compile */
    Warning *warnings;
    bool has_guesses; /* the same. EXTRACT * took types from a sample, so any error may be due to that */
    bool guesses_were_wrong;  /* the same, with BindOptions.infers_exactly: a sample gives other types */
    bool drops_guessed_files; /* the rewrites have ruled out files whose values were to test those guesses */
    uint64_t surroundings; /* a hash of what the script has learnt from outside, other than its input files */
    size_t rel_count;
    Rel **rels;                 /* each comes after its inputs; one that leads to no output is ignored */
    const struct Size *sampled; /* by Rel.id: see plan/sampling.h */
    DotnetProgram dotnet;
} LogicalPlan;
