/* U-SQL's expressions and types as C# text. Nothing here starts .NET. */
#pragma once

#include "bind/binder.h"
#include "dotnet/compiler.h"

typedef struct CSharpCode {
    DotnetSnippet snippet; /* all but its `result` is set */
    Expr **args;           /* for its parameters */
    size_t use_count;
    size_t *uses; /* where the expression names a numbered parameter */
} CSharpCode;

/* csharp_text.c. Native parts of the node become arguments. It fails only for a mistake that C# could not
 * excuse, such as an unknown column. */
MUST_USE Status csharp_of_expression(Binder *binder, const Scope *scope, const Node *node, CSharpCode *code);
/* For what sees no columns, such as the operand of USING. Every argument is an EXPR_CONSTANT. */
MUST_USE Status csharp_of_operand(Binder *binder, const Node *node, CSharpCode *code);

/* csharp_words.c */
/* Whether it has only what an identifier may have, and `marks`. */
bool is_csharp_name(const char *text, const char *marks);
/* It means the same in any scope. */
const char *csharp_of_type(Binder *binder, Type type);
/* A type as the script spells it, for the scope that csharp_scope gives. */
const char *csharp_of_type_name(Binder *binder, const char *written);
const char *csharp_of_literal(Binder *binder, const Literal *literal);
/* With its quotes. */
const char *csharp_of_string(Binder *binder, const char *text);
/* The assemblies and the USINGs that hold here. */
DotnetScope csharp_scope(Binder *binder);
/* False if no value of the type can come out of .NET. */
bool type_from_dotnet(Binder *binder, const DotnetType *found, Type *type);
