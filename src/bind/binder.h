/* What the parts of the binder share.
 *
 * Statements are bound in order. A query becomes Rels, and a Scope says what the names in its expressions
 * mean. Every scalar variable is computed where it is declared, and is a constant from there on. */
#pragma once

#include "base/lookup.h"
#include "bind/bind.h"
#include "bind/expressions.h"
#include "column/calendar.h"
#include "syntax/tree.h"

typedef struct Variable {
    Name name;   /* where it was last given a value */
    Rel *rowset; /* NULL for a scalar */
    bool is_read;
    bool has_failed; /* its definition has an error, and find_variable passes it over */
    Type type;
    Value value;
    const struct Function *function; /* of a Func variable, in place of a value */
    /* Its value as C#, if it is no constant of a column type. With `needs_dotnet`, it has no other form. */
    const struct CSharpCode *csharp;
    bool needs_dotnet;
    const struct Code *code;       /* of a script-scoped object, in place of a value */
    struct Variable *first_result; /* of @b in `(@a, @b) = f()`: @a, which counts as read if either is */
    bool is_exported;
} Variable;

typedef struct Binder {
    bool is_sql; /* the script is in the Data Accelerator dialect: see sql_query.h */
    Arena *arena;
    Typing typing;
    const BindOptions *options;
    LogicalPlan *plan;
    void *variable_tree, *output_tree; /* for tsearch: Variables by name, and REL_OUTPUTs by path */
    size_t variable_count;
    Variable **variables; /* in the script's order, with those that were assigned again */
    size_t node_budget;   /* how many more nodes of expressions may be bound */
    bool empty_string_is_null;
    struct CSharpState *csharp; /* USINGs and the like; NULL at first */
    Script *script;
    struct Catalog *catalog;
    struct Context *context;            /* whose variables and USINGs those above are */
    struct Deployment *deployment;      /* the job's assemblies and resources */
    size_t inlined_count, inlined_size; /* uses of code, and their bytes */
    DotnetCompiler *dotnet;             /* NULL until C# needs it */
    bool wants_diagnostics;
    struct FlowState *flow;                  /* the dialect's tables and sinks */
    const struct CommonTable *common_tables; /* those of the WITH clauses around, innermost first */
    const struct OuterScope *outer_scopes;   /* those of the queries around a subquery */
    Expr *untyped_null;                      /* what a projection holds for a column that is a bare NULL */
} Binder;

typedef struct ScopeColumn {
    const char *qualifier; /* an alias, a rowset variable, or "" */
    Column column;
    uint32_t index; /* in the scope's Rel, which may have other columns too */
    bool is_hidden; /* by USING: only its qualifier finds it */
} ScopeColumn;

typedef struct Grouping Grouping;
typedef struct Windows Windows;

#define UNNAMED "(computed)"
/* Of different windows, or DISTINCT arguments, in one SELECT: each widens the rows that the next one takes.
 */
enum { PASS_LIMIT = 1000 };

/* Named expressions: the result of a SELECT. */
typedef struct Items {
    size_t count;
    Column *columns;
    Expr **values;
    Lookup by_name, by_value; /* each catches up with the items when it is needed */
} Items;

/* A zeroed Scope has no columns, and serves where a constant is needed. */
typedef struct Scope {
    Rel *rel;
    const char *description; /* for messages: "@log" */
    size_t count;
    ScopeColumn *columns;
    Lookup by_name;
    size_t qualifier_count;
    const char **qualifiers;
    Grouping *grouping;          /* if set, expressions read the groups' keys and aggregates, not the rows */
    const Items *results;        /* in the ORDER BY of a SELECT: names that hide the columns */
    const Select *select;        /* the SELECT that this is the input of, for messages */
    Windows *windows;            /* if set, window functions may stand here */
    const struct Locals *locals; /* the parameters and variables of the lambdas around, which hide all else */
    /* The rest is for Spark SQL: see sql_lowering.h. */
    bool is_sql;
    struct InnerJoins *joins;
    struct Lifted *lifted;
    struct Outputs *outputs;
} Scope;

static inline uint64_t binder_today(const Binder *binder) {
    return binder->options->now - binder->options->now % TICKS_PER_DAY;
}

static inline Value text_value(const Binder *binder, const char *text) {
    return (Value){.str = str_keep(str_view(text, strlen(text)), binder->arena)};
}

