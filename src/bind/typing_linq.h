/* What the methods of LINQ share. Each replaces `items` with its result. */
#pragma once

#include "bind/typing_internal.h"

typedef struct Linq {
    Typing *typing;
    const MemberUse *use;
    SourcePos pos;
    int variant; /* from the method's row */
    Expr *items; /* what the steps so far give */
} Linq;

static inline Type item_of(const Linq *linq) { return type_part(linq->items->type, 0); }
static inline Expr *number(const Linq *linq, int64_t value) {
    return typing_int(linq->typing, linq->pos, value);
}

/* typing_linq.c */
MUST_USE Status linq_with_int(const Linq *linq, Expr *value, BinaryOp op, int64_t with, Expr **out);
void linq_add_stage(Linq *linq, PipeStage stage, const Expr *item, Expr *arg);
/* The local after a stage's item. */
Expr *linq_second_local(const Linq *linq, const Expr *item, Type type);
/* A stage whose body is the first argument, if there is one. */
MUST_USE Status linq_pipe_lambda(Linq *linq, PipeStage stage, bool may_index);
/* Computes the items once, and goes on with a local that holds them. The caller ends with typing_let. */
Expr *linq_hold(Linq *linq);
MUST_USE Status linq_require_scalar(const Linq *linq, Type type);
Expr *linq_count_of(const Linq *linq);
/* Held items, or a failure if there are none. */
MUST_USE Status linq_some_items(const Linq *linq, Expr **out);

/* typing_linq_totals.c */
MUST_USE Status linq_extreme(Linq *linq);
MUST_USE Status linq_sum(Linq *linq);
MUST_USE Status linq_average(Linq *linq);
MUST_USE Status linq_aggregate(Linq *linq);
