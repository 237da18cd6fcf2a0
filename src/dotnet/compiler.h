/* C# for the binder, on rank 0: the types of expressions, and the program that is made of them.
 *
 * Nothing here loads .NET until an answer is needed that the user's cache does not hold. Answers, errors
 * included, are cached by content, so asking again is cheap. Every failure is a compile error. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/status.h"
#include "column/type.h"

typedef struct DotnetCompiler DotnetCompiler;

typedef struct DotnetFile {
    const char *name; /* bare, as user code opens it */
    const char *path; /* on this host; or NULL, and then it has the next two */
    const void *bytes;
    size_t size;
} DotnetFile;

/* What C# can name, besides the base library, our assemblies, and the namespaces that are always open. */
typedef struct DotnetScope {
    size_t using_count;
    const char *const *usings; /* "A.B" or "alias = A.B". One that names nothing is passed over */
    size_t assembly_count;
    const DotnetFile *assemblies;
    bool sees_code_behind;
} DotnetScope;

/* Types are spelled in C#, so that they mean the same in any scope: "int?", "global::A.B<string>". */
typedef struct DotnetParam {
    const char *name, *type;
} DotnetParam;

/* Its texts may hold marks. An error is placed at the last mark before it, or else at `pos`. */
typedef struct DotnetSnippet {
    DotnetScope scope;
    SourcePos pos;
    const char *members; /* static members of the class around it, such as Func fields; or NULL */
    size_t param_count;
    const DotnetParam *params;
    const char *expression;
    const char *result; /* the type that it converts to implicitly, or NULL for its own */
} DotnetSnippet;

/* Appends a mark: the C# that follows stands at `pos` in the script. Marks are no part of a cache's key. */
static inline void dotnet_mark(Buffer *text, SourcePos pos) { buffer_printf(text, "\xFF%u\xFF", pos); }

typedef struct DotnetType {
    /* NULL if C# cannot spell it: `null`, a lambda, void, or a type with an anonymous one in it. */
    const char *name;
    const char *shown; /* for messages */
    /* A column type up to TYPE_MAP, or TYPE_CLR_ARRAY, TYPE_SEQUENCE (an IEnumerable<T> of any other kind),
     * TYPE_PAIR or TYPE_TIMESPAN. TYPE_NONE for all else, user-defined types included. */
    TypeId id;
    bool nullable;        /* a reference type or a T?. In the second case all but the names describe T */
    bool is_user_defined; /* it has [SqlUserDefinedType] */
    size_t part_count; /* items, or keys and values; for an aggregator, its arguments and then its result */
    struct DotnetType *parts;
    /* The class of Microsoft.Analytics.Interfaces that it is or derives from: "IReducer", "IAggregate"; or
     * "". */
    const char *operator_class;
    /* What its SqlUserDefined... attribute sets, as numbers: "IsRecursive=1 Mode=2 ". */
    const char *settings;
} DotnetType;

typedef struct DotnetOptions {
    const char *script_path; /* its code-behind is this with ".cs"; may be NULL */
    size_t reference_count;
    const char *const *references; /* as given to --reference */
    bool debug;
    const char *script_text; /* may be NULL */
    bool is_blind;           /* .NET is never loaded: all C# is of UNKNOWN_TYPE, and the program is empty */
} DotnetOptions;

/* A user-defined type by this name, which no class can have. */
#define UNKNOWN_TYPE "(unknown)"

/* It lives in `arena`, as do its answers. It touches no file yet. */
DotnetCompiler *dotnet_compiler(const DotnetOptions *options, Arena *arena);

MUST_USE Status dotnet_type_of(DotnetCompiler *compiler, const DotnetSnippet *snippet, DotnetType *type);
/* The type that `written` names in the scope. */
MUST_USE Status dotnet_type_named(DotnetCompiler *compiler, const DotnetScope *scope, const char *written,
                                  SourcePos pos, DotnetType *type);

/* These two add to the program. They only take note: errors come from dotnet_finish. `result` must be set for
 * a function. Equal snippets get one id. Types that cross are those of runtime/Codec.cs. */
/* For expr_user_call (expr/user_call.h). */
uint32_t dotnet_add_function(DotnetCompiler *compiler, const DotnetSnippet *snippet);
/* For Usql.Program.Create, which gives the expression's value as an object. */
uint32_t dotnet_add_factory(DotnetCompiler *compiler, const DotnetSnippet *snippet);

/* The code-behind sees these, with all that any scope which sees it has. */
void dotnet_add_assembly(DotnetCompiler *compiler, DotnetFile file);
/* A file for the working folder of user code. */
void dotnet_add_resource(DotnetCompiler *compiler, DotnetFile file);

/* Flat bytes with all that a rank needs: code, assemblies and resources. */
typedef struct DotnetProgram {
    const char *bytes;
    size_t size; /* 0 if nothing was added: the job needs no .NET */
    uint64_t hash;
} DotnetProgram;

MUST_USE Status dotnet_finish(DotnetCompiler *compiler, bool diagnostics, DotnetProgram *program);
