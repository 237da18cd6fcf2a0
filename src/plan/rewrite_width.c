/* An unused column keeps its place, and so costs a little in every batch. Where a flow's input has keys that
 * are data, there can be as many columns as rows. So a very wide input, and the filters and projections over
 * it, lose those places. Any other kind of rowset takes all columns of its inputs. */
#include "plan/rewrite_width.h"

#include "column/shape.h"

enum { MOST_IDLE_COLUMNS = 1024 };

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

/* The columns of a Rel, which the filters over it share. */
typedef struct Narrowing {
    Arena *arena;
    bool *is_kept;
    uint32_t *places; /* the new number of each that is kept */
} Narrowing;

static Narrowing start_narrowing(Rewriter *rewriter, const Rel *rel, const Rel *input) {
    bool *is_kept = ARENA_ARRAY(&rewriter->scratch, bool, rel->column_count);
    for (size_t c = 0; c < rel->column_count;
         c++) /* the reader tests the timestamp, even if it is not used */
        is_kept[c] =
            rel == input ? type_contains(rel->columns[c].type, TYPE_DATETIME) : rel->kind != REL_PROJECT;
    return (Narrowing){rewriter->arena, is_kept,
                       ARENA_ARRAY(&rewriter->scratch, uint32_t, rel->column_count)};
}

static void mark_inputs(const Narrowing *all, const Rel *rel) {
    for (size_t i = 0; i < rel->input_count; i++) {
        bool *is_kept = all[rel->inputs[i]->id].is_kept;
        if (rel->kind == REL_FILTER) {
            expr_mark_columns(rel->predicate, is_kept);
        } else if (rel->kind == REL_PROJECT) {
            for (size_t c = 0; c < rel->column_count; c++)
                if (all[rel->id].is_kept[c]) expr_mark_columns(rel->projections[c], is_kept);
        } else {
            memset(is_kept, true, rel->inputs[i]->column_count);
        }
    }
}

static Expr *moved_column(void *context, Expr *node) {
    const Narrowing *input = context;
    if (node->kind != EXPR_COLUMN) return NULL;
    return expr_column(input->arena, node->pos, node->type, input->places[node->column]);
}

static void narrow(Rewriter *rewriter, Narrowing *all, Rel *rel) {
    const Narrowing *own = &all[rel->id];
    Narrowing *input = rel->input_count ? &all[rel->inputs[0]->id] : NULL;
    size_t count = 0;
    for (size_t c = 0; c < rel->column_count; count += own->is_kept[c++]) own->places[c] = count;
    Column *columns = ARENA_ARRAY(rewriter->arena, Column, count);
    Expr **values = ARENA_ARRAY(rewriter->arena, Expr *, count);
    for (size_t c = 0; c < rel->column_count; c++) {
        if (!own->is_kept[c]) continue;
        columns[own->places[c]] = rel->columns[c];
        if (rel->kind == REL_PROJECT)
            values[own->places[c]] = replace_nodes(rewriter, rel->projections[c], moved_column, input);
    }
    rel->columns = columns;
    rel->column_count = count;
    if (rel->kind == REL_PROJECT) rel->projections = values;
    if (rel->kind == REL_FILTER)
        rel->predicate = replace_nodes(rewriter, rel->predicate, moved_column, input);
}

void drop_unused_columns(Rewriter *rewriter, Rel *input) {
    if (input->column_count <= MOST_IDLE_COLUMNS) return;
    const LogicalPlan *plan = rewriter->plan;
    Narrowing *all = ARENA_ARRAY(&rewriter->scratch, Narrowing, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        all[i] = rel->kind == REL_FILTER ? all[rel->inputs[0]->id] : start_narrowing(rewriter, rel, input);
    }
    for (size_t i = plan->rel_count; i-- > 0;) mark_inputs(all, plan->rels[i]);
    for (size_t i = 0; i < plan->rel_count; i++) narrow(rewriter, all, plan->rels[i]);
    input->extract.projection_count = input->column_count; /* all its items are alike */
}
