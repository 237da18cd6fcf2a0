#include "plan/usage.h"

static void mark_passed(const Type *wanted, size_t count, bool *used) {
    for (size_t c = 0; c < count; c++) used[c] = wanted[c].id != TYPE_NONE;
}

static void mark_keys(const uint32_t *keys, size_t count, bool *used) {
    for (size_t k = 0; k < count; k++) used[keys[k]] = true;
}

static void mark_aggregate(const AggregateRel *rel, const Type *wanted, bool *used) {
    mark_keys(rel->keys, rel->key_count, used);
    for (size_t a = 0; a < rel->aggregate_count; a++)
        if (wanted[rel->key_count + a].id != TYPE_NONE && rel->aggregates[a].kind != AGGREGATE_COUNT_ROWS)
            used[rel->aggregates[a].column] = true;
}

static void mark_sort_keys(const SortKey *keys, size_t count, bool *used) {
    for (size_t k = 0; k < count; k++) used[keys[k].column] = true;
}

/* `wanted` has the columns of the functions, or of the items. */
static void mark_window(const WindowRel *rel, const Type *wanted, bool *used) {
    mark_keys(rel->keys, rel->key_count, used);
    mark_sort_keys(rel->sort_keys, rel->sort_key_count, used);
    for (size_t f = 0; f < rel->function_count; f++) {
        const WindowFunction *function = &rel->functions[f];
        if (wanted[f].id == TYPE_NONE) continue;
        if (window_has_argument(function)) used[function->aggregate.column] = true;
        if (function->range.is_set) mark_sort_keys(function->range.columns, RANGE_COLUMNS, used);
    }
}

static void mark_explode(const ExplodeRel *rel, const Type *wanted, bool *used) {
    bool has_wanted = false;
    for (size_t a = 0; a < rel->array_count; a++)
        if (wanted[a].id != TYPE_NONE) has_wanted = used[rel->arrays[a]] = true;
    if (!has_wanted) used[rel->arrays[0]] = true; /* for its length */
}

static void mark_user(const UserRel *rel, const Type *wanted, bool *used) {
    mark_passed(wanted, rel->kept_count, used);
    mark_keys(rel->keys, rel->key_count, used);
    mark_sort_keys(rel->sort_keys, rel->sort_key_count, used);
    mark_keys(rel->reads, rel->read_count, used);
}

static void mark_input(const Rel *rel, const Type *wanted, size_t input, bool *used) {
    size_t count = rel->inputs[input]->column_count;
    switch (rel->kind) {
    case REL_PROJECT:
        for (size_t c = 0; c < rel->column_count; c++)
            if (wanted[c].id != TYPE_NONE) expr_mark_columns(rel->projections[c], used);
        return;
    case REL_AGGREGATE: mark_aggregate(&rel->aggregate, wanted, used); return;
    case REL_USER: mark_user(&rel->user, wanted, used); return;
    case REL_JOIN:
        mark_passed(wanted + (input ? rel->inputs[0]->column_count : 0), count, used);
        mark_keys(rel->join.keys[input], rel->join.key_count, used);
        return;
    default: mark_passed(wanted, count, used);
    }
    if (rel->kind == REL_FILTER) expr_mark_columns(rel->predicate, used);
    if (rel->kind == REL_SORT) mark_sort_keys(rel->sort.keys, rel->sort.key_count, used);
    if (rel->kind == REL_WINDOW) mark_window(&rel->window, wanted + count, used);
    if (rel->kind == REL_EXPLODE) mark_explode(&rel->explode, wanted + count, used);
    if (rel->kind == REL_REPEAT) used[rel->repeat_column] = true;
}

Type *usage_of_input(const Usage *usages, const Rel *rel, size_t input, Arena *arena) {
    const Rel *from = rel->inputs[input];
    bool *used = ARENA_NEW(arena, bool, from->column_count);
    mark_input(rel, usages[rel->id].columns, input, used);
    Type *types = ARENA_NEW(arena, Type, from->column_count);
    for (size_t c = 0; c < from->column_count; c++)
        if (used[c]) types[c] = from->columns[c].type;
    return types;
}

static void add_use(Usage *usage, const Type *types, size_t count) {
    usage->consumers++;
    for (size_t c = 0; c < count; c++)
        if (types[c].id != TYPE_NONE) usage->columns[c] = types[c];
}

Usage *usage_find(const LogicalPlan *plan, Arena *arena) {
    Usage *usages = ARENA_NEW(arena, Usage, plan->rel_count);
    for (size_t i = 0; i < plan->rel_count; i++) {
        const Rel *rel = plan->rels[i];
        usages[i].columns = ARENA_NEW(arena, Type, rel->column_count);
        for (size_t c = 0; rel->kind == REL_OUTPUT && c < rel->column_count; c++)
            usages[i].columns[c] = rel->columns[c].type;
    }
    for (size_t i = plan->rel_count; i-- > 0;) {
        const Rel *rel = plan->rels[i];
        for (size_t input = 0; usage_is_live(usages, rel) && input < rel->input_count; input++)
            add_use(&usages[rel->inputs[input]->id], usage_of_input(usages, rel, input, arena),
                    rel->inputs[input]->column_count);
    }
    return usages;
}
