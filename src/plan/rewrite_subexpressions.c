/* Computes a costly expression that a projection or a filter repeats once, in a projection underneath.
 *
 * It must stand in at least one place that is evaluated on every row, so it fails only where it would have.
 * Its other places, guarded or not, then read the new column. */
#include "plan/rewrite_terms.h"
#include "plan/usage.h"

enum {
    WORD_OPERATOR_COST = 1,
    TEXT_OPERATOR_COST = 3,
    MEMBER_COST = 8,
    LEAST_SAVING = 6,
    MOST_LAYERS = 4,     /* for repeats inside repeats */
    MOST_NODES = 1 << 18 /* in one Rel's expressions */
};

typedef struct Use {
    size_t count;    /* places, but for those inside a repeat of a larger term */
    Expr *always;    /* a place that is evaluated on every row */
    uint32_t column; /* where it is computed, or 0 */
} Use;

typedef struct Root {
    Expr **place;
    bool on_every_row;
    const Term *term;
} Root;

typedef struct Sharer {
    Rewriter *rewriter;
    Arena scratch; /* lasts for one Rel */
    size_t root_count;
    Root *roots;
    Use *uses; /* by Term.index */
    size_t input_columns;
    ExprList shared;
} Sharer;

static void add_root(Sharer *sharer, Expr **place, bool on_every_row) {
    ARENA_PUSH(&sharer->scratch, sharer->roots, sharer->root_count, (Root){place, on_every_row});
}

static bool has_plain_args(const Expr *expr) { return expr->arg_count > 0 && !is_opaque(expr); }

static void count_uses(Use *uses, const Expr *expr, const Term *term) {
    for (; uses[term->index].count++ == 0 && has_plain_args(expr); expr = expr->args[0], term = term->args[0])
        for (size_t a = 1; a < expr->arg_count; a++) count_uses(uses, expr->args[a], term->args[a]);
}

static void mark_always(Use *uses, Expr *expr, const Term *term) {
    for (; !uses[term->index].always; expr = expr->args[0], term = term->args[0]) {
        uses[term->index].always = expr;
        if (!has_plain_args(expr)) return;
        for (size_t a = 1; expr->kind == EXPR_CALL && a < expr->arg_count; a++)
            mark_always(uses, expr->args[a], term->args[a]);
    }
}

static size_t node_cost(const Expr *node) {
    if (node->kind != EXPR_CALL) return is_opaque(node) ? MEMBER_COST : node->arg_count;
    if (builtin_at(node->function)->form != OPERATOR || is_operator(node, "like")) return MEMBER_COST;
    bool has_text = node->arg_count > 0 && type_storage(node->args[0]->type.id) == STORAGE_STRING;
    return has_text ? TEXT_OPERATOR_COST : WORD_OPERATOR_COST;
}

/* Stops counting at LEAST_SAVING. */
static void add_cost(const Expr *expr, size_t *cost) {
    *cost += node_cost(expr);
    for (size_t a = 0; a < expr->arg_count && *cost < LEAST_SAVING; a++) add_cost(expr->args[a], cost);
}

static bool is_worth_a_column(const Use *use) {
    if (use->count < 2 || !use->always) return false;
    /* A T[] is held as a SQL.ARRAY is. */
    if (!type_is_column(use->always->type.id) && use->always->type.id != TYPE_CLR_ARRAY) return false;
    size_t cost = 0;
    add_cost(use->always, &cost);
    return cost * (use->count - 1) >= LEAST_SAVING;
}

static Expr *shared_column(Sharer *sharer, const Expr *expr, const Term *term) {
    Use *use = &sharer->uses[term->index];
    if (!is_worth_a_column(use)) return NULL;
    if (use->column == 0) {
        use->column = sharer->input_columns + sharer->shared.count;
        ARENA_PUSH(&sharer->scratch, sharer->shared.items, sharer->shared.count, use->always);
    }
    return expr_column(sharer->rewriter->arena, expr->pos, expr->type, use->column);
}

static Expr *replace_shared(Sharer *sharer, Expr *expr, const Term *term) {
    struct Link {
        Expr *expr;
        const Term *term;
    } *chain = NULL;
    size_t length = 0;
    Expr *column;
    while (!(column = shared_column(sharer, expr, term)) && has_plain_args(expr)) {
        ARENA_PUSH(&sharer->scratch, chain, length, (struct Link){expr, term});
        expr = expr->args[0];
        term = term->args[0];
    }
    if (column) expr = column;
    while (length-- > 0) {
        Expr *old = chain[length].expr, **args = ARENA_ARRAY(&sharer->scratch, Expr *, old->arg_count);
        args[0] = expr;
        for (size_t a = 1; a < old->arg_count; a++)
            args[a] = replace_shared(sharer, old->args[a], chain[length].term->args[a]);
        bool same = memcmp(args, old->args, old->arg_count * sizeof *args) == 0;
        expr = same ? old : expr_like(sharer->rewriter->arena, old, args, old->arg_count);
    }
    return expr;
}

