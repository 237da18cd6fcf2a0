/* Taking expressions apart and putting them together. */
#include "plan/rewrite_internal.h"

/* LIKE fails only on a pattern with an open set or a dangling escape. */
static bool is_plain_like(const Expr *node) {
    if (!is_operator(node, "like") || node->arg_count > 2 || node->args[1]->kind != EXPR_CONSTANT)
        return false;
    const Str *pattern = &node->args[1]->value.str;
    return !memchr(str_bytes(pattern), '[', str_length(pattern));
}

static bool is_unsafe_node(const Expr *node, const void *context __attribute__((unused))) {
    if (node->kind != EXPR_CALL) return is_opaque(node);
    const Builtin *builtin = builtin_at(node->function);
    if (!(builtin->never_fails || is_plain_like(node)) || builtin->is_volatile) return true;
    if (builtin->nulls != NULL_IS_ERROR && builtin->nulls != NULL_RECEIVER_IS_ERROR) return false;
    for (size_t a = 0; a < node->arg_count; a++) {
        const Expr *arg = node->args[a];
        if (arg->kind == EXPR_CONSTANT ? arg->value.is_null : arg->type.nullable) return true;
    }
    return false;
}

bool is_safe(const Expr *expr) { return !any_node(expr, is_unsafe_node, NULL); }

void add_conjuncts(Arena *arena, Expr *predicate, ExprList *list) {
    ExprList chain = {0};
    for (; predicate->kind == EXPR_AND; predicate = predicate->args[0])
        ARENA_PUSH(arena, chain.items, chain.count, predicate);
    ARENA_PUSH(arena, list->items, list->count, predicate);
    for (size_t link = chain.count; link-- > 0;)
        for (size_t a = 1; a < chain.items[link]->arg_count; a++)
            add_conjuncts(arena, chain.items[link]->args[a], list);
}

Expr *join_tests(Arena *arena, ExprKind kind, ExprList tests) {
    if (tests.count == 1) return tests.items[0];
    return expr_node(arena, tests.items[0]->pos, kind, type_of(TYPE_BOOL), tests.items, tests.count);
}

Expr *replace_nodes(Rewriter *rewriter, Expr *expr, NodeReplacer *replace, void *context) {
    ExprList chain = {0}; /* first arguments go to any depth */
    Expr *other;
    for (; !(other = replace(context, expr)) && expr->arg_count > 0; expr = expr->args[0])
        ARENA_PUSH(&rewriter->scratch, chain.items, chain.count, expr);
    if (other) expr = other;
    while (chain.count-- > 0) {
        Expr *link = chain.items[chain.count],
             **args = ARENA_ARRAY(&rewriter->scratch, Expr *, link->arg_count);
        args[0] = expr;
        for (size_t a = 1; a < link->arg_count; a++)
            args[a] = replace_nodes(rewriter, link->args[a], replace, context);
        bool is_same = memcmp((void *)args, (void *)link->args, link->arg_count * sizeof(Expr *)) == 0;
        expr = is_same ? link : expr_like(rewriter->arena, link, args, link->arg_count);
    }
    return expr;
}

static Expr *substitute_column(Arena *arena, Expr *column, const Expr *value) {
    if (!value || value->type.id != column->type.id) return NULL;
    return expr_equal(column, value) ? column : arena_copy(arena, value, sizeof *value);
}

/* A column may hold nulls further down that never came this far. The types then say so, for is_safe. */
static Expr *substitute_node(Arena *arena, Expr *expr, Expr *const *view) {
    if (is_opaque(expr)) return NULL;
    if (expr->kind == EXPR_COLUMN) return substitute_column(arena, expr, view[expr->column]);
    Expr **args = expr->args;
    bool meets_nulls = false;
    for (size_t a = 0; a < expr->arg_count; a++) {
        Expr *arg = substitute_node(arena, expr->args[a], view);
        if (!arg) return NULL;
        if (arg == expr->args[a]) continue;
        if (args == expr->args) args = arena_copy(arena, args, expr->arg_count * sizeof *args);
        meets_nulls |= arg->type.nullable && !expr->args[a]->type.nullable;
        args[a] = arg;
    }
    if (args == expr->args) return expr;
    Expr *copy = expr_like(arena, expr, args, expr->arg_count);
    if (!meets_nulls) return copy;
    if (expr->kind != EXPR_CALL) return NULL;
    NullRule rule = builtin_at(expr->function)->nulls;
    copy->type.nullable |= rule == NULL_GIVES_NULL || rule == NULL_IS_UNKNOWN;
    return copy;
}

Expr *substitute(Arena *arena, Expr *test, Expr *const *view) {
    Expr *result = substitute_node(arena, test, view);
    return result && !result->type.nullable ? result : NULL;
}

/* Whether a small expression reads no more than one column, which it leaves in `seen`. */
static bool reads_one_column(Expr *expr, Expr **seen) {
    if (expr->kind == EXPR_COLUMN && !*seen) *seen = expr;
    if (expr->kind == EXPR_COLUMN) return expr->column == (*seen)->column;
    for (size_t a = 0; a < expr->arg_count; a++)
        if (!reads_one_column(expr->args[a], seen)) return false;
    return true;
}

Expr *safe_but_for_null(Arena *arena, Expr *test) {
    enum { MOST_NODES = 64 };
    Expr *column = NULL;
    if (test->size > MOST_NODES || !reads_one_column(test, &column) || !column ||
        column->type.id != TYPE_STRING)
        return NULL;
    const Type text = {TYPE_STRING, .nullable = false}, truth = type_of(TYPE_BOOL);
    Expr *or_empty[] = {column, expr_constant(arena, test->pos, text, (Value){0})};
    Expr **view = ARENA_NEW(arena, Expr *, column->column + 1);
    view[column->column] = expr_node(arena, test->pos, EXPR_COALESCE, text, or_empty, 2);
    Expr *rest = substitute(arena, test, view);
    if (!rest || !is_safe(rest)) return NULL;
    Expr *is_null = expr_call(arena, test->pos, builtin_named("is null").first, truth, &column, 1);
    return expr_node(arena, test->pos, EXPR_OR, truth, (Expr *[]){is_null, rest}, 2);
}
