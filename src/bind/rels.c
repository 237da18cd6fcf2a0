/* Building the logical plan. */
#include "bind/binder.h"
#include "bind/observer.h"
#include "bind/suggestion.h"
#include "expr/inspect.h"

Rel *add_rel(Binder *binder, RelKind kind, SourcePos pos, Rel **inputs, size_t input_count) {
    LogicalPlan *plan = binder->plan;
    Rel *rel = ARENA_NEW(binder->arena, Rel, 1);
    rel->kind = kind;
    rel->id = plan->rel_count;
    rel->pos = pos;
    rel->input_count = input_count;
    rel->inputs = arena_copy(binder->arena, inputs, input_count * sizeof(Rel *));
    ARENA_PUSH(binder->arena, plan->rels, plan->rel_count, rel);
    return rel;
}

Rel *add_rel_over(Binder *binder, RelKind kind, SourcePos pos, Rel *input) {
    Rel *rel = add_rel(binder, kind, pos, &input, 1);
    rel->column_count = input->column_count;
    rel->columns = input->columns;
    return rel;
}

Rel *add_filter(Binder *binder, Rel *input, Expr *predicate) {
    Rel *rel = add_rel_over(binder, REL_FILTER, predicate->pos, input);
    rel->predicate = predicate;
    return rel;
}

Column *widen_rel(Binder *binder, Rel *rel, size_t count) {
    Column *columns = ARENA_NEW(binder->arena, Column, rel->column_count + count);
    memcpy(columns, rel->columns, rel->column_count * sizeof(Column));
    rel->columns = columns;
    rel->column_count += count;
    return columns + rel->column_count - count;
}

Rel *add_join(Binder *binder, SourcePos pos, Rel *left, Rel *right, JoinRel join) {
    Rel *rel = add_rel(binder, REL_JOIN, pos, (Rel *[]){left, right}, 2);
    rel->join = join;
    rel->column_count = left->column_count;
    rel->columns = left->columns;
    memcpy(widen_rel(binder, rel, right->column_count), right->columns, right->column_count * sizeof(Column));
    for (size_t i = 0; i < rel->column_count; i++)
        rel->columns[i].type.nullable |= join.keeps_unmatched[i < left->column_count];
    return rel;
}

static bool is_identity(const Rel *input, const Items *items) {
    if (items->count != input->column_count) return false;
    for (size_t i = 0; i < items->count; i++) {
        const Expr *value = items->values[i];
        if (value->kind != EXPR_COLUMN || value->column != i ||
            !type_equal(value->type, input->columns[i].type) ||
            strcmp(items->columns[i].name, input->columns[i].name) != 0)
            return false;
    }
    return true;
}

Rel *add_projection(Binder *binder, SourcePos pos, Rel *input, const Items *items) {
    if (is_identity(input, items)) return input;
    Rel *rel = add_rel(binder, REL_PROJECT, pos, &input, 1);
    rel->column_count = items->count;
    rel->columns = items->columns;
    rel->projections = items->values;
    return rel;
}

void items_add(Binder *binder, Items *items, const char *name, Expr *value) {
    size_t count = items->count;
    ARENA_PUSH(binder->arena, items->columns, count, (Column){name, value->type});
    ARENA_PUSH(binder->arena, items->values, items->count, value);
}

Items items_of(Binder *binder, const Rel *rel, size_t count) {
    Items items = {0};
    for (uint32_t i = 0; i < count; i++)
        items_add(binder, &items, rel->columns[i].name,
                  expr_column(binder->arena, rel->pos, rel->columns[i].type, i));
    return items;
}

size_t items_find(Binder *binder, Items *items, const Expr *value) {
    Lookup *by_value = &items->by_value;
    while (by_value->count < items->count)
        lookup_add(binder->arena, by_value, expr_hash(items->values[by_value->count]));
    FOR_EACH_CANDIDATE(i, by_value, expr_hash(value)) {
        if (expr_equal(items->values[i], value)) return i;
    }
    return items->count;
}

uint32_t items_hold(Binder *binder, Items *items, Expr *value) {
    size_t index = items_find(binder, items, value);
    if (index == items->count) items_add(binder, items, UNNAMED, value);
    return index;
}

uint32_t *place_operands(Binder *binder, SourcePos pos, Rel **rel, const Items *operands) {
    uint32_t *places = ARENA_NEW(binder->arena, uint32_t, operands->count);
    Items columns = items_of(binder, *rel, (*rel)->column_count);
    for (size_t i = 0; i < operands->count; i++) {
        Expr *value = operands->values[i];
        bool is_there =
            value->kind == EXPR_COLUMN && type_equal(value->type, (*rel)->columns[value->column].type);
        places[i] = is_there ? value->column : columns.count;
        if (!is_there) items_add(binder, &columns, UNNAMED, value);
    }
    *rel = add_projection(binder, pos, *rel, &columns);
    return places;
}

Status add_result(Binder *binder, Items *results, Name name, Expr *value) {
    items_add(binder, results, name.text, value);
    return check_new_column(binder, &results->by_name, results->columns, results->count, name.pos);
}

size_t find_name(Binder *binder, Lookup *by_name, const Column *columns, size_t count, const char *name) {
    while (by_name->count < count)
        lookup_add(binder->arena, by_name, lookup_hash_text(columns[by_name->count].name));
    FOR_EACH_CANDIDATE(i, by_name, lookup_hash_text(name)) {
        if (strcmp(columns[i].name, name) == 0) return i;
    }
    return count;
}

Status suggest_column(const Column *columns, size_t count, const char *name, Status failure) {
    Suggestion suggestion = {.wanted = name};
    for (size_t c = 0; c < count; c++) suggestion_consider(&suggestion, columns[c].name);
    return suggestion_offer(&suggestion, failure);
}

Status check_new_column(Binder *binder, Lookup *by_name, const Column *columns, size_t count, SourcePos pos) {
    observe_column(binder, &columns[count - 1], pos);
    const char *name = columns[count - 1].name;
    if (find_name(binder, by_name, columns, count - 1, name) == count - 1) return STATUS_OK;
    return status_hint(compile_error(pos, "two columns are named '%s'", name),
                       "leave one out, or give it another name");
}
