/* What the binder's files for C# share. */
#pragma once

#include "bind/binder.h"
#include "column/shape.h"

typedef struct Using {
    const char *alias;
    const char *target;
} Using;

typedef struct CSharpState {
    size_t using_count;
    Using *usings;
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

/* type_names.c */
CSharpState *csharp_state(Binder *binder);
/* With its alias replaced, and less a namespace that is always open. */
const char *resolve_name(Binder *binder, const char *name);
/* `signature->types` is NULL if the type is no Func. */
MUST_USE Status bind_signature(Binder *binder, Name written, Signature *signature);
/* The types in the <> of a name such as "Cast<Match>". */
MUST_USE Status bind_type_arguments(Binder *binder, Name written, Type **types, size_t *count);
