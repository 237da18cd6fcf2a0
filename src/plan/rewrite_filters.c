/* Pushes filters towards the sources, a conjunct at a time, in one sweep from the outputs.
 *
 * Only a safe conjunct moves. The others keep their places and their order, so they can only lose rows. What
 * crosses one edge of the plan is bounded, which keeps the sweep linear. */
#include "plan/rewrite_internal.h"

enum {
    MOST_MOVING = 32,        /* conjuncts on one edge */
    MOST_MOVING_NODES = 512, /* in all of them; also the most that merged filters have */
    MOST_GROWTH = 8,         /* nodes that one may take in from projections, and so compute a second time */
};

typedef struct Conjunct {
    Expr *test;
    uint32_t growth;
    bool stays; /* it must be tested above the Rel that it has reached */
} Conjunct;

/* Conjuncts over the columns of *edge, on their way to it. */
typedef struct Moving {
    Rel **edge;
    size_t count, nodes;
    Conjunct *items;
} Moving;

typedef struct Pusher {
    Rewriter *rewriter;
    Moving *arrived; /* by Rel.id */
    Arena scratch;   /* lasts for one Rel */
} Pusher;

static bool is_listed(ExprList list, const Expr *test) {
    for (size_t i = 0; i < list.count; i++)
        if (expr_equal(list.items[i], test)) return true;
    return false;
}

static void place(Pusher *pusher, const Moving *moving, bool all) {
    ExprList tests = {0};
    for (size_t i = 0; i < moving->count; i++)
        if ((all || moving->items[i].stays) && !is_listed(tests, moving->items[i].test))
            ARENA_PUSH(&pusher->scratch, tests.items, tests.count, moving->items[i].test);
    if (tests.count == 0) return;
    Rel *filter = insert_rel(pusher->rewriter, REL_FILTER, tests.items[0]->pos, moving->edge);
    filter->predicate = join_tests(pusher->rewriter->arena, EXPR_AND, tests);
}

static void send(Pusher *pusher, const Moving *moving) {
    const Rel *input = *moving->edge;
    if (has_one_consumer(pusher->rewriter, input))
        pusher->arrived[input->id] = *moving;
    else
        place(pusher, moving, true);
}

/* Adds the conjunct as the view gives it, if that is possible, safe and within bounds. */
static bool offer(Pusher *pusher, Conjunct conjunct, Expr *const *view, Moving *to) {
    if (!view || to->count == MOST_MOVING || to->nodes + conjunct.test->size > MOST_MOVING_NODES)
        return false;
    Expr *test = substitute(pusher->rewriter->arena, conjunct.test, view);
    if (!test) return false;
    size_t growth = (size_t)conjunct.growth + test->size - conjunct.test->size;
    if (growth > MOST_GROWTH || !is_safe(test)) return false;
    to->nodes += test->size;
    ARENA_PUSH(&pusher->rewriter->scratch, to->items, to->count, (Conjunct){test, growth});
    return true;
}

static void offer_all(Pusher *pusher, Moving *from, Expr *const *view, Moving *to) {
    for (size_t i = 0; i < from->count; i++) from->items[i].stays |= !offer(pusher, from->items[i], view, to);
}

/* A test that fails on a null stays where it is, but a copy that lets nulls through can go ahead. */
static void offer_safe_copies(Pusher *pusher, ExprList tests, Expr *const *view, Moving *to) {
    for (size_t i = 0; i < tests.count; i++) {
        Expr *copy = safe_but_for_null(pusher->rewriter->arena, tests.items[i]);
        if (copy) offer(pusher, (Conjunct){copy}, view, to);
    }
}

static void push_past_filter(Pusher *pusher, Rel *rel, Moving *above) {
    Expr **view = input_view(&pusher->scratch, rel, 0);
    Moving below = {&rel->inputs[0]};
    ExprList own = {0};
    add_conjuncts(&pusher->scratch, rel->predicate, &own);
    /* Where nothing can be gained, the order as written is the best guess. */
    bool can_pass = rel->inputs[0]->input_count > 0 && has_one_consumer(pusher->rewriter, rel->inputs[0]);
    size_t kept = 0;
    for (size_t i = 0; i < own.count; i++)
        if (!can_pass || !offer(pusher, (Conjunct){own.items[i]}, view, &below))
            own.items[kept++] = own.items[i];
    if (can_pass && rel->inputs[0]->kind == REL_JOIN)
        offer_safe_copies(pusher, (ExprList){kept, own.items}, view, &below);
    offer_all(pusher, above, can_pass ? view : NULL, &below);
    send(pusher, &below);
    if (kept == 0)
        rel->predicate = NULL;
    else if (kept < own.count)
        rel->predicate = join_tests(pusher->rewriter->arena, EXPR_AND, (ExprList){kept, own.items});
}

static size_t first_column(const Rel *join, size_t side) { return side ? join->inputs[0]->column_count : 0; }

static bool drops_padded_rows(Pusher *pusher, const Rel *join, size_t padded, const Moving *above) {
    Batch row = batch_new(1, join->column_count, &pusher->scratch);
    for (size_t c = 0; c < join->inputs[padded]->column_count; c++)
        row.columns[first_column(join, padded) + c] = vector_repeat(
            join->inputs[padded]->columns[c].type.id, (Value){.is_null = true}, 1, &pusher->scratch);
    for (size_t i = 0; i < above->count; i++)
        if (is_never_true(above->items[i].test, &row, &pusher->scratch)) return true;
    return false;
}

static bool is_equal_bit_for_bit(TypeId id) {
    return type_is_integer(id) || id == TYPE_BOOL || id == TYPE_CHAR || id == TYPE_GUID || id == TYPE_STRING;
}

