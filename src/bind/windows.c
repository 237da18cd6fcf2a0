/* The REL_WINDOWs of one SELECT: one for each pair of PARTITION BY and ORDER BY.
 *
 * Functions are gathered while the select list is bound, and are numbered as they come, after the columns of
 * the rows. The Rels are made last, and a projection puts their results in that order. */
#include <stdlib.h>

#include "bind/user_operator.h"

/* Windows that do not read each other's results. */
typedef struct Layer {
    Items operands; /* what the WindowRels count their input's columns in, until they are made */
    size_t count;
    Window **windows; /* those with one PARTITION BY are neighbours */
} Layer;

struct Window {
    Windows *owner;
    Layer *layer;
    SourcePos pos;
    WindowRel rel;
    Lookup by_operand; /* of its functions */
    uint32_t *results; /* each function's place among the owner's columns */
};

struct Windows {
    Scope rows;
    Layer layers[2];
    size_t result_count;
    Type *results;
    size_t user_count;
    UserWindow *users;
};

Windows *windows_start(Binder *binder, const Scope *rows) {
    Windows *windows = ARENA_NEW(binder->arena, Windows, 1);
    windows->rows = *rows;
    return windows;
}

const Scope *windows_rows(const Windows *windows) { return &windows->rows; }
bool window_is_sorted(const Window *window) { return window->rel.sort_key_count > 0; }

