/* What the files that bind Spark SQL's queries share.
 *
 * A subquery, an aggregate, a window function or a window() may stand anywhere in an expression, but needs a
 * Rel of its own. So before a clause is bound these are lifted out of it: each adds columns to the scope's
 * Rel, and its node stands for an expression over them from then on. */
#pragma once

#include "bind/lowering.h"
#include "bind/sql_order.h"
#include "bind/sql_query.h"
#include "bind/sql_typing.h"

typedef struct LiftedNode {
    const Node *node;
    Expr *value;
    bool is_list; /* of an IN: `value` is an array of the query's rows, and is yet to be searched */
} LiftedNode;

typedef struct Lifted {
    size_t count;
    LiftedNode *nodes;
    Lookup by_node;
} Lifted;

/* A column of a SELECT. */
typedef struct OutputColumn {
    Name name;
    bool has_alias;
    const SelectItem *item;
    Node *node;
    Expr *value; /* NULL until it is needed */
} OutputColumn;

typedef enum OutputSight {
    SEES_ALIASES,   /* an item: the aliases before it, where no column has the name */
    SEES_UNGROUPED, /* HAVING: where no key has the name */
    SEES_FIRST,     /* ORDER BY: before any column */
} OutputSight;

/* The columns of a SELECT, as one of its clauses sees them. */
typedef struct Outputs {
    size_t count;
    OutputColumn *columns;
    OutputSight sight;
} Outputs;

typedef struct OuterScope {
    const Scope *scope;
    const struct OuterScope *next;
} OuterScope;

typedef struct Terms {
    size_t count;
    Expr **items;
} Terms;

/* sql_names.c */
typedef bool NodeKindTest(const Node *node);
static inline bool sql_is_name(const Node *node) { return node->kind == NODE_NAME; }
static inline bool sql_is_window(const Node *node) { return node->kind == NODE_WINDOW; }
/* Adds the outermost nodes that pass, but for those that are lifted or are within a key of the groups. */
void sql_find_nodes(Binder *binder, const Scope *scope, const Node *root, NodeKindTest *test,
                    NodeList *found);
bool sql_has_node(Binder *binder, const Scope *scope, const Node *root, NodeKindTest *test);
bool sql_is_function(const Node *node, const char *name);
void sql_lift(Binder *binder, Scope *scope, LiftedNode lifted);
/* The column, or a bare NULL if that is all it is. */
Expr *sql_column_value(Binder *binder, const Scope *scope, const ScopeColumn *column, SourcePos pos);
MUST_USE Status sql_bind_output(Binder *binder, const Scope *scope, const Outputs *outputs, size_t index,
                                Expr **out);

/* sql_columns.c. A column that is a bare NULL holds strings, but widens to any type. */
bool sql_is_untyped(const Binder *binder, const Rel *rel, size_t column);
/* What a projection holds for the value. */
Expr *sql_storable(Binder *binder, Expr *value);
/* With TYPE_NONE for such columns. */
Column *sql_typed_columns(Binder *binder, const Rel *rel);
/* Casts the items, which are the input's columns, to the types of `columns`. */
MUST_USE Status sql_convert_columns(Binder *binder, const Column *columns, const Rel *input, Items *items);
/* Makes bare NULLs of a new union's columns of TYPE_NONE. */
Rel *sql_settle_columns(Binder *binder, Rel *rel);
MUST_USE Status sql_check_comparable_columns(const Column *columns, size_t count, const char *what,
                                             SourcePos pos);

/* sql_select.c and sql_items.c */
MUST_USE Status sql_bind_select(Binder *binder, const Query *query, Rel **rel);
/* Adds a node for each column or field of `path.*`, or of `*` if there is no path. */
MUST_USE Status sql_expand_star(Binder *binder, const Scope *scope, Node *path, SourcePos pos,
                                NodeList *nodes);
