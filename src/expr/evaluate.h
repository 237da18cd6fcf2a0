/* What the evaluator and its pipelines share. */
#pragma once

#include "column/collection.h"
#include "expr/expr.h"
#include "expr/pool.h"

/* A local's value. Each binding numbers the rows anew, as a lambda has a row for each item. */
typedef struct Binding {
    const struct Binding *outer;
    uint32_t local;
    Vector value;
    const uint32_t *rows; /* for each row, its row in `outer`, or else in the batch; NULL if they are alike */
    Arena *text;          /* only for a variable: keeps what is assigned */
} Binding;

typedef struct Frame {
    const Batch *batch;
    Selection selection; /* never empty; rows of the innermost binding, or else of the batch */
    Pool *pool;
    Arena *text;
    Buffer *buffer;
    const Binding *bindings;
} Frame;

MUST_USE Status evaluate(const Expr *expr, const Frame *frame, Vector *out);
/* Room for the value of the expression. */
Vector new_result(const Expr *expr, const Frame *frame);
/* `value` is the source, and becomes the result. */
MUST_USE Status evaluate_pipeline(const Expr *expr, const Frame *frame, Vector *value);
