/* Rules out the files of an EXTRACT whose rows would all be dropped for the values in their paths.
 *
 * Each rowset gets the routes that its rows take to the outputs, with the filters and the changes of columns
 * on the way. A file's values are sent along these, and the file is kept if they may reach an end. No
 * expression moves, so shared rowsets and tests that can fail are no obstacle. */
#include "plan/rewrite_internal.h"

/* One step: a test, a change of columns, or a fork. A row that comes to NULL is needed. */
typedef struct Route {
    const Expr *test;
    Expr *const *view;
    size_t view_count;
    const struct Route *next, *other;
    bool may_fail; /* something that can fail runs on a row before its last test is done */
} Route;

static const Route dead_end;

typedef struct Attempt {
    const Route *route;
    Batch known;
} Attempt;

static bool reads_marked(const Expr *node, const void *marks) {
    return node->kind == EXPR_COLUMN && ((const bool *)marks)[node->column];
}

static void mark_path_columns(Arena *arena, const Rel *rel, bool **marks) {
    bool *own = ARENA_NEW(arena, bool, rel->column_count), any = false;
    for (size_t c = 0; rel->kind == REL_EXTRACT && rel->extract.path_values && c < rel->column_count; c++)
        any |= own[c] = rel->extract.path_values[c] >= 0;
    for (size_t input = 0; input < rel->input_count; input++) {
        const bool *below = marks[rel->inputs[input]->id];
        Expr **view = below ? input_view(arena, rel, input) : NULL;
        for (size_t c = 0; view && c < rel->column_count; c++)
            any |= own[c] |= view[c] && any_node(view[c], reads_marked, below);
    }
    marks[rel->id] = any ? own : NULL;
}

static const Route *new_route(Arena *arena, Route route) {
    route.may_fail |= (route.next && route.next->may_fail) || (route.other && route.other->may_fail);
    return arena_copy(arena, &route, sizeof route);
}

static const Route *route_through_filter(Arena *arena, const Rel *rel, const bool *from_path,
                                         const Route *next) {
    Batch unknown = batch_new(1, rel->column_count, arena);
    Route step = {.next = next, .may_fail = !is_safe(rel->predicate)};
    if (is_never_true(rel->predicate, &unknown, arena))
        step.next = &dead_end;
    else if (from_path && any_node(rel->predicate, reads_marked, from_path))
        step.test = rel->predicate;
    bool adds_nothing = !step.test && (!step.next || step.next->may_fail || !step.may_fail);
    return adds_nothing ? step.next : new_route(arena, step);
}

/* The route from an input through the Rel, and on by `next`. */
static const Route *route_through(Arena *arena, const Rel *rel, size_t input, const bool *from_path,
                                  const Route *next) {
    if (rel->kind == REL_FILTER) return route_through_filter(arena, rel, from_path, next);
    if (!next || rel->kind == REL_UNION) return next;
    /* A group that loses only some of its rows has values that the script never gave it. */
    if ((rel->kind == REL_AGGREGATE || rel->kind == REL_WINDOW) && next->may_fail) return NULL;
    Route step = {.view = input_view(arena, rel, input), .view_count = rel->column_count, .next = next};
    if (!step.view) return NULL;
    for (size_t c = 0; c < step.view_count; c++) step.may_fail |= step.view[c] && !is_safe(step.view[c]);
    return new_route(arena, step);
}

static const Route *either(Arena *arena, const Route *a, const Route *b) {
    if (!a || !b) return NULL;
    if (a == &dead_end || a == b) return b;
    return b == &dead_end ? a : new_route(arena, (Route){.next = a, .other = b});
}

static Batch seen_through(const Route *route, const Batch *known, Arena *scratch) {
    Batch seen = batch_new(1, route->view_count, scratch);
    for (size_t c = 0; c < route->view_count; c++)
        if (route->view[c]) seen.columns[c] = known_value(route->view[c], known, scratch);
    return seen;
}

static bool may_be_needed(Attempt at, size_t most_steps, Arena *scratch) {
    Buffer untried = {0};
    for (; at.route && most_steps > 0; most_steps--) {
        const Route *route = at.route;
        if (route == &dead_end || (route->test && is_never_true(route->test, &at.known, scratch))) {
            if (untried.size == 0) break;
            untried.size -= sizeof at;
            memcpy(&at, untried.bytes + untried.size, sizeof at);
            continue;
        }
        if (route->other) buffer_append(&untried, &(Attempt){route->other, at.known}, sizeof at);
        if (route->view) at.known = seen_through(route, &at.known, scratch);
        at.route = route->next;
    }
    buffer_free(&untried);
    return !at.route || most_steps == 0;
}

static void keep_needed_files(Rewriter *rewriter, Rel *rel, const Route *route, size_t most_steps) {
    ExtractRel *extract = &rel->extract;
    InputFile *kept = NULL;
    size_t count = 0;
    Arena scratch = {0};
    for (size_t f = 0; f < extract->file_count; f++) {
        Batch known = batch_new(1, rel->column_count, &scratch);
        for (size_t c = 0; c < rel->column_count; c++)
            if (extract->path_values[c] >= 0)
                known.columns[c] = vector_repeat(
                    rel->columns[c].type.id, extract->files[f].values[extract->path_values[c]], 1, &scratch);
        if (may_be_needed((Attempt){route, known}, most_steps, &scratch))
            ARENA_PUSH(rewriter->arena, kept, count, extract->files[f]);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    if (count < extract->file_count && extract->guesses && extract->guesses[0] != GUESS_VERIFIED)
        rewriter->plan->drops_guessed_files = true;
    extract->files = kept;
    extract->file_count = count;
}

/* For one file. Routes that part and meet again can be too many to try, and thousands of EXTRACTs can each
 * have thousands of steps ahead. */
static size_t step_limit(const LogicalPlan *plan) {
    enum { LEAST_STEPS = 256, STEPS_FOR_EACH_EDGE = 64 };
    size_t edges = 0, extracts = 0;
    for (size_t i = 0; i < plan->rel_count; i++) {
        edges += plan->rels[i]->input_count;
        extracts += plan->rels[i]->kind == REL_EXTRACT;
    }
    return LEAST_STEPS + STEPS_FOR_EACH_EDGE * edges / MAX(extracts, 1);
}

void rule_out_files(Rewriter *rewriter) {
    const LogicalPlan *plan = rewriter->plan;
    Arena *arena = &rewriter->scratch;
    bool **from_path = ARENA_NEW(arena, bool *, plan->rel_count);
    const Route **routes = ARENA_NEW(arena, const Route *, plan->rel_count);
    size_t most_steps = step_limit(plan);
    for (size_t i = 0; i < plan->rel_count; i++) {
        mark_path_columns(arena, plan->rels[i], from_path);
        routes[i] = plan->rels[i]->kind == REL_OUTPUT ? NULL : &dead_end;
    }
    for (size_t i = plan->rel_count; i-- > 0;) {
        Rel *rel = plan->rels[i];
        /* Every row of a flow's input is checked. */
        if (rel->kind == REL_EXTRACT && routes[i] && !rel->extract.format.is_flow)
            keep_needed_files(rewriter, rel, routes[i], most_steps);
        for (size_t input = 0; input < rel->input_count; input++) {
            uint32_t id = rel->inputs[input]->id;
            const Route *route = route_through(arena, rel, input, from_path[id], routes[i]);
            routes[id] = either(arena, routes[id], route);
        }
    }
}
