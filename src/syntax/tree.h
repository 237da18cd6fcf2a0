/* The syntax tree: a script as it is written, with no name resolved. What is marked "Spark" is only in the
 * Data Accelerator dialect. */
#pragma once

#include "syntax/catalog_tree.h"

typedef struct OrderKey {
    Node *value;
    bool descending;
    bool moves_nulls; /* Spark: ASC NULLS LAST or DESC NULLS FIRST, the opposite of the usual */
} OrderKey;

typedef struct OrderBy {
    SourcePos pos;
    size_t key_count; /* 0 if there is no such clause */
    OrderKey *keys;
    Node *offset, *fetch; /* each may be NULL. Spark: LIMIT is `fetch`, and needs no keys */
} OrderBy;

typedef enum CallKind {
    CALL_COUNT,
    CALL_SUM,
    CALL_AVG,
    CALL_MIN,
    CALL_MAX,
    CALL_VAR,
    CALL_VARP,
    CALL_STDEV,
    CALL_STDEVP,
    CALL_ANY_VALUE,
    CALL_ARRAY_AGG,
    CALL_MAP_AGG,
    CALL_AGG,
    CALL_ROW_NUMBER, /* from here on, functions that need OVER */
    CALL_RANK,
    CALL_DENSE_RANK,
    CALL_NTILE,
    CALL_CUME_DIST,
    CALL_PERCENT_RANK,
    CALL_LAG,
    CALL_LEAD,
    CALL_FIRST_VALUE,
    CALL_LAST_VALUE,
    CALL_PERCENTILE_CONT,
    CALL_PERCENTILE_DISC,
    /* Spark: two more aggregates. collect_list is CALL_ARRAY_AGG; first and last are CALL_ANY_VALUE, or with
     * OVER are CALL_FIRST_VALUE and CALL_LAST_VALUE. Only count may have several arguments. */
    CALL_COUNT_IF,
    CALL_COLLECT_SET,
} CallKind;

#define NO_BOUND INT64_MAX

/* Of an aggregate or a window function. Its node's children are the arguments, the keys of PARTITION BY, and
 * then those of ORDER BY. */
typedef struct CallClauses {
    CallKind function;
    bool distinct, has_frame;
    Name types[2]; /* in angle brackets, if any */
    size_t argument_count, key_count;
    OrderBy order;       /* of OVER, or of WITHIN GROUP */
    int64_t first, last; /* the frame, in rows after this one, from -NO_BOUND to NO_BOUND */
    bool is_range;       /* Spark: the frame is a RANGE, so 0 means the peers */
    /* Of a RANGE, the distance to each bound that is neither 0 nor unbounded: a number's literal or a
     * NODE_INTERVAL. `first` or `last` is then -1 for PRECEDING and 1 for FOLLOWING. */
    Node *distances[2];
} CallClauses;

/* VALUES, or an EXPLODE, whose one cell is the collection. */
typedef struct ValuesSource {
    NodeList cells; /* row after row */
    size_t width, rows;
    ColumnDefinition *columns; /* only those of an EXPLODE may have types */
    bool is_outer;             /* after OUTER APPLY */
} ValuesSource;

typedef enum JoinKind { JOIN_PAIRS, JOIN_SEMI, JOIN_ANTISEMI } JoinKind;

typedef struct JoinSource {
    JoinKind kind;
    struct Source *right;
    bool keeps[2];   /* each side's unmatched rows; of a semijoin, which side gives the rows */
    Node *condition; /* NULL for a cross join */
    NodeList using;  /* Spark: the NODE_NAMEs of USING. Any join may have no condition, and a comma is one */
} JoinSource;

typedef struct SelectItem {
    SourcePos pos;
    Node *value;      /* NULL for a star */
    Name name;        /* the alias, or a star's qualifier */
    Node *path;       /* Spark: what stands before `.*`, in place of a qualifier; else NULL */
    const char *text; /* Spark: the value as it is written, for a column with no other name */
    NodeList names;   /* Spark: the NODE_NAMEs of `explode(m) AS (k, v)`, in place of an alias */
} SelectItem;