static int compare_columns(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Constants are left out, as they part and order nothing. */
static WindowRel hold_keys(Binder *binder, Items *operands, const WindowKeys *keys) {
    WindowRel rel = {0};
    for (size_t i = 0; i < keys->key_count; i++)
        if (keys->keys[i]->kind != EXPR_CONSTANT)
            ARENA_PUSH(binder->arena, rel.keys, rel.key_count,
                       items_hold(binder, operands, key_form_of(binder, keys->keys[i])));
    if (keys->needs_key && rel.key_count == 0)
        ARENA_PUSH(binder->arena, rel.keys, rel.key_count,
                   items_hold(binder, operands, formula_bool(&(Formula){binder}, true)));
    if (rel.key_count > 1) qsort(rel.keys, rel.key_count, sizeof *rel.keys, compare_columns);
    for (size_t i = 0; i < keys->sort_key_count; i++) {
        bool is_needed = keys->needs_sort_key && rel.sort_key_count == 0 && i + 1 == keys->sort_key_count;
        if (keys->sort_keys[i]->kind == EXPR_CONSTANT && !is_needed) continue;
        ARENA_PUSH(binder->arena, rel.sort_keys, rel.sort_key_count,
                   hold_sort_key(binder, operands, keys->sort_keys[i], &keys->directions[i]));
    }
    return rel;
}

static bool same_partitions(const WindowRel *a, const WindowRel *b) {
    return a->key_count == b->key_count &&
           (a->key_count == 0 || memcmp(a->keys, b->keys, a->key_count * sizeof *a->keys) == 0);
}

static bool same_order(const WindowRel *a, const WindowRel *b) {
    if (a->sort_key_count != b->sort_key_count) return false;
    for (size_t i = 0; i < a->sort_key_count; i++)
        if (a->sort_keys[i].column != b->sort_keys[i].column ||
            a->sort_keys[i].descending != b->sort_keys[i].descending ||
            a->sort_keys[i].nulls_first != b->sort_keys[i].nulls_first)
            return false;
    return true;
}

Status windows_find(Binder *binder, Windows *windows, const WindowKeys *keys, SourcePos pos,
                    Window **window) {
    Layer *layer = &windows->layers[keys->is_late];
    Window wanted = {windows, layer, pos, hold_keys(binder, &layer->operands, keys)};
    size_t place = layer->count;
    for (size_t i = 0; i < layer->count; i++) {
        *window = layer->windows[i];
        if (!same_partitions(&(*window)->rel, &wanted.rel)) continue;
        if (same_order(&(*window)->rel, &wanted.rel)) return STATUS_OK;
        place = i + 1;
    }
    if (layer->count == PASS_LIMIT)
        return compile_error(pos, "this SELECT has more than the limit of 1,000 different windows");
    *window = arena_copy(binder->arena, &wanted, sizeof wanted);
    ARENA_PUSH(binder->arena, layer->windows, layer->count, NULL);
    for (size_t i = layer->count - 1; i > place; i--) layer->windows[i] = layer->windows[i - 1];
    layer->windows[place] = *window;
    return STATUS_OK;
}

static bool same_function(const WindowFunction *a, const WindowFunction *b) {
    for (size_t c = 0; c < RANGE_COLUMNS; c++)
        if (a->range.columns[c].column != b->range.columns[c].column) return false;
    return a->kind == b->kind && a->aggregate.kind == b->aggregate.kind &&
           a->aggregate.column == b->aggregate.column && a->first == b->first && a->last == b->last &&
           a->range.is_set == b->range.is_set && a->range.has_peers == b->range.has_peers;
}

SortKey window_hold(Binder *binder, Window *window, Expr *value, const OrderKey *direction) {
    return hold_sort_key(binder, &window->layer->operands, value, direction);
}

Expr *window_add(Binder *binder, Window *window, WindowFunction function, Expr *argument) {
    Windows *windows = window->owner;
    WindowRel *rel = &window->rel;
    Type type = function.kind == WINDOW_AGGREGATE ? aggregate_type(function.aggregate.kind, argument)
                : argument                        ? type_nullable(argument->type)
                                                  : type_of(TYPE_LONG);
    if (argument) function.aggregate.column = items_hold(binder, &window->layer->operands, argument);
    size_t count = rel->function_count, index = count;
    FOR_EACH_CANDIDATE(i, &window->by_operand, function.aggregate.column) {
        if (same_function(&rel->functions[i], &function)) index = i;
    }
    if (index == count) {
        lookup_add(binder->arena, &window->by_operand, function.aggregate.column);
        ARENA_PUSH(binder->arena, window->results, count,
                   windows->rows.rel->column_count + windows->result_count);
        ARENA_PUSH(binder->arena, rel->functions, rel->function_count, function);
        ARENA_PUSH(binder->arena, windows->results, windows->result_count, type);
    }
    return expr_column(binder->arena, function.aggregate.pos, type, window->results[index]);
}

Expr *windows_add_user(Binder *binder, Windows *windows, UserWindow window) {
    const UserAggregate *aggregate = window.aggregate;
    window.column = windows->rows.rel->column_count + windows->result_count;
    ARENA_PUSH(binder->arena, windows->users, windows->user_count, window);
    ARENA_PUSH(binder->arena, windows->results, windows->result_count, aggregate->result);
    return expr_column(binder->arena, aggregate->pos, aggregate->result, window.column);
}

/* Points those of `columns` that are this window's results at the new Rel. */
static Rel *add_window(Binder *binder, Window *window, Rel *input, const uint32_t *places, Items *columns) {
    Rel *rel = add_rel_over(binder, REL_WINDOW, window->pos, input);
    WindowRel *made = &rel->window;
    *made = window->rel;
    for (size_t i = 0; i < made->key_count; i++) made->keys[i] = places[made->keys[i]];
    for (size_t i = 0; i < made->sort_key_count; i++)
        made->sort_keys[i].column = places[made->sort_keys[i].column];
    Column *results = widen_rel(binder, rel, made->function_count);
    for (size_t i = 0; i < made->function_count; i++) {
        WindowFunction *function = &made->functions[i];
        if (window_has_argument(function)) function->aggregate.column = places[function->aggregate.column];
        for (size_t c = 0; function->range.is_set && c < RANGE_COLUMNS; c++)
            function->range.columns[c].column = places[function->range.columns[c].column];
        results[i] = columns->columns[window->results[i]];
        columns->values[window->results[i]] =
            expr_column(binder->arena, window->pos, results[i].type, input->column_count + i);
    }
    return rel;
}

static size_t count_aggregates(const Window *window) {
    size_t count = 0;
    for (size_t i = 0; i < window->rel.function_count; i++)
        count += window->rel.functions[i].kind == WINDOW_AGGREGATE;
    return count;
}

/* Aggregates of whole partitions are the same in any order, so they can join those of a sorted window and
 * save a pass. One that has only ranks is left alone, as a filter may yet limit it. */
static void share_pass(Binder *binder, Window *unsorted, Window *sorted) {
    WindowRel *from = &unsorted->rel, *to = &sorted->rel;
    if (window_is_sorted(unsorted) || !window_is_sorted(sorted) || from->key_count == 0 ||
        !same_partitions(from, to) || count_aggregates(unsorted) < from->function_count ||
        count_aggregates(sorted) == 0)
        return;
    for (size_t i = 0, count = to->function_count; i < from->function_count; i++) {
        ARENA_PUSH(binder->arena, sorted->results, count, unsorted->results[i]);
        ARENA_PUSH(binder->arena, to->functions, to->function_count, from->functions[i]);
    }
    from->function_count = 0;
}

/* The results of a later layer, and of AGG, are placeholders until then, and nothing reads them. */
static Rel *add_layer(Binder *binder, const Windows *windows, const Layer *layer, SourcePos pos, Rel *rel) {
    Items columns = items_of(binder, rel, rel->column_count);
    for (size_t i = rel->column_count - windows->rows.rel->column_count; i < windows->result_count; i++) {
        Type type = windows->results[i];
        items_add(binder, &columns, UNNAMED,
                  expr_constant(binder->arena, pos, type, (Value){.is_null = type.nullable}));
    }
    const uint32_t *places = place_operands(binder, pos, &rel, &layer->operands);
    for (size_t i = 1; i < layer->count; i++) {
        share_pass(binder, layer->windows[i], layer->windows[i - 1]);
        share_pass(binder, layer->windows[i - 1], layer->windows[i]);
    }
    for (size_t i = 0; i < layer->count; i++)
        if (layer->windows[i]->rel.function_count)
            rel = add_window(binder, layer->windows[i], rel, places, &columns);
    return add_projection(binder, pos, rel, &columns);
}

Rel *windows_finish(Binder *binder, const Windows *windows, SourcePos pos) {
    Rel *rel = windows->rows.rel;
    for (size_t i = 0; i < COUNT_OF(windows->layers) && windows->result_count; i++)
        if (windows->layers[i].count) rel = add_layer(binder, windows, &windows->layers[i], pos, rel);
    for (size_t i = 0; i < windows->user_count; i++) rel = add_user_window(binder, rel, &windows->users[i]);
    return rel;
}
