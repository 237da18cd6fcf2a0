/* Tells a ranking window that a filter above it keeps only the first ranks. The filter stays. */
#include "plan/rewrite_internal.h"

enum { MOST_STEPS = 32 }; /* from a filter down to its window, through Rels and conversions */

/* The operand of a test that is true only where it is at most *bound, or NULL. */
static const Expr *bounded_operand(const Expr *test, uint64_t *bound) {
    if (test->arg_count != 2) return NULL;
    bool mirrored = test->args[0]->kind == EXPR_CONSTANT;
    const Expr *constant = test->args[!mirrored];
    if (constant->kind != EXPR_CONSTANT || (constant->type.id != TYPE_LONG && constant->type.id != TYPE_INT))
        return NULL;
    bool is_strict = is_operator(test, mirrored ? ">" : "<");
    if (!is_strict && !is_operator(test, mirrored ? ">=" : "<=") && !is_operator(test, "==")) return NULL;
    if (constant->value.is_null) return NULL;
    *bound = MAX(constant->value.i64, 1 + is_strict) - is_strict;
    return test->args[mirrored];
}

/* Follows a value down from *edge to the window function that gives it. Such a value is never null. */
static Rel **find_window(const Rewriter *rewriter, Rel **edge, const Expr *value, size_t *function) {
    for (size_t step = 0; step < MOST_STEPS && has_one_consumer(rewriter, *edge); step++) {
        Rel *rel = *edge;
        if (value->kind == EXPR_COALESCE || is_operator(value, "value") ||
            is_operator(value, "value or default") || is_operator(value, "sql.row position")) {
            value = value->args[0];
            continue;
        }
        if (value->kind != EXPR_COLUMN) return NULL;
        if (rel->kind == REL_WINDOW && value->column >= rel->inputs[0]->column_count) {
            *function = value->column - rel->inputs[0]->column_count;
            return edge;
        }
        if (rel->kind != REL_PROJECT && rel->kind != REL_FILTER) return NULL;
        if (rel->kind == REL_PROJECT) value = rel->projections[value->column];
        edge = &rel->inputs[0];
    }
    return NULL;
}

static bool only_ranks(const WindowRel *window) {
    for (size_t f = 0; f < window->function_count; f++) {
        WindowKind kind = window->functions[f].kind;
        if (kind != WINDOW_ROW_NUMBER && kind != WINDOW_RANK && kind != WINDOW_DENSE_RANK) return false;
    }
    return true;
}

/* Swaps the function with the first, under a projection that swaps their columns back. */
static void put_first(Rewriter *rewriter, Rel **edge, size_t function) {
    Rel *rel = *edge;
    const WindowFunction *old = rel->window.functions;
    rel->window.functions = arena_copy(rewriter->arena, old, rel->window.function_count * sizeof *old);
    rel->window.functions[0] = old[function];
    rel->window.functions[function] = old[0];
    Expr **columns = columns_of(rewriter->arena, rel, rel->column_count, 0);
    size_t first = rel->inputs[0]->column_count;
    columns[first]->column = first + function;
    columns[first + function]->column = first;
    insert_rel(rewriter, REL_PROJECT, rel->pos, edge)->projections = columns;
}

static void limit_by(Rewriter *rewriter, Rel *filter, const Expr *test) {
    uint64_t bound;
    size_t function;
    const Expr *operand = bounded_operand(test, &bound);
    Rel **edge = operand ? find_window(rewriter, &filter->inputs[0], operand, &function) : NULL;
    if (!edge) return;
    WindowRel *window = &(*edge)->window;
    if (window->rank_limit > 0) {
        if (function == 0) window->rank_limit = MIN(window->rank_limit, bound);
    } else if (only_ranks(window)) {
        if (function > 0) put_first(rewriter, edge, function);
        window->rank_limit = bound;
    }
}

void limit_ranks(Rewriter *rewriter) {
    for (size_t i = 0; i < rewriter->plan->rel_count; i++) {
        Rel *rel = rewriter->plan->rels[i];
        if (rel->kind != REL_FILTER) continue;
        ExprList tests = {0};
        add_conjuncts(&rewriter->scratch, rel->predicate, &tests);
        for (size_t t = 0; t < tests.count; t++) limit_by(rewriter, rel, tests.items[t]);
    }
}