static bool add_join_key(Arena *arena, Rel *join, const Expr *test) {
    if (!is_operator(test, "==")) return false;
    const Expr *a = test->args[0], *b = test->args[1];
    if (a->kind != EXPR_COLUMN || b->kind != EXPR_COLUMN) return false;
    if (a->type.id != b->type.id || !is_equal_bit_for_bit(a->type.id)) return false;
    uint32_t columns[] = {MIN(a->column, b->column), MAX(a->column, b->column)};
    if (columns[0] >= first_column(join, 1) || columns[1] < first_column(join, 1)) return false;
    for (size_t side = 0; side < 2; side++) {
        size_t count = join->join.key_count;
        ARENA_PUSH(arena, join->join.keys[side], count, columns[side] - first_column(join, side));
    }
    join->join.key_count++;
    return true;
}

static void find_join_keys(Pusher *pusher, Rel *rel, Moving *above) {
    if (rel->join.key_count > 0 || rel->join.keeps_unmatched[0] || rel->join.keeps_unmatched[1]) return;
    rel->join.keys[0] = rel->join.keys[1] = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < above->count; i++)
        if (!add_join_key(pusher->rewriter->arena, rel, above->items[i].test))
            above->items[kept++] = above->items[i];
    above->count = kept;
}

/* One side's keys as the other side's. A row that fails a test of them matches only rows that fail it. */
static Expr **key_view(Pusher *pusher, const Rel *rel, size_t side) {
    const Rel *other = rel->inputs[!side];
    Expr **view = ARENA_NEW(&pusher->scratch, Expr *, rel->column_count);
    for (size_t k = 0; k < rel->join.key_count; k++) {
        uint32_t key = rel->join.keys[!side][k];
        view[first_column(rel, side) + rel->join.keys[side][k]] =
            expr_column(&pusher->scratch, rel->pos, other->columns[key].type, key);
    }
    return view;
}

static bool is_out_of_view(const Expr *node, const void *view) {
    return node->kind == EXPR_COLUMN && !((Expr *const *)view)[node->column];
}

/* A test that follows from a small one and reads only what is in view, or NULL. */
static Expr *implied_test(Pusher *pusher, Expr *test, Expr *const *view) {
    if (!any_node(test, is_out_of_view, view)) return test;
    if (test->kind != EXPR_AND && test->kind != EXPR_OR) return NULL;
    ExprList parts = {0};
    for (size_t a = 0; a < test->arg_count; a++) {
        Expr *part = implied_test(pusher, test->args[a], view);
        if (!part && test->kind == EXPR_OR) return NULL;
        if (part) ARENA_PUSH(&pusher->scratch, parts.items, parts.count, part);
    }
    return parts.count > 0 ? join_tests(pusher->rewriter->arena, test->kind, parts) : NULL;
}

static void push_past_join(Pusher *pusher, Rel *rel, Moving *above) {
    for (size_t side = 0; side < 2; side++)
        if (rel->join.keeps_unmatched[side] && drops_padded_rows(pusher, rel, !side, above))
            rel->join.keeps_unmatched[side] = false;
    find_join_keys(pusher, rel, above);

    Moving below[] = {{&rel->inputs[0]}, {&rel->inputs[1]}};
    for (size_t i = 0; i < above->count; i++) above->items[i].stays = true;
    for (size_t side = 0; side < 2; side++) {
        Expr **view = input_view(&pusher->scratch, rel, side), **across = key_view(pusher, rel, side);
        for (size_t i = 0; view && i < above->count; i++) {
            Conjunct *whole = &above->items[i];
            Conjunct part = {implied_test(pusher, whole->test, view), whole->growth};
            if (!part.test || !offer(pusher, part, view, &below[side])) continue;
            if (part.test == whole->test) whole->stays = false;
            offer(pusher, part, across, &below[!side]);
        }
    }
    for (size_t side = 0; side < 2; side++) send(pusher, &below[side]);
}

static void push_past_other(Pusher *pusher, Rel *rel, Moving *above) {
    for (size_t input = 0; input < rel->input_count; input++) {
        Moving below = {&rel->inputs[input]};
        offer_all(pusher, above, input_view(&pusher->scratch, rel, input), &below);
        send(pusher, &below);
    }
}

void push_filters(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    Pusher pusher = {rewriter, ARENA_NEW(&rewriter->scratch, Moving, plan->rel_count)};
    for (size_t i = plan->rel_count; i-- > 0;) {
        Rel *rel = plan->rels[i];
        Moving *above = &pusher.arrived[i];
        if (rel->kind == REL_FILTER)
            push_past_filter(&pusher, rel, above);
        else if (above->count > 0)
            (rel->kind == REL_JOIN ? push_past_join : push_past_other)(&pusher, rel, above);
        place(&pusher, above, rel->input_count == 0);
        arena_reset(&pusher.scratch);
    }
    arena_free(&pusher.scratch);
}

/* One filter copies the rows that it keeps once, and AND guards as two filters do. */
void merge_filters(Rewriter *rewriter) {
    for (size_t i = 0; i < rewriter->plan->rel_count; i++) {
        Rel *upper = rewriter->plan->rels[i];
        if (upper->kind != REL_FILTER) continue;
        const Rel *lower = upper->inputs[0];
        if (lower->kind != REL_FILTER || !has_one_consumer(rewriter, lower)) continue;
        if ((size_t)lower->predicate->size + upper->predicate->size > MOST_MOVING_NODES) continue;
        ExprList tests = {0};
        add_conjuncts(&rewriter->scratch, lower->predicate, &tests);
        add_conjuncts(&rewriter->scratch, upper->predicate, &tests);
        upper->predicate = join_tests(rewriter->arena, EXPR_AND, tests);
        upper->inputs[0] = lower->inputs[0];
    }
}