static void find_shared(Sharer *sharer, Root *roots, size_t count) {
    size_t nodes = 0;
    for (size_t r = 0; r < count; r++) nodes += (*roots[r].place)->size;
    if (nodes > MOST_NODES) return;
    Terms terms = {&sharer->scratch};
    for (size_t r = 0; r < count; r++) roots[r].term = term_of_expr(&terms, *roots[r].place);
    buffer_free(&terms.description);
    sharer->uses = ARENA_NEW(&sharer->scratch, Use, terms.count);
    for (size_t r = 0; r < count; r++) {
        count_uses(sharer->uses, *roots[r].place, roots[r].term);
        if (roots[r].on_every_row) mark_always(sharer->uses, *roots[r].place, roots[r].term);
    }
    for (size_t r = 0; r < count; r++)
        *roots[r].place = replace_shared(sharer, *roots[r].place, roots[r].term);
}

/* Takes the roots, which are over the columns of *edge. Gives the projection that it put there, if any. */
static Rel *add_layer(Sharer *sharer, Rel **edge) {
    const Rel *input = *edge;
    size_t first = sharer->input_columns = input->column_count;
    sharer->shared = (ExprList){0};
    find_shared(sharer, sharer->roots, sharer->root_count);
    sharer->roots = NULL;
    sharer->root_count = 0;
    ExprList shared = sharer->shared;
    if (shared.count == 0) return NULL;

    Arena *arena = sharer->rewriter->arena;
    Rel *layer = insert_rel(sharer->rewriter, REL_PROJECT, shared.items[0]->pos, edge);
    layer->column_count = first + shared.count;
    layer->columns = ARENA_ARRAY(arena, Column, layer->column_count);
    memcpy(layer->columns, input->columns, first * sizeof(Column));
    layer->projections = columns_of(arena, input, first, shared.count);
    for (size_t s = 0; s < shared.count; s++) {
        layer->columns[first + s] = (Column){"(shared)", shared.items[s]->type};
        layer->projections[first + s] = shared.items[s];
    }
    return layer;
}

static bool add_layers(Sharer *sharer, Rel **edge) {
    Rel *top = add_layer(sharer, edge), *layer = top;
    for (size_t count = 1; layer && count < MOST_LAYERS; count++) {
        for (size_t c = layer->inputs[0]->column_count; c < layer->column_count; c++)
            add_root(sharer, &layer->projections[c], true);
        layer = add_layer(sharer, &layer->inputs[0]);
    }
    return top != NULL;
}

/* A column that no one reads is not computed, so it does not count. */
static void add_projections(Sharer *sharer, Rel *rel, const Usage *usage, bool on_every_row) {
    for (size_t c = 0; c < rel->column_count; c++)
        if (usage->columns[c].id != TYPE_NONE && rel->projections[c]->arg_count > 0)
            add_root(sharer, &rel->projections[c], on_every_row);
}

/* The filter then has the new columns too. */
static bool share_under_filter(Sharer *sharer, Rel *filter) {
    add_root(sharer, &filter->predicate, true);
    if (!add_layers(sharer, &filter->inputs[0])) return false;
    filter->column_count = filter->inputs[0]->column_count;
    filter->columns = filter->inputs[0]->columns;
    return true;
}

static void share_in_filter(Sharer *sharer, Rel *rel) {
    Arena *arena = sharer->rewriter->arena;
    Rel filter = *rel;
    if (!share_under_filter(sharer, &filter)) return;
    filter.id = UNLISTED;
    Rel *copy = arena_copy(arena, &filter, sizeof filter);
    rel->kind = REL_PROJECT;
    rel->inputs = arena_copy(arena, &copy, sizeof copy);
    rel->projections = columns_of(arena, rel, rel->column_count, 0);
}

/* A filter that feeds it alone is done with it, so that SELECT finds what WHERE has computed. */
static void share_in_projection(Sharer *sharer, Rel *rel, const Usage *usage, bool *is_done) {
    Rel *input = rel->inputs[0];
    rel->projections =
        arena_copy(sharer->rewriter->arena, rel->projections, rel->column_count * sizeof(Expr *));
    if (input->kind == REL_FILTER && has_one_consumer(sharer->rewriter, input)) {
        add_projections(sharer, rel, usage, false);
        share_under_filter(sharer, input);
        is_done[input->id] = true;
    }
    add_projections(sharer, rel, usage, true);
    add_layers(sharer, &rel->inputs[0]);
}

void share_subexpressions(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    const Usage *usages = usage_find(plan, &rewriter->scratch);
    bool *is_done = ARENA_NEW(&rewriter->scratch, bool, plan->rel_count);
    Sharer sharer = {rewriter};
    for (size_t i = plan->rel_count; i-- > 0;) {
        Rel *rel = plan->rels[i];
        if (rel->kind == REL_PROJECT)
            share_in_projection(&sharer, rel, &usages[i], is_done);
        else if (rel->kind == REL_FILTER && !is_done[i])
            share_in_filter(&sharer, rel);
        arena_reset(&sharer.scratch);
    }
    arena_free(&sharer.scratch);
}
