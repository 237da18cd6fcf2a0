/* The script, and each use of a view, a function, a procedure or a package, is bound in a context of its own:
 * a current database and schema, variables, USINGs and referenced assemblies. */
#pragma once

#include "bind/names.h"

/* What can be used by name, whether it is stored or script-scoped. */
typedef struct Code {
    Noun noun;
    const char *name;              /* for messages: "master.dbo.Recent", or "@recent" */
    const char *text;              /* the statement that defines it */
    const char *database, *schema; /* where its names resolve */
    /* If it is script-scoped: */
    SourcePos origin;
    const struct Context *home;
    const CatalogTable *table; /* of a type, in place of a text */
    size_t file_count;         /* of an assembly, whose `text` is its identity */
    CatalogFile *files;
} Code;

typedef struct Context {
    const Code *code; /* NULL for the script */
    struct Context *caller;
    const Tree *tree;
    const char *database, *schema;
    size_t assembly_count, export_count;
    const struct Assembly **assemblies, **exports;
    /* The binder holds these while the context is the current one. */
    void *variable_tree;
    size_t variable_count, using_count;
    Variable **variables;
    struct Using *usings;
} Context;

/* Code-behind and --param reach only so far. */
static inline bool in_main_script(const Binder *binder) { return !binder->context->code; }

/* context.c */
void switch_context(Binder *binder, Context *context);
/* Parses the code anew for this use, and makes its context, which close_context ends. */
MUST_USE Status open_context(Binder *binder, const Code *code, const ObjectUse *use, Context **context,
                             const Definition **definition);
/* Goes back to the caller's. */
void close_context(Binder *binder, Context *context);
/* The script-scoped object of this name, or NULL. A script-scoped body sees those declared before it. */
const Code *find_scoped(const Binder *binder, const char *name);
MUST_USE Status find_code(Binder *binder, const ObjectName *name, Noun noun, const Code **code);
CatalogKind kind_of_noun(Noun noun);

/* bind.c. It stops at the first error. */
MUST_USE Status bind_body(Binder *binder, const Block *body);

/* definitions.c */
MUST_USE Status bind_create(Binder *binder, const Definition *definition);
MUST_USE Status bind_drop(Binder *binder, const Definition *definition);
MUST_USE Status bind_use(Binder *binder, const Definition *definition);

/* table_types.c */
MUST_USE Status bind_table_type(Binder *binder, const TableTypeUse *written, const CatalogTable **type);
/* Fails unless the names, the types and their order are the same. `what` is "the result @r", for example. */
MUST_USE Status check_table_type(const Rel *rel, const CatalogTable *type, SourcePos pos, const char *what);
/* bind_extract, with the columns of each `type.*` put in. */
MUST_USE Status bind_extract_with_types(Binder *binder, const Query *query, Rel **rel);

/* call_arguments.c. Makes the parameters variables of the callee's context, which becomes the current one. */
MUST_USE Status pass_arguments(Binder *binder, Context *callee, const FormalList *parameters,
                               const ObjectUse *use);

/* calls.c */
/* A table, a view, or the call of a function with one result. */
MUST_USE Status bind_object(Binder *binder, const ObjectUse *use, Rel **rel);
MUST_USE Status bind_results(Binder *binder, const CallStatement *call);
MUST_USE Status bind_procedure_call(Binder *binder, const CallStatement *call);
MUST_USE Status bind_import(Binder *binder, const CallStatement *call);