/* Spark: a table by its name. */
typedef struct TableSource {
    Name name;
    SourcePos window_pos; /* 0 if it has no TIMEWINDOW */
    int64_t window_ticks;
} TableSource;

/* Spark: LATERAL VIEW. The source's alias is the view's. */
typedef struct LateralSource {
    Node *collection;
    bool is_outer, has_position; /* OUTER; posexplode */
    NodeList names;              /* NODE_NAMEs; none for the default ones */
} LateralSource;

typedef struct PivotSource {
    Node *aggregate, *column;
    size_t count;
    SelectItem *values;
} PivotSource;

typedef struct UnpivotSource {
    bool includes_nulls;
    Name value, key;
    NodeList columns;
} UnpivotSource;

typedef enum SourceKind {
    SOURCE_VARIABLE,
    SOURCE_QUERY,
    SOURCE_OBJECT,
    SOURCE_VALUES,
    SOURCE_TABLE, /* Spark, whose others are SOURCE_QUERY, SOURCE_JOIN and SOURCE_LATERAL */
    SOURCE_JOIN,  /* from here on, those that have a `left` */
    SOURCE_EXPLODE,
    SOURCE_APPLY_VALUES,
    SOURCE_APPLIER,
    SOURCE_PIVOT,
    SOURCE_UNPIVOT,
    SOURCE_LATERAL,
} SourceKind;

/* What FROM or OUTPUT reads. Chains along `left` must be walked by a loop. */
typedef struct Source {
    SourceKind kind;
    SourcePos pos;
    uint32_t height; /* levels of sources below it, within its FROM */
    uint32_t depth;  /* of the nesting around it */
    Name alias;
    struct Source *left;
    union {
        Name variable;
        Query *query;
        ObjectUse *object;
        ValuesSource values;
        struct UserOperator *applier; /* see operator_tree.h */
        JoinSource join;
        PivotSource pivot;
        UnpivotSource unpivot;
        TableSource table;
        LateralSource lateral;
    };
} Source;

typedef struct Select {
    bool distinct;
    bool has_aggregate; /* among its items; in Spark, also in its HAVING. Not those of a subquery */
    size_t item_count;
    SelectItem *items;
    Source *from;         /* Spark: may be NULL */
    Node *where, *having; /* each may be NULL */
    NodeList group_by;
} Select;

typedef struct Extract {
    size_t column_count; /* 0 for EXTRACT * */
    ColumnDefinition *columns;
    NodeList paths;
    struct UserOperator *clauses; /* only SORTED BY and REQUIRED */
    Node *extractor;
} Extract;

typedef enum SampleKind { SAMPLE_ANY, SAMPLE_UNIFORM, SAMPLE_UNIVERSE, SAMPLE_DISTINCT } SampleKind;

typedef struct Sample {
    SampleKind kind;
    SourcePos pos;
    Source *source; /* NULL after a query */
    NodeList keys;
    Node *share, *rows; /* those that the kind has */
    Name weight;
} Sample;

typedef struct SetOperator {
    const char *word;
    bool distinct, is_outer, by_name;
    bool has_star; /* in its ON */
    size_t name_count;
    Name *names;
} SetOperator;

typedef enum LinkKind { LINK_UNION, LINK_INTERSECT, LINK_EXCEPT, LINK_SAMPLE } LinkKind;

/* It works on the result of all that is before it in its chain. */
typedef struct ChainLink {
    LinkKind kind;
    SourcePos pos;
    Query *operand; /* of a set operator */
    union {
        SetOperator set;
        Sample sample;
    };
} ChainLink;

typedef struct Chain {
    Query *first;
    size_t count;
    ChainLink *links;
} Chain;

/* Spark. Each table sees those before it, and no two have one name. An ORDER BY or LIMIT is the body's. */
typedef struct With {
    size_t count;
    struct WithTable {
        Name name;
        Query *query;
    } * tables;
    Query *body;
} With;

typedef enum QueryKind {
    QUERY_SELECT,
    QUERY_EXTRACT,
    QUERY_SAMPLE,
    QUERY_CHAIN,
    QUERY_NESTED,
    QUERY_CALL,
    QUERY_OPERATOR,
    QUERY_WITH, /* Spark, whose others are QUERY_SELECT, QUERY_CHAIN and QUERY_NESTED */
} QueryKind;

