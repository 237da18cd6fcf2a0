/* An unused column keeps its place, and so costs a little in every batch. Where a flow's input has keys that
 * are data, there can be as many columns as rows. So the plan of a very wide input loses those places.
 *
 * A sweep from the outputs marks the columns to keep, and a sweep back numbers them anew. A kind of Rel that
 * is not named here keeps all columns of its inputs. */
#include "column/shape.h"
#include "plan/rewrite_internal.h"

enum { MOST_IDLE_COLUMNS = 1024 };

/* The columns of one Rel. */
typedef struct Narrowing {
    Rewriter *rewriter;
    size_t count; /* as it was */
    bool *is_kept;
    uint32_t *places; /* the new number of each that is kept; NULL in the first sweep */
} Narrowing;

/* Whether its columns start with those of its inputs. */
static bool passes_columns(const Rel *rel) {
    return rel->kind == REL_FILTER || rel->kind == REL_SORT || rel->kind == REL_JOIN ||
           rel->kind == REL_WINDOW || rel->kind == REL_EXPLODE;
}

static Narrowing start_narrowing(Rewriter *rewriter, const Rel *rel, const Rel *flow) {
    size_t optional = rel == flow || rel->kind == REL_PROJECT ? rel->column_count : 0;
    for (size_t i = 0; passes_columns(rel) && i < rel->input_count; i++)
        optional += rel->inputs[i]->column_count;
    bool *is_kept = ARENA_ARRAY(&rewriter->scratch, bool, rel->column_count);
    /* The reader tests the timestamp even if it is not used. */
    for (size_t c = 0; c < rel->column_count; c++)
        is_kept[c] = c >= optional || (rel == flow && type_contains(rel->columns[c].type, TYPE_DATETIME));
    return (Narrowing){rewriter, rel->column_count, is_kept};
}

/* These serve both sweeps: they mark a column in the first, and give its new number in the second. */
static uint32_t use_column(const Narrowing *input, uint32_t column) {
    input->is_kept[column] = true;
    return input->places ? input->places[column] : column;
}

static uint32_t *use_columns(const Narrowing *input, const uint32_t *columns, size_t count) {
    uint32_t *used = ARENA_ARRAY(input->rewriter->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) used[i] = use_column(input, columns[i]);
    return used;
}

static Expr *use_node(void *context, Expr *node) {
    const Narrowing *input = context;
    if (node->kind != EXPR_COLUMN) return NULL;
    uint32_t column = use_column(input, node->column);
    return column == node->column ? node : expr_column(input->rewriter->arena, node->pos, node->type, column);
}

static void use_in_aggregate(const Narrowing *input, AggregateRel *rel) {
    rel->keys = use_columns(input, rel->keys, rel->key_count);
    Aggregate *all = rel->aggregates =
        arena_copy(input->rewriter->arena, rel->aggregates, rel->aggregate_count * sizeof(Aggregate));
    for (size_t a = 0; a < rel->aggregate_count; a++)
        if (all[a].kind != AGGREGATE_COUNT_ROWS) all[a].column = use_column(input, all[a].column);
}

static SortKey *use_sort_keys(const Narrowing *input, const SortKey *keys, size_t count) {
    SortKey *used = arena_copy(input->rewriter->arena, keys, count * sizeof *keys);
    for (size_t k = 0; k < count; k++) used[k].column = use_column(input, keys[k].column);
    return used;
}

static void use_in_window(const Narrowing *input, WindowRel *rel) {
    rel->keys = use_columns(input, rel->keys, rel->key_count);
    rel->sort_keys = use_sort_keys(input, rel->sort_keys, rel->sort_key_count);
    rel->functions =
        arena_copy(input->rewriter->arena, rel->functions, rel->function_count * sizeof(WindowFunction));
    for (size_t f = 0; f < rel->function_count; f++) {
        WindowFunction *function = &rel->functions[f];
        if (window_has_argument(function))
            function->aggregate.column = use_column(input, function->aggregate.column);
        for (size_t c = 0; function->range.is_set && c < RANGE_COLUMNS; c++)
            function->range.columns[c].column = use_column(input, function->range.columns[c].column);
    }
}

static void use_in_projection(Narrowing *input, const Narrowing *own, Rel *rel) {
    Expr **values = ARENA_ARRAY(input->rewriter->arena, Expr *, rel->column_count);
    for (size_t c = 0; c < own->count; c++)
        if (own->is_kept[c])
            values[use_column(own, c)] = replace_nodes(input->rewriter, rel->projections[c], use_node, input);
    rel->projections = values;
}

static void use_input(Narrowing *all, Rel *rel, size_t side) {
    Narrowing *input = &all[rel->inputs[side]->id];
    switch (rel->kind) {
    case REL_FILTER: rel->predicate = replace_nodes(input->rewriter, rel->predicate, use_node, input); break;
    case REL_PROJECT: use_in_projection(input, &all[rel->id], rel); break;
    case REL_AGGREGATE: use_in_aggregate(input, &rel->aggregate); break;
    case REL_SORT: rel->sort.keys = use_sort_keys(input, rel->sort.keys, rel->sort.key_count); break;
    case REL_WINDOW: use_in_window(input, &rel->window); break;
    case REL_JOIN:
        rel->join.keys[side] = use_columns(input, rel->join.keys[side], rel->join.key_count);
        break;
    case REL_EXPLODE:
        rel->explode.arrays = use_columns(input, rel->explode.arrays, rel->explode.array_count);
        break;
    default: memset(input->is_kept, true, input->count);
    }
}

/* A column that is passed on is kept on both sides, or on neither. */
static void match_passed_columns(const Narrowing *all, const Rel *rel) {
    bool *is_kept = all[rel->id].is_kept;
    for (size_t i = 0; passes_columns(rel) && i < rel->input_count; i++) {
        const Narrowing *input = &all[rel->inputs[i]->id];
        for (size_t c = 0; c < input->count; c++, is_kept++) *is_kept = input->is_kept[c] |= *is_kept;
    }
}

static void narrow(Narrowing *own, Rel *rel) {
    size_t count = 0;
    own->places = ARENA_ARRAY(&own->rewriter->scratch, uint32_t, own->count);
    for (size_t c = 0; c < own->count; count += own->is_kept[c++]) own->places[c] = count;
    Column *columns = ARENA_ARRAY(own->rewriter->arena, Column, count);
    for (size_t c = 0; c < own->count; c++)
        if (own->is_kept[c]) columns[own->places[c]] = rel->columns[c];
    rel->columns = columns;
    rel->column_count = count;
}

void drop_unused_columns(Rewriter *rewriter, Rel *input) {
    if (input->column_count <= MOST_IDLE_COLUMNS) return;
    Rel **rels = rewriter->plan->rels;
    size_t count = rewriter->plan->rel_count;
    Narrowing *all = ARENA_ARRAY(&rewriter->scratch, Narrowing, count);
    for (size_t r = 0; r < count; r++) all[r] = start_narrowing(rewriter, rels[r], input);
    for (size_t r = count; r-- > 0;) {
        match_passed_columns(all, rels[r]);
        for (size_t side = 0; side < rels[r]->input_count; side++) use_input(all, rels[r], side);
    }
    for (size_t r = 0; r < count; r++) {
        match_passed_columns(all, rels[r]);
        narrow(&all[r], rels[r]);
        for (size_t side = 0; side < rels[r]->input_count; side++) use_input(all, rels[r], side);
    }
    input->extract.projection_count = input->column_count; /* its items are all alike so far */
}
