/* A join on any condition, in terms of the engine's joins on keys.
 *
 * An equality between the sides is a key. A term that reads one side filters it or, if that side keeps its
 * unmatched rows, goes into one more key. Any other term filters the pairs. Whether a row is then unmatched
 * depends only on the values that the condition reads, so those that the pairs lack are the unmatched ones.
 */
#include "bind/sql_lowering.h"
#include "expr/builtin.h"
#include "expr/inspect.h"

typedef struct Pairing {
    Formula *f;
    Rel *sides[2];
    const uint32_t *places; /* for each column of both, its index in its own side */
    Items keys[2];
    Terms own[2], shared;
} Pairing;

void sql_add_terms(Binder *binder, Terms *terms, Expr *condition) {
    Terms waiting = {0};
    for (; condition; condition = waiting.count ? waiting.items[--waiting.count] : NULL) {
        if (condition->kind != EXPR_AND) ARENA_PUSH(binder->arena, terms->items, terms->count, condition);
        for (size_t a = condition->kind == EXPR_AND ? condition->arg_count : 0; a-- > 0;)
            ARENA_PUSH(binder->arena, waiting.items, waiting.count, condition->args[a]);
    }
}

static Expr *all_of(Formula *f, Terms terms) {
    Expr *all = terms.count ? terms.items[0] : formula_bool(f, true);
    for (size_t t = 1; t < terms.count; t++) all = formula_binary(f, all, BINARY_AND, terms.items[t]);
    return all;
}

Rel *sql_add_filter(Formula *f, Rel *rel, Terms terms) {
    return terms.count ? add_filter(f->binder, rel, all_of(f, terms)) : rel;
}

Expr *sql_move_columns(Arena *arena, Expr *expr, const uint32_t *places) {
    Expr *moved = expr;
    for (Expr **link = &moved;; link = &(*link)->args[0]) {
        Expr *step = *link = arena_copy(arena, *link, sizeof(Expr));
        if (step->kind == EXPR_COLUMN) step->column = places[step->column];
        if (step->arg_count == 0) return moved;
        step->args = arena_copy(arena, step->args, step->arg_count * sizeof *step->args);
        for (size_t a = 1; a < step->arg_count; a++)
            step->args[a] = sql_move_columns(arena, step->args[a], places);
    }
}

typedef struct SideOf {
    const Pairing *pairing;
    int side;
} SideOf;

static bool is_column_of(const Expr *node, const void *context) {
    const SideOf *wanted = context;
    return node->kind == EXPR_COLUMN &&
           (node->column >= wanted->pairing->sides[0]->column_count) == wanted->side;
}

static bool reads_side(const Pairing *p, const Expr *expr, int side) {
    return any_node(expr, is_column_of, &(SideOf){p, side});
}

static Expr *within_side(const Pairing *p, Expr *expr) {
    return sql_move_columns(p->f->binder->arena, expr, p->places);
}

/* Keys match null with null, so `guarded` is the side whose null keys are ruled out. */
static bool add_key(Pairing *p, const Expr *term, int guarded) {
    Binder *binder = p->f->binder;
    Expr *operands[2];
    bool nulls_match;
    if (!sql_is_equality(term, &operands[0], &operands[1], &nulls_match)) return false;
    bool is_swapped = reads_side(p, operands[0], 1);
    if (reads_side(p, operands[is_swapped], 1) || reads_side(p, operands[!is_swapped], 0)) return false;
    for (int side = 0; side < 2; side++) {
        Expr *key = within_side(p, operands[side != is_swapped]);
        items_add(binder, &p->keys[side], UNNAMED, key_form_of(binder, key));
        if (side == guarded && !nulls_match)
            ARENA_PUSH(binder->arena, p->own[side].items, p->own[side].count, formula_is_not_null(p->f, key));
    }
    return true;
}

static Pairing sort_terms(Formula *f, Rel *const sides[2], Terms terms, int guarded) {
    Arena *arena = f->binder->arena;
    size_t left = sides[0]->column_count, count = left + sides[1]->column_count;
    uint32_t *places = ARENA_NEW(arena, uint32_t, count);
    for (size_t c = 0; c < count; c++) places[c] = c < left ? c : c - left;
    Pairing p = {f, {sides[0], sides[1]}, places};
    for (size_t t = 0; t < terms.count; t++) {
        Expr *term = terms.items[t];
        bool reads_left = reads_side(&p, term, 0);
        if (!reads_left || !reads_side(&p, term, 1))
            ARENA_PUSH(arena, p.own[!reads_left].items, p.own[!reads_left].count, within_side(&p, term));
        else if (!add_key(&p, term, guarded))
            ARENA_PUSH(arena, p.shared.items, p.shared.count, term);
    }
    return p;
}

