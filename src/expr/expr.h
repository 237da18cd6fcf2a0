/* Typed scalar expressions over the columns of a batch, and their evaluator.
 *
 * An expression is a constant tree. It is evaluated a batch at a time, and only on the rows on which C# would
 * evaluate it, so a branch that is not taken never fails.
 *
 * A chain such as a + b + c + ... is as deep as it is long, but only along first arguments. Code that walks a
 * tree loops on args[0], and may recurse on the others. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"
#include "column/vector.h"

typedef enum ExprKind {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_CALL,     /* a row of the function table; operators and conversions are calls too */
    EXPR_AND,      /* two or more arguments, from the left */
    EXPR_OR,       /* the same */
    EXPR_CHOOSE,   /* condition, value {, condition, value}, else: `?:` and CASE */
    EXPR_COALESCE, /* the first of two or more arguments that is not null */
    EXPR_LET,      /* a value, and an expression in which `local` stands for it */
    EXPR_VARIABLE, /* the same, but the local may be assigned to */
    EXPR_LOCAL,    /* the value of `local`, from the nearest step around that gives it one */
    EXPR_ASSIGN,   /* gives a variable the value of its argument, and is true */
    EXPR_PIPELINE, /* a source, then stages that its items pass through: LINQ */
    EXPR_STAGE,    /* only in a pipeline. Its type is that of the items that it passes on */
} ExprKind;

/* With the arguments. In a `body`, the stage's local is the item, and the next local is its index. A pipeline
 * gives an array of the items that leave it, unless it ends with a count or a fold. */
typedef enum PipeStage {
    PIPE_ITEMS,    /* the first stage, where the source is an array */
    PIPE_RANGE,    /* the first stage, where it is a long: the first int in its high half, and a count */
    PIPE_SKIP,     /* how many */
    PIPE_TAKE,     /* how many */
    PIPE_COUNT,    /* a long */
    PIPE_SELECT,   /* body */
    PIPE_WHERE,    /* body */
    PIPE_WHILE,    /* body */
    PIPE_MANY,     /* body, which gives an array */
    PIPE_DISTINCT, /* body, which gives a key form */
    PIPE_FOLD,     /* body, seed. The result so far takes the place of the index */
} PipeStage;

typedef struct Expr {
    ExprKind kind;
    Type type;
    SourcePos pos; /* where a failure on a row is reported */
    union {
        Value value;       /* EXPR_CONSTANT */
        uint32_t column;   /* EXPR_COLUMN: its index in the batch */
        uint32_t function; /* EXPR_CALL: its index in the function table, the same on every rank */
        struct {
            uint32_t local;  /* from EXPR_LET on: the number that names it */
            PipeStage stage; /* EXPR_STAGE */
        };
    };
    uint32_t arg_count;
    struct Expr **args;
    uint32_t size;  /* nodes, a shared one counted for each use; stops at UINT32_MAX */
    uint32_t depth; /* levels of arguments other than the first */
} Expr;

Expr *expr_constant(Arena *arena, SourcePos pos, Type type, Value value);
Expr *expr_column(Arena *arena, SourcePos pos, Type type, uint32_t column);
/* These two copy the array. */
Expr *expr_node(Arena *arena, SourcePos pos, ExprKind kind, Type type, Expr *const *args, size_t count);
Expr *expr_call(Arena *arena, SourcePos pos, uint32_t function, Type type, Expr *const *args, size_t count);

/* A step like `model`, with other arguments. */
Expr *expr_like(Arena *arena, const Expr *model, Expr *const *args, size_t count);

/* Whether the two are written alike, whatever their places. */
bool expr_equal(const Expr *a, const Expr *b);
/* Sets used[c] for each column c that the expression reads. */
void expr_mark_columns(const Expr *expr, bool *used);

/* Appends a form with no pointers in it, for other ranks. What is unpacked does not point into `packed`. */
void expr_pack(const Expr *expr, Buffer *out);
Expr *expr_unpack(const char *packed, Arena *arena);

/* Gives a value for each row. The result may share memory with the batch and with the expression; what else
 * it needs comes from `scratch`. Text in the batch must be readable past its end (see MEMORY_SLACK). */
MUST_USE Status expr_evaluate(const Expr *expr, const Batch *batch, Arena *scratch, Vector *out);
/* Gives the rows for which a bool expression is true, in order. */
MUST_USE Status expr_select(const Expr *predicate, const Batch *batch, Arena *scratch, Selection *kept);
