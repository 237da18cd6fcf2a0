/* The means by which the query language is put in terms of the few kinds of Rels. */
#pragma once

#include "bind/binder.h"

/* formula.c: expressions that the binder writes itself. After a failure these only give back an operand, so
 * calls can nest, and `status` is looked at once at the end. */
typedef struct Formula {
    Binder *binder;
    SourcePos pos;
    Status status;
} Formula;

Expr *formula_column(Formula *f, const Rel *rel, size_t column);
/* The same column, with another view of whether it can be null. */
Expr *formula_retype(Formula *f, const Expr *column, Type type);
Expr *formula_bool(Formula *f, bool value);
Expr *formula_long(Formula *f, int64_t value);
Expr *formula_double(Formula *f, double value);
Expr *formula_null(Formula *f, Type type);
Expr *formula_binary(Formula *f, Expr *left, BinaryOp op, Expr *right);
Expr *formula_is_null(Formula *f, Expr *value);
Expr *formula_is_not_null(Formula *f, Expr *value);
Expr *formula_cast(Formula *f, Expr *value, Type type);
Expr *formula_nullable(Formula *f, Expr *value);
/* A cast to double, or to double? if the value can be null. */
Expr *formula_as_double(Formula *f, Expr *value);
Expr *formula_choose(Formula *f, Expr *condition, Expr *chosen, Expr *otherwise);
/* The value where the condition holds, and null elsewhere. */
Expr *formula_when(Formula *f, Expr *condition, Expr *value);

/* groups.c. The value in the form that equal keys share bit for bit, or `value` itself if it has it. */
Expr *key_form_of(Binder *binder, Expr *value);
/* Whether that form can be shown in place of the value. */
bool key_form_is_shown(Binder *binder, Expr *value);

/* One REL_AGGREGATE, gathered before its input exists. It starts zeroed, and takes its keys first.
 * Both kinds of column are given back as expressions over the Rel. */
typedef struct Groups {
    Items operands; /* what `rel` counts its input's columns in, until add_groups */
    AggregateRel rel;
    Lookup by_operand; /* of its aggregates */
    size_t column_count;
    Column *columns;
} Groups;

/* `key` is in its key form. */
Expr *groups_key(Binder *binder, Groups *groups, Expr *key);
/* An equal aggregate is shared. Here and in aggregate_type, `argument` is NULL for AGGREGATE_COUNT_ROWS. */
Expr *groups_aggregate(Binder *binder, Groups *groups, AggregateKind kind, Expr *argument, SourcePos pos);
Rel *add_groups(Binder *binder, SourcePos pos, Rel *input, Groups *groups);
Type aggregate_type(AggregateKind kind, const Expr *argument);
/* `what` names the operator, for the error about a column that cannot be compared. */
MUST_USE Status check_comparable_columns(const Column *columns, size_t count, const char *what,
                                         SourcePos pos);
/* The input's columns are all comparable. */
Rel *add_distinct(Binder *binder, SourcePos pos, Rel *input);

/* aggregates.c: the language's aggregates as formulas over AggregateKinds, for groups and windows alike. */
typedef struct Aggregator {
    Formula formula;
    /* Gives a column of the type that aggregate_type says. */
    Expr *(*add)(struct Aggregator *aggregator, AggregateKind kind, Expr *argument);
} Aggregator;

MUST_USE Status check_number(const Node *call, const Expr *argument);
/* Those that the call does not have are NULL. */
MUST_USE Status bind_aggregate_arguments(Binder *binder, const Scope *rows, const Node *call,
                                         Expr *arguments[2]);
Expr *lower_aggregate(Aggregator *aggregator, CallKind function, Expr *arguments[2]);

/* grouping.c, for PIVOT. Keys come first; each is given back as an expression over the groups. */
Grouping *grouping_of_values(Binder *binder, const Scope *rows, Items *keys);
/* An aggregate over those of a group's rows for which the condition holds. */
MUST_USE Status grouping_aggregate_where(Binder *binder, Grouping *grouping, const Node *call,
                                         Expr *arguments[2], Expr *condition, Expr **out);

/* joins.c, for COMBINE too. */
typedef struct KeyPair {
    size_t columns[2]; /* of `both` */
} KeyPair;

typedef struct Join {
    Scope sides[2];
    Scope both;    /* the left side's columns, then the right's, each with its index in its own side */
    Items keys[2]; /* each side's keys, in one type and in their key form */
    size_t pair_count;
    KeyPair *pairs; /* what the keys are made of */
} Join;

/* Pairs each row with the other side's distinct keys, and adds a marker that is null if none matched. */
Rel *add_marked_join(Formula *f, Rel *const sides[2], const Items keys[2]);
/* The rows of the first side that have a match, or that have none. */
Rel *add_semijoin(Formula *f, Rel *const sides[2], const Items keys[2], bool is_anti);
/* The scopes are set, and this sets the rest from the ON condition. */
MUST_USE Status bind_join_keys(Binder *binder, Join *join, const Node *node);

/* windows.c */
typedef struct Window Window;

typedef struct WindowKeys {
    size_t key_count, sort_key_count;
    Expr **keys, **sort_keys;
    const OrderKey *directions; /* one for each sort key */
    bool needs_sort_key;        /* a frame counts rows, so even a constant order is one */
    bool needs_key;             /* a frame is by values, so even a constant partition is one */
    bool is_late;               /* its functions read the results of windows that are not */
} WindowKeys;

const Scope *windows_rows(const Windows *windows);
MUST_USE Status windows_find(Binder *binder, Windows *windows, const WindowKeys *keys, SourcePos pos,
                             Window **window);
bool window_is_sorted(const Window *window);
/* For the columns of a FrameRange. */
SortKey window_hold(Binder *binder, Window *window, Expr *value, const OrderKey *direction);
/* Gives a column of the Rel that windows_finish makes. An equal function is shared. */
Expr *window_add(Binder *binder, Window *window, WindowFunction function, Expr *argument);
