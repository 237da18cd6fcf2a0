/* What the passes of rewrite_plan share.
 *
 * A pass changes Rels in place, but never an Expr or an array that a Rel points to, which others may share;
 * `inputs` alone is a Rel's own. When it ends, the Rels that it added join the plan's list, and filters that
 * it left with no predicate drop out. */
#pragma once

#include "bind/logical.h"
#include "expr/builtin.h"
#include "expr/inspect.h"

#define UNLISTED UINT32_MAX /* the id of an added Rel, which has one consumer */

typedef struct Rewriter {
    LogicalPlan *plan;
    Arena *arena;
    Arena scratch;     /* lasts for one pass */
    size_t *consumers; /* by Rel.id, as the pass began */
} Rewriter;

/* The passes, in their order. */
void push_fields(Rewriter *rewriter);
void push_filters(Rewriter *rewriter);
void merge_filters(Rewriter *rewriter);
void limit_ranks(Rewriter *rewriter);
void rule_out_files(Rewriter *rewriter);
void rule_out_table_files(Rewriter *rewriter);
void share_rowsets(Rewriter *rewriter);
void share_subexpressions(Rewriter *rewriter);

/* rewrite_width.c: what push_fields does first. `input` is the EXTRACT of a flow, with no column for a field.
 */
void drop_unused_columns(Rewriter *rewriter, Rel *input);

/* rewrite.c */

static inline bool has_one_consumer(const Rewriter *rewriter, const Rel *rel) {
    return rel->id == UNLISTED || rewriter->consumers[rel->id] == 1;
}
/* Puts a new Rel, with the columns of *edge, between *edge and its consumer. */
Rel *insert_rel(Rewriter *rewriter, RelKind kind, SourcePos pos, Rel **edge);
/* Expressions for the first `count` columns of the Rel, and room for `more`. */
Expr **columns_of(Arena *arena, const Rel *rel, size_t count, size_t more);
/* Each of the Rel's columns as an expression over one input, such that a row of that input which fails a test
 * of them adds only to rows which fail it too. It is NULL for a column that has none, and the result is NULL
 * if every row of the input counts. */
Expr **input_view(Arena *arena, const Rel *rel, size_t input);

/* rewrite_expr.c */

typedef struct ExprList {
    size_t count;
    Expr **items;
} ExprList;

/* A step that has locals or loops. Nothing is taken out of one, and it is assumed that it can fail. */
static inline bool is_opaque(const Expr *node) { return node->kind > EXPR_COALESCE; }

/* Whether it may run on more rows, or more often, than the script says. */
bool is_safe(const Expr *expr);

/* Appends the operands of an AND, in the order of their evaluation. */
void add_conjuncts(Arena *arena, Expr *predicate, ExprList *list);
/* EXPR_AND or EXPR_OR of at least one test. */
Expr *join_tests(Arena *arena, ExprKind kind, ExprList tests);
/* Gives what takes the place of a node and all below it, or NULL to look at its arguments. */
typedef Expr *NodeReplacer(void *context, Expr *node);
/* Shares the nodes that do not change. */
Expr *replace_nodes(Rewriter *rewriter, Expr *expr, NodeReplacer *replace, void *context);
/* A small test over other columns, or NULL if the view lacks one that it reads. */
Expr *substitute(Arena *arena, Expr *test, Expr *const *view);

/* For a test of one string that fails only on a null, as `s.Contains("x")` does: a safe one that is true for
 * a null, and else the same. NULL for any other test. */
Expr *safe_but_for_null(Arena *arena, Expr *test);

/* rewrite_judge.c: `known` is one row, with TYPE_NONE for each column whose value could be any. */

/* Gives TYPE_NONE if the value depends on more than what is known, or if computing it fails. */
Vector known_value(const Expr *expr, const Batch *known, Arena *scratch);
bool is_never_true(const Expr *test, const Batch *known, Arena *scratch);