/* The engine finds unmatched rows only by keys, so with `needs_key` there is always one. */
static void apply_own_terms(Pairing *p, const bool keeps[2], bool needs_key) {
    Formula *f = p->f;
    needs_key &= p->keys[0].count == 0;
    for (int side = 0; side < 2; side++) {
        needs_key |= keeps[side] && p->own[side].count;
        if (keeps[side]) continue;
        p->sides[side] = sql_add_filter(f, p->sides[side], p->own[side]);
        p->own[side].count = 0;
    }
    for (int side = 0; side < 2 && needs_key; side++)
        items_add(f->binder, &p->keys[side], UNNAMED,
                  formula_choose(f, all_of(f, p->own[side]), formula_long(f, 0), formula_long(f, 1 + side)));
}

static Rel *add_pairs(Pairing *p, const bool keeps[2]) {
    Formula *f = p->f;
    Binder *binder = f->binder;
    apply_own_terms(p, keeps, keeps[0] || keeps[1]);
    JoinRel join = {{keeps[0], keeps[1]}, p->keys[0].count};
    Rel *inputs[2] = {p->sides[0], p->sides[1]};
    for (int side = 0; side < 2; side++)
        join.keys[side] = place_operands(binder, f->pos, &inputs[side], &p->keys[side]);
    Rel *rel = add_join(binder, f->pos, inputs[0], inputs[1], join);
    Items columns = items_of(binder, rel, p->sides[0]->column_count);
    for (size_t c = 0; c < p->sides[1]->column_count; c++)
        items_add(binder, &columns, p->sides[1]->columns[c].name,
                  formula_column(f, rel, inputs[0]->column_count + c));
    return sql_add_filter(f, add_projection(binder, f->pos, rel, &columns), p->shared);
}

/* Whether it is a column, or a field or the like of one, that can be computed for any row. */
static bool is_part_of_column(const Expr *expr) {
    for (; expr->kind == EXPR_CALL && expr->arg_count > 0; expr = expr->args[0]) {
        if (!builtin_at(expr->function)->never_fails) return false;
        for (size_t a = 1; a < expr->arg_count; a++)
            if (expr->args[a]->kind != EXPR_CONSTANT) return false;
    }
    return expr->kind == EXPR_COLUMN;
}

static void find_read_values(const Pairing *p, Expr *expr, int side, Items *values) {
    for (; !is_part_of_column(expr); expr = expr->args[0]) {
        if (expr->arg_count == 0) return;
        for (size_t a = 1; a < expr->arg_count; a++) find_read_values(p, expr->args[a], side, values);
    }
    if (reads_side(p, expr, side)) items_hold(p->f->binder, values, expr);
}

/* The rows of a side that are among the pairs, or that are not. */
static Rel *find_in_pairs(const Pairing *p, Rel *rows, int side, Terms terms, Rel *pairs, bool is_anti) {
    Items keys[2] = {0};
    for (size_t t = 0; t < terms.count; t++) find_read_values(p, terms.items[t], side, &keys[1]);
    for (size_t k = 0; k < keys[1].count; k++)
        items_add(p->f->binder, &keys[0], UNNAMED, within_side(p, keys[1].values[k]));
    return add_semijoin(p->f, (Rel *[]){rows, pairs}, keys, is_anti);
}

static Rel *pad_side(Formula *f, Rel *rows, size_t first, const Rel *pairs) {
    Items columns = {0};
    for (size_t c = 0; c < pairs->column_count; c++)
        items_add(f->binder, &columns, pairs->columns[c].name,
                  c - first < rows->column_count ? formula_column(f, rows, c - first)
                                                 : formula_null(f, pairs->columns[c].type));
    return add_projection(f->binder, f->pos, rows, &columns);
}

static Rel *add_unmatched(const Pairing *p, Rel *const sides[2], Terms terms, const bool keeps[2],
                          Rel *pairs) {
    Rel *parts[3] = {pairs};
    size_t count = 1;
    for (int side = 0; side < 2; side++)
        if (keeps[side])
            parts[count++] = pad_side(p->f, find_in_pairs(p, sides[side], side, terms, pairs, true),
                                      side ? sides[0]->column_count : 0, pairs);
    if (count == 1) return pairs;
    Rel *rel = add_rel(p->f->binder, REL_UNION, p->f->pos, parts, count);
    rel->column_count = pairs->column_count;
    rel->columns = sql_typed_columns(p->f->binder, pairs);
    return sql_settle_columns(p->f->binder, rel);
}

Rel *sql_add_join(Formula *f, Rel *const sides[2], Terms terms, const JoinSource *how) {
    bool is_anti = how->kind == JOIN_ANTISEMI;
    Pairing p = sort_terms(f, sides, terms, !how->keeps[1]);
    if (p.shared.count > 0) {
        Rel *pairs = add_pairs(&p, (bool[]){false, false});
        if (how->kind == JOIN_PAIRS) return add_unmatched(&p, sides, terms, how->keeps, pairs);
        return find_in_pairs(&p, sides[0], 0, terms, pairs, is_anti);
    }
    if (how->kind == JOIN_PAIRS) return add_pairs(&p, how->keeps);
    apply_own_terms(&p, (bool[]){is_anti, false}, true);
    return add_semijoin(f, p.sides, p.keys, is_anti);
}
