/* What the files that write a node as C# share. */
#pragma once

#include "bind/csharp.h"
#include "bind/csharp_text.h"

typedef struct Writer {
    Binder *binder;
    Scope scope; /* its locals are the names that the text has declared */
    Buffer text;
    CSharpCode *code;
    DotnetParam *params;
    size_t arg_count;
    bool may_skip; /* C# may evaluate this place never or many times, so only columns and constants are passed
                    */
    bool is_raw;   /* inside a NODE_RAW */
} Writer;

/* csharp_arguments.c. These two write nothing if the node is not theirs. */
/* A native part of the expression, as a parameter. */
MUST_USE Status write_argument(Writer *writer, const Node *node, bool *is_written);
/* A variable that is a name for C# text. */
bool write_variable(Writer *writer, const Node *node);
