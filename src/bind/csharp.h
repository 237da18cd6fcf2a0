/* What the binder's files for C# share. */
#pragma once

#include "bind/binder.h"
#include "column/shape.h"

typedef struct Using {
    const char *alias; /* NULL if it opens a namespace */
    const char *target;
} Using;

/* What is learnt of the operands of a node while it is bound natively. */
typedef struct Attempt {
    bool is_native_only; /* no part of it may go to .NET */
    bool has_object;     /* C# may have operators or conversions for one of them that are not built in */
    bool has_collection, has_user_type;
    bool has_failed;
    const Node *stumble; /* where that failure arose, unless it is a mistake in C# too */
} Attempt;

typedef struct CSharpState {
    size_t using_count;
    Using *usings;
    Attempt *attempt;     /* of the node around, or NULL */
    uint32_t depth;       /* of the expressions that are being bound */
    uint32_t first_local; /* those before it belong to Func variables */
} CSharpState;

/* A Func's type. */
typedef struct Signature {
    size_t param_count;
    Type *types; /* of the parameters, then of the result */
} Signature;

/* A Func's value. Every call shares the body. */
typedef struct Function {
    Signature signature;
    Expr **params; /* locals */
    Expr *body;
} Function;

typedef struct Body Body;

typedef struct Local {
    const char *name;
    Expr *value; /* an EXPR_LOCAL, if it can be assigned to */
    Body *body;  /* of the lambda that it belongs to; NULL if it cannot be assigned to */
    bool is_assigned, is_captured;
} Local;

typedef struct LocalList {
    size_t count;
    Local **items;
} LocalList;

/* The names of one block. */
typedef struct Locals {
    const struct Locals *outer;
    Body *body;      /* of the nearest lambda, or NULL */
    LocalList *list; /* grows as the block is bound */
} Locals;

/* expressions.c */
MUST_USE Status bind_natively(Binder *binder, const Scope *scope, const Node *node, Expr **out);

/* bridge.c */
/* False for what has no value of its own, such as a lambda or a named argument. */
bool is_value_node(const Node *node);
/* Natively if it can be, and else through .NET. */
MUST_USE Status bind_either_way(Binder *binder, const Scope *scope, const Node *node, Expr **out);
/* Makes the variable a name for C# text, after `failure` at the node `stumble`. */
MUST_USE Status declare_in_dotnet(Binder *binder, Name type, const Node *node, Status failure,
                                  const Node *stumble, Variable *variable);
/* Gives a variable that is native its C# text too, for when .NET code uses it. */
void keep_csharp(Binder *binder, Name type, const Node *node, Variable *variable);
/* The least or the greatest in an array of a user-defined type, by its own operator <. */
MUST_USE Status bind_user_extreme(Binder *binder, SourcePos pos, bool is_least, Expr *values, Expr **out);
/* After the `failure` to find a native type. */
MUST_USE Status find_user_type(Binder *binder, Name written, Status failure, Type *type);

/* locals.c */
/* The scope with a new, empty block. A NULL body stands for the one around. */
Scope *open_block(Binder *binder, const Scope *scope, Body *body);
MUST_USE Status add_local(Binder *binder, const Scope *scope, Name name, Local local);
/* What a NODE_NAME means, if it is a local. */
Local *find_local(const Scope *scope, const Node *node);
bool mentions_local(const Scope *scope, const Node *node);
Expr *read_local(Binder *binder, const Scope *scope, Local *local, SourcePos pos);
/* The value of a lambda whose parameters have the values of these locals. `result` may be NULL. */
MUST_USE Status bind_lambda(Binder *binder, const Scope *scope, const Node *node, Expr **args, size_t count,
                            const Type *result, Expr **out);
/* TryParse, from what gives the value or null, and its NODE_OUT. */
MUST_USE Status bind_out(Binder *binder, const Scope *scope, const Node *node, Expr *attempt, Expr **out);

/* functions.c */
MUST_USE Status bind_callable(Binder *binder, const Scope *scope, const Node *node, const Callable **out);
MUST_USE Status bind_call(Binder *binder, const Scope *scope, const Node *node, Expr **out);

/* linq_queries.c */
MUST_USE Status bind_linq_query(Binder *binder, const Scope *scope, const Node *node, Expr **out);

/* members.c */
/* A column that is named like a type, as `DateTime` often is, does not hide the type's static members. */
bool names_type(const Node *receiver, const char *member);
/* Sets the use's receiver, or its owner if what stands before the dot is a type. */
MUST_USE Status bind_receiver(Binder *binder, const Scope *scope, const Node *node, MemberUse *use);
MUST_USE Status bind_unless_null(Binder *binder, const Scope *scope, const Node *node, Expr **out);

/* type_names.c */
CSharpState *csharp_state(Binder *binder);
const char *replace_alias(Binder *binder, const char *name);
/* With its alias replaced, and less a namespace that is always open. */
const char *resolve_name(Binder *binder, const char *name);
/* `signature->types` is NULL if the type is no Func. */
MUST_USE Status bind_signature(Binder *binder, Name written, Signature *signature);
/* The types in the <> of a name such as "Cast<Match>". */
MUST_USE Status bind_type_arguments(Binder *binder, Name written, Type **types, size_t *count);