struct Query {
    QueryKind kind;
    SourcePos pos;
    OrderBy order;
    union {
        Select select;
        Extract extract;
        Sample sample;
        Chain chain;
        Query *nested; /* in parentheses */
        ObjectUse *call;
        struct UserOperator *user;
        With with;
    };
};

typedef struct Declare {
    bool external, constant, exported;
    Name type;
    Node *value;
} Declare;

typedef struct Output {
    Source *source;
    Node *path, *outputter;
    Node *expiration; /* may be NULL */
    OrderBy order;
} Output;

typedef struct Branch {
    Node *condition; /* NULL for ELSE */
    Block body;
    size_t first_read, end_read; /* its part of Tree.reads */
} Branch;

typedef struct Conditional {
    size_t count;
    Branch *branches;
} Conditional;

typedef struct UsingClause {
    Name alias, target;
} UsingClause;

/* Spark: OUTPUT tables TO sinks. Both are NODE_NAMEs. */
typedef struct Delivery {
    NodeList tables, sinks;
} Delivery;

typedef enum StatementKind {
    STATEMENT_DECLARE,
    STATEMENT_SET,
    STATEMENT_ASSIGN,
    STATEMENT_OUTPUT,
    STATEMENT_IF,
    STATEMENT_RAISE_ERROR,
    STATEMENT_RAISE_WARNING,
    STATEMENT_USING,
    STATEMENT_TABLE,
    STATEMENT_INSERT,
    STATEMENT_CREATE, /* these have a `definition`; DECLARE of a script-scoped object is a CREATE */
    STATEMENT_DROP,
    STATEMENT_USE,
    STATEMENT_REFERENCE,
    STATEMENT_EXPORT_ASSEMBLY,
    STATEMENT_DEPLOY,
    STATEMENT_CALL, /* these have a `call` */
    STATEMENT_ASSIGN_RESULTS,
    STATEMENT_IMPORT,
    STATEMENT_LOST,    /* a variable in a statement that has a syntax error */
    STATEMENT_DELIVER, /* Spark, whose others are STATEMENT_ASSIGN and STATEMENT_LOST */
    STATEMENT_METRIC,  /* Spark: CreateMetric, as the `query` SELECT value FROM table */
} StatementKind;

typedef struct Statement {
    StatementKind kind;
    SourcePos pos;
    Name variable; /* the one that it declares, sets or assigns */
    union {
        Declare declare;
        Node *value; /* of SET and RAISE */
        Query *query;
        Output output;
        Delivery delivery;
        Conditional conditional;
        UsingClause using;
        TableStatement *table;
        Insert *insert;
        Definition *definition;
        CallStatement *call;
        bool was_assigned; /* STATEMENT_LOST: '=' follows the variable */
    };
} Statement;

typedef struct Tree {
    Block script;
    size_t read_count;
    const char **reads; /* the rowset variable of each source, in order */
    bool reads_job_info;
} Tree;

/* The tree lives in `arena`. If it fails, the errors are chained, and the tree has what could be read. */
MUST_USE Status parse_script(const Script *script, Arena *arena, Tree *tree);

/* The same for the Data Accelerator dialect. */
MUST_USE Status parse_flow_script(const Script *script, Arena *arena, Tree *tree);

/* Spark: the ticks in a text such as "1 hour 30 minutes". It gives 0 for any other text, and for months. */
int64_t read_length_of_time(const char *text, Arena *arena);

/* Like parse_script, for a text that is one CREATE or DECLARE of code with no ';', and stands inside `depth`
 * levels of nesting. It gives one error at most. */
MUST_USE Status parse_definition(const Script *text, uint32_t depth, Arena *arena, Tree *tree,
                                 const Definition **definition);

enum { ERROR_LIMIT = 20 };
/* Puts one error into a chain that is in the script's order and keeps only the first ERROR_LIMIT. Returns the
 * chain's length. */
size_t errors_add(Status *errors, Status failure);
