/* The binder's part for C# expressions and types. binder.h includes this. */
#pragma once

#include "bind/typing.h"
#include "syntax/tree.h"

typedef struct Binder Binder;
typedef struct Scope Scope;
typedef struct Variable Variable;

/* expressions.c */
static inline Name name_of(const Node *node) { return (Name){node->text, node->pos}; }
MUST_USE Status bind_expression(Binder *binder, const Scope *scope, const Node *node, Expr **out);
/* Binds the children from `first` on. */
MUST_USE Status bind_children(Binder *binder, const Scope *scope, const Node *node, size_t first,
                              Expr ***out);
/* `clause` is WHERE or HAVING. */
MUST_USE Status bind_condition(Binder *binder, const Scope *scope, const Node *node, const char *clause,
                               Expr **out);
/* For what is to be a column of a Rel. */
MUST_USE Status bind_column_value(Binder *binder, const Scope *scope, const Node *node, Expr **out);
MUST_USE Status bind_constant(Binder *binder, const Node *node, Type type, Value *value);
/* NULL for a null. */
MUST_USE Status bind_constant_text(Binder *binder, const Node *node, const char **text);

/* members.c and type_names.c */
MUST_USE Status bind_type(Binder *binder, Name written, Type *type);
/* For NODE_MEMBER, NODE_METHOD, NODE_INDEX and NODE_NEW. */
MUST_USE Status bind_member(Binder *binder, const Scope *scope, const Node *node, Expr **out);
/* A node that is only names and dots, as text, less a namespace that is always open. NULL for any other. */
const char *dotted_name(Binder *binder, const Node *node);

/* `USING target;`, or `USING alias = target;` if the alias has text. It holds from here on. */
MUST_USE Status bind_using(Binder *binder, Name alias, Name target);
/* Gives a DECLARE's variable its type and its value, or its function. `type.text` may be NULL. */
MUST_USE Status bind_declared_value(Binder *binder, Name type, const Node *value, Variable *variable);
