/* Runs the passes, and keeps the plan's list of Rels in order between them. */
#include "plan/rewrite.h"

#include "plan/rewrite_internal.h"

Rel *insert_rel(Rewriter *rewriter, RelKind kind, SourcePos pos, Rel **edge) {
    Rel *rel = ARENA_NEW(rewriter->arena, Rel, 1);
    *rel = (Rel){kind, UNLISTED, pos, 1, (*edge)->column_count, .columns = (*edge)->columns};
    rel->inputs = arena_copy(rewriter->arena, edge, sizeof *edge);
    return *edge = rel;
}

Expr **columns_of(Arena *arena, const Rel *rel, size_t count, size_t more) {
    Expr **columns = ARENA_NEW(arena, Expr *, count + more);
    for (size_t c = 0; c < count; c++) columns[c] = expr_column(arena, rel->pos, rel->columns[c].type, c);
    return columns;
}

Expr **input_view(Arena *arena, const Rel *rel, size_t input) {
    if (rel->kind == REL_PROJECT) return rel->projections;
    const Rel *from = rel->inputs[input];
    Expr **columns = columns_of(arena, from, from->column_count, 0);
    Expr **view = ARENA_NEW(arena, Expr *, rel->column_count);
    size_t first = 0;
    switch (rel->kind) {
    case REL_AGGREGATE:
        for (size_t k = 0; k < rel->aggregate.key_count; k++) view[k] = columns[rel->aggregate.keys[k]];
        return rel->aggregate.key_count > 0 ? view : NULL;
    case REL_WINDOW:
        for (size_t k = 0; k < rel->window.key_count; k++)
            view[rel->window.keys[k]] = columns[rel->window.keys[k]];
        return view;
    case REL_JOIN: /* a row that lost its match would come out padded */
        if (rel->join.keeps_unmatched[!input]) return NULL;
        if (input == 1) first = rel->inputs[0]->column_count;
        break;
    case REL_SORT:
        if (rel->sort.offset > 0 || rel->sort.fetch != FETCH_ALL) return NULL;
        break;
    case REL_FILTER:
    case REL_UNION:
    case REL_EXPLODE:
    case REL_REPEAT: break;
    default: return NULL;
    }
    memcpy(view + first, columns, from->column_count * sizeof *view);
    return view;
}

typedef struct RelList {
    size_t count;
    Rel **items;
} RelList;

/* Only added Rels are entered, and few of those stand in a row. */
static void list_rel(Arena *arena, Rel *rel, RelList *list) {
    for (size_t i = 0; i < rel->input_count; i++) {
        Rel *input = rel->inputs[i];
        if (input->id == UNLISTED) list_rel(arena, input, list);
        if (input->kind == REL_FILTER && !input->predicate) rel->inputs[i] = input->inputs[0];
    }
    rel->id = list->count;
    ARENA_PUSH(arena, list->items, list->count, rel);
}

/* Lists the Rels that lead to an output, and counts their consumers. */
static void relist(Rewriter *rewriter) {
    LogicalPlan *plan = rewriter->plan;
    RelList all = {0};
    for (size_t i = 0; i < plan->rel_count; i++) list_rel(&rewriter->scratch, plan->rels[i], &all);
    size_t *consumers = rewriter->consumers = ARENA_NEW(&rewriter->scratch, size_t, all.count);
    for (size_t i = all.count; i-- > 0;) {
        const Rel *rel = all.items[i];
        if (!rel_is_root(rel) && consumers[i] == 0) continue;
        for (size_t input = 0; input < rel->input_count; input++) consumers[rel->inputs[input]->id]++;
    }
    if (all.count > plan->rel_count) plan->rels = ARENA_ARRAY(rewriter->arena, Rel *, all.count);
    plan->rel_count = 0;
    for (size_t i = 0; i < all.count; i++) {
        Rel *rel = all.items[i];
        if (!rel_is_root(rel) && consumers[i] == 0) continue;
        rel->id = plan->rel_count++;
        plan->rels[rel->id] = rel;
        consumers[rel->id] = consumers[i];
    }
}

void rewrite_plan(LogicalPlan *plan, Arena *arena) {
    /* Sharing comes late, since a rowset with several consumers takes no filter and no limit from them. */
    static void (*const passes[])(Rewriter *) = {push_fields,   push_filters,        merge_filters,
                                                 limit_ranks,   rule_out_files,      rule_out_table_files,
                                                 share_rowsets, share_subexpressions};
    Rewriter rewriter = {plan, arena};
    relist(&rewriter);
    for (size_t p = 0; p < COUNT_OF(passes); p++) {
        passes[p](&rewriter);
        arena_reset(&rewriter.scratch);
        relist(&rewriter);
    }
    arena_free(&rewriter.scratch);
}