/* With its stars expanded. */
MUST_USE Status sql_list_outputs(Binder *binder, const Scope *scope, const Select *select, Outputs *outputs);
/* Explodes the rows by the item that is an explode, if there is one, and puts its columns in its place. */
MUST_USE Status sql_explode_item(Binder *binder, Scope *scope, Outputs *outputs);
bool sql_is_generator(const Node *node);
MUST_USE Status sql_bind_lateral(Binder *binder, const Source *source, Scope *scope);

/* sql_clauses.c */
MUST_USE Status sql_bind_with(Binder *binder, const With *with, Rel **rel);
MUST_USE Status sql_read_table(Binder *binder, const Source *source, Rel **rel);
/* A constant whole number. */
MUST_USE Status sql_bind_integer(Binder *binder, const Node *node, const char *what, int64_t least,
                                 int64_t *number);
/* The index that a key of GROUP BY or ORDER BY gives as a position, or `count` if it is no position. */
MUST_USE Status sql_find_position(const Node *key, size_t count, const char *clause, size_t *index);
/* As bind_order_by, with positions and LIMIT. */
MUST_USE Status sql_bind_order_by(Binder *binder, const Scope *scope, const OrderBy *order, Expr **keys,
                                  Rel **rel);

/* sql_time_window.c: window(t, length). */
typedef struct TimeWindow {
    Expr *start; /* over the rows; NULL if the SELECT has no window() */
    int64_t length;
    uint32_t column; /* of the rows: the struct */
} TimeWindow;

MUST_USE Status sql_lift_time_windows(Binder *binder, Scope *scope, NodeList nodes, TimeWindow *window);
Expr *sql_time_window_from(Binder *binder, const TimeWindow *window, Expr *start);

/* sql_subqueries.c */
bool sql_is_subquery(const Node *node);
/* But for those whose value waits for a window function. */
MUST_USE Status sql_lift_subqueries(Binder *binder, Scope *scope, const Node *root);
/* Those of a join's condition. They are lifted over both sides' columns, side by side. */
MUST_USE Status sql_lift_join_subqueries(Binder *binder, Scope sides[2], const Node *root, Lifted **lifted);
/* WHERE or HAVING. */
MUST_USE Status sql_bind_filter(Binder *binder, Scope *scope, const Node *condition, const char *clause);

/* sql_joins.c. A run of inner joins waits in Scope.joins, as WHERE may have more keys for it. */
MUST_USE Status sql_bind_join(Binder *binder, const Source *source, Scope *scope);
/* Makes the joins that wait, and keeps the rows for which the terms hold. */
MUST_USE Status sql_settle_joins(Binder *binder, Scope *scope, Terms terms);

/* sql_pairing.c */
void sql_add_terms(Binder *binder, Terms *terms, Expr *condition);
Rel *sql_add_filter(Formula *f, Rel *rel, Terms terms);
/* The same over other columns: c becomes places[c]. */
Expr *sql_move_columns(Arena *arena, Expr *expr, const uint32_t *places);
/* A join of any kind. The terms read the left side's columns and then the right's, as the Rel has them, but
 * that of a semijoin has only the left's. */
Rel *sql_add_join(Formula *f, Rel *const sides[2], Terms terms, const JoinSource *how);

/* sql_aggregates.c. Several arguments become one. */
MUST_USE Status sql_bind_aggregate_argument(Binder *binder, const Scope *rows, const Node *call, Expr **out);
/* NULL if the function is computed as U-SQL's is. */
Expr *sql_lower_aggregate(Aggregator *aggregator, CallKind function, Expr *argument);
/* The columns of the FrameRange of a call that has a distance. */
MUST_USE Status sql_bind_range(Binder *binder, const Scope *rows, const Node *call,
                               Expr *columns[RANGE_COLUMNS]);
MUST_USE Status sql_bind_window(Binder *binder, const Scope *scope, const Node *call, Expr **out);