/* variables.c */
Variable *find_variable(const Binder *binder, const char *name);
Variable *find_variable_in(void *tree, const char *name);
/* For tdestroy. */
void leave_to_arena(void *item);
/* Frees their tree; the list stays. */
void forget_variables(Binder *binder);
MUST_USE Status check_undeclared(const Binder *binder, Name name);
MUST_USE Status read_rowset(Binder *binder, Name name, Rel **rel);
/* Counts a part of Tree.reads as read, though it was not bound. */
void excuse_reads(Binder *binder, size_t first, size_t end);
/* For a variable whose definition failed, the error has the kind ERROR_CANCELLED, and is not reported. */
MUST_USE Status unknown_variable(const Binder *binder, Name name);
/* It takes the place of any other of its name. */
MUST_USE Status add_variable(Binder *binder, Variable variable);
MUST_USE Status assign_rowset(Binder *binder, Name name, Rel *rowset);
MUST_USE Status bind_declare(Binder *binder, const Statement *statement);
MUST_USE Status bind_setting(Binder *binder, const Statement *statement);
/* Notes that the statement, with any inside it, defined nothing. */
MUST_USE Status fail_variables(Binder *binder, const Statement *statement);
/* Gives a chain of at most `limit` errors. */
MUST_USE Status check_dead_code(const Binder *binder, size_t limit);

/* params.c */
MUST_USE Status check_params(const Binder *binder, const Block *script);
/* The last value that is given for the variable, or NULL. */
const char *find_param(const Binder *binder, const char *name);
MUST_USE Status apply_param(Binder *binder, const Declare *declare, const char *text, Variable *variable);

/* surroundings.c. A property is URI, LENGTH, CREATED or MODIFIED. */
Type file_property_type(const char *property);
Value file_property(Binder *binder, const char *property, const InputFile *file);
MUST_USE Status bind_file_property(Binder *binder, const Node *call, Expr **out);
MUST_USE Status declare_job_info(Binder *binder, const Script *script);

/* scope.c */
Scope scope_of(Binder *binder, Rel *rel, const char *qualifier);
/* Only the last `count` columns of the Rel. */
Scope scope_of_last(Binder *binder, Rel *rel, size_t count, const char *qualifier);
/* The left scope's columns and then the right's, with the indexes that they have, and no Rel. */
MUST_USE Status scope_merge(Binder *binder, SourcePos pos, const Scope *left, const Scope *right,
                            Scope *both);
/* Adds the scope's columns to the results, but for those that are marked in `is_used`, if it is given. */
MUST_USE Status add_other_columns(Binder *binder, const Scope *scope, const bool *is_used, SourcePos pos,
                                  Items *results);
/* Makes a scope's columns findable by name. */
void scope_index_names(Binder *binder, Scope *scope);
bool scope_names_match(const Scope *scope, const char *a, const char *b);
/* A NODE_NAME that stands for this column, whatever others have its name. */
Node *scope_pin_column(Binder *binder, const Scope *scope, size_t column, SourcePos pos);
bool scope_has_qualifier(const Scope *scope, const char *qualifier);
/* The column that a node names, as `column` or `qualifier.column`; NULL if it is any other expression. */
MUST_USE Status scope_find(const Scope *scope, const Node *node, const ScopeColumn **found);
/* The result of the SELECT that a node names, or NULL. */
const Expr *scope_find_result(const Scope *scope, const Node *node);
/* Whether a column, a result or a qualifier has this name. */
bool scope_knows(const Scope *scope, const Node *name);
/* `qualifier` may be NULL. */
MUST_USE Status unknown_column(const Scope *scope, const char *qualifier, Name name);
/* The column, or its group's key if the scope is grouped. */
MUST_USE Status bind_column(Binder *binder, const Scope *scope, const ScopeColumn *column, SourcePos pos,
                            Expr **out);

/* rels.c: each of these adds to the plan. */
Rel *add_rel(Binder *binder, RelKind kind, SourcePos pos, Rel **inputs, size_t input_count);
/* With the input's columns. */
Rel *add_rel_over(Binder *binder, RelKind kind, SourcePos pos, Rel *input);
/* The input itself, if the items are just its columns. */
Rel *add_projection(Binder *binder, SourcePos pos, Rel *input, const Items *items);
Rel *add_filter(Binder *binder, Rel *input, Expr *predicate);
Rel *add_join(Binder *binder, SourcePos pos, Rel *left, Rel *right, JoinRel join);
/* Gives a new Rel `count` more columns, and returns them to be filled in. */
Column *widen_rel(Binder *binder, Rel *rel, size_t count);
/* Computes the values that are not columns of `*rel` yet, and returns the column of each. */
uint32_t *place_operands(Binder *binder, SourcePos pos, Rel **rel, const Items *operands);
/* Fails if the name is taken. */
MUST_USE Status add_result(Binder *binder, Items *results, Name name, Expr *value);
void items_add(Binder *binder, Items *items, const char *name, Expr *value);
/* The index of the item with this value, or the count of items. */
size_t items_find(Binder *binder, Items *items, const Expr *value);
/* The first `count` columns of a Rel, as they are. */
Items items_of(Binder *binder, const Rel *rel, size_t count);
/* The index of a column that holds the value. If there is none, it is added with no name. */
uint32_t items_hold(Binder *binder, Items *items, Expr *value);
/* The index of the column, or `count`. `by_name` starts zeroed, and is kept from call to call. */
size_t find_name(Binder *binder, Lookup *by_name, const Column *columns, size_t count, const char *name);
/* Ends the failure's message with the column whose name is nearest, if one is near. */
MUST_USE Status suggest_column(const Column *columns, size_t count, const char *name, Status failure);
/* Fails if the last of the columns has the name of an earlier one. */
MUST_USE Status check_new_column(Binder *binder, Lookup *by_name, const Column *columns, size_t count,
                                 SourcePos pos);

