/* The logical plan: what a script computes, as a graph of rowsets from its inputs to its outputs.
 *
 * Columns are known by position. Only a filter and a projection hold expressions: every key and every
 * aggregate's argument is a column of the input. Group and join keys are matched bit for bit, with null equal
 * to null, so the binder gives them one type and their key form. */
#pragma once

#include "expr/expr.h"
#include "formats/text_options.h"
#include "partition/file_set.h"

typedef struct Column {
    const char *name;
    Type type; /* a column type */
} Column;

typedef enum RelKind {
    REL_EXTRACT,
    REL_VALUES,
    REL_FILTER,    /* the input's columns */
    REL_PROJECT,   /* a column for each expression */
    REL_AGGREGATE, /* the keys, then the aggregates; with no key, exactly one row */
    REL_JOIN,      /* the left input's columns, then the right's */
    REL_UNION,     /* UNION ALL of inputs whose columns have the same TypeIds */
    REL_SORT,      /* the input's columns; the order lasts through projections to an output */
    REL_OUTPUT,    /* writes all of the input's columns, and has the same */
} RelKind;

typedef struct ExtractRel {
    TextOptions options;
    /* For each column: -1 if it is the row's next field, else its index in each file's `values`. */
    int32_t *path_values;
    size_t file_count;
    InputFile *files;
} ExtractRel;

typedef struct ValuesRel {
    size_t rows;
    Value *cells; /* row after row */
} ValuesRel;

/* AVG is a SUM divided by a COUNT. */
typedef enum AggregateKind {
    AGGREGATE_COUNT_ROWS, /* long */
    AGGREGATE_COUNT,      /* long */
    AGGREGATE_SUM,        /* long? of any integer but ulong; double? of float or double */
    AGGREGATE_MIN,        /* the argument's type, nullable */
    AGGREGATE_MAX,
} AggregateKind;

typedef struct Aggregate {
    AggregateKind kind;
    uint32_t column; /* not for AGGREGATE_COUNT_ROWS */
    SourcePos pos;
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
} SortKey;

#define FETCH_ALL UINT64_MAX

typedef struct SortRel {
    size_t key_count; /* at least 1 */
    SortKey *keys;
    uint64_t offset, fetch; /* each at most INT64_MAX, but for FETCH_ALL */
} SortRel;

typedef struct OutputRel {
    TextOptions options;
    ResolvedPath path;
} OutputRel;

typedef struct Rel {
    RelKind kind;
    uint32_t id; /* its index in LogicalPlan.rels */
    SourcePos pos;
    size_t input_count, column_count;
    struct Rel **inputs;
    Column *columns;
    union {
        ExtractRel extract;
        ValuesRel values;
        Expr *predicate;    /* REL_FILTER: a bool */
        Expr **projections; /* REL_PROJECT */
        AggregateRel aggregate;
        JoinRel join;
        SortRel sort;
        OutputRel output;
    };
} Rel;

typedef struct LogicalPlan {
    size_t rel_count;
    Rel **rels; /* each comes after its inputs; one that leads to no output is ignored */
} LogicalPlan;
