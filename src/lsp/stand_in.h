/* What can still be known of a query that does not bind, so that later statements have its columns. Its parts
 * are given to the binder one at a time, and a column whose value fails has the unknown type. */
#pragma once

#include "bind/observer.h"

typedef struct Salvage {
    Binder *binder;
    QueryBinder *bind;
    const Query *query;
    Source *kept; /* as much of its FROM as binds */
    bool has_lost_source;
    bool is_partial;   /* some of its columns are missing */
    bool has_unknowns; /* some have no known type */
    /* If these are set, they are told of each item of a SELECT before it is bound, and of its error. */
    void (*before_item)(void *context, Binder *binder, const Scope *scope, const Node *value);
    void (*after_failure)(void *context, const Error *error);
    void *context;
} Salvage;

/* NULL if it finds no column. */
Rel *salvage_query(Salvage *salvage);
/* The type of a value as the SELECT's only item, which may use its aggregates and keys. */
bool salvage_type(Salvage *salvage, Node *value, Type *type);

/* A Rel that only has columns. */
Rel *stand_in_rowset(Binder *binder, SourcePos pos, Column *columns, size_t count);
/* Binds the body of a function, a procedure or a package, with stand-ins for its arguments. */
MUST_USE Status bind_with_stand_ins(Binder *binder, const Definition *definition);