/* grouping.c. Expressions that are bound in a grouped scope read the Rel that grouping_finish gives. */
MUST_USE Status grouping_start(Binder *binder, const Scope *rows, NodeList keys, Grouping **grouping);
/* Groups by another value in place of any key that is this column. The Rel then has that value. */
void grouping_replace_key(Grouping *grouping, uint32_t column, Expr *value);
/* Gives NULL unless the node is written as one of the keys is. */
MUST_USE Status grouping_match(Binder *binder, Grouping *grouping, const Node *node, Expr **out);
MUST_USE Status grouping_column(Binder *binder, Grouping *grouping, const ScopeColumn *column, SourcePos pos,
                                Expr **out);
MUST_USE Status grouping_aggregate(Binder *binder, Grouping *grouping, const Node *call, Expr **out);
Rel *grouping_finish(Binder *binder, Grouping *grouping, SourcePos pos);

/* windows.c. Expressions that are bound with them read the Rel that windows_finish gives. */
Windows *windows_start(Binder *binder, const Scope *rows);
Rel *windows_finish(Binder *binder, const Windows *windows, SourcePos pos);

/* window_functions.c. For NODE_WINDOW; it fails unless the scope has `windows`. */
MUST_USE Status bind_window(Binder *binder, const Scope *scope, const Node *call, Expr **out);

/* queries.c */
MUST_USE Status bind_query(Binder *binder, const Query *query, Rel **rel);
/* Holds what the key is sorted by among the operands. */
SortKey hold_sort_key(Binder *binder, Items *operands, Expr *key, const OrderKey *direction);
/* In these four, `what` names the clause or the argument in an error. */
MUST_USE Status check_comparable(const Expr *value, const char *what);
MUST_USE Status bind_key(Binder *binder, const Scope *scope, const Node *node, const char *what, Expr **out);
MUST_USE Status bind_count(Binder *binder, const Node *node, const char *what, int least, uint64_t *count);
MUST_USE Status bind_share(Binder *binder, const Node *node, const char *what, double *share);
/* Sorts the scope's Rel, if there is such a clause. `keys` has those that are bound already, or is NULL. */
MUST_USE Status bind_order_by(Binder *binder, const Scope *scope, const OrderBy *order, Expr **keys,
                              Rel **rel);

/* select.c, chains.c and sample.c */
MUST_USE Status bind_select(Binder *binder, const Query *query, Rel **rel);
MUST_USE Status bind_query_chain(Binder *binder, const Query *query, Rel **rel);
MUST_USE Status bind_sample(Binder *binder, const Scope *scope, const Sample *sample, Rel **rel);

/* sources.c */
MUST_USE Status bind_source(Binder *binder, const Source *source, Scope *scope);
/* Row after row, each with the type of its column. */
MUST_USE Status bind_cells(Binder *binder, const Scope *scope, const ValuesSource *values, Expr ***cells);

/* joins.c and apply.c. The scope is that of the source's left side, and becomes that of the whole. */
MUST_USE Status bind_join(Binder *binder, const Source *source, Scope *scope);
MUST_USE Status bind_apply(Binder *binder, const Source *source, Scope *scope);
/* The items are its last columns. */
Rel *add_explode(Binder *binder, SourcePos pos, Rel *input, Expr **arrays, size_t count, bool keeps_empty);

/* pivot.c */
MUST_USE Status bind_pivot(Binder *binder, const Source *source, const Scope *rows, Rel **rel);
MUST_USE Status bind_unpivot(Binder *binder, const Source *source, const Scope *rows, Rel **rel);

typedef enum Direction { FOR_EXTRACTOR = 1, FOR_OUTPUTTER = 2 } Direction;

/* extract.c */
MUST_USE Status bind_extract(Binder *binder, const Query *query, Rel **rel);
MUST_USE Status bind_column_type(Binder *binder, Name written, Type *type);
MUST_USE Status bind_path(Binder *binder, const Node *node, const char **path);

/* extract_star.c. The Rel has its files, and the columns of their paths. */
MUST_USE Status infer_columns(Binder *binder, Rel *rel, TypeId default_type);

/* output.c */
MUST_USE Status bind_output(Binder *binder, SourcePos pos, const Output *output);
/* An output to one file, with no arguments for single columns. `pos` is that of the path. */
MUST_USE Status add_file_output(Binder *binder, SourcePos pos, Rel *rows, const char *path,
                                const FileFormat *format);
