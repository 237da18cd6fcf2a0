/* SELECT: its clauses, in their order of meaning. */
#include "bind/lowering.h"

static Status bind_star(Binder *binder, const Scope *scope, const SelectItem *item, Items *results) {
    const char *qualifier = item->name.text;
    if (qualifier && !scope_has_qualifier(scope, qualifier))
        return compile_error(item->pos, "no rowset or alias '%s' in this FROM", qualifier);
    for (size_t i = 0; i < scope->count; i++) {
        const ScopeColumn *column = &scope->columns[i];
        if (qualifier && strcmp(column->qualifier, qualifier) != 0) continue;
        Expr *value;
        TRY(bind_column(binder, scope, column, item->pos, &value));
        TRY(add_result(binder, results, (Name){column->column.name, item->pos}, value));
    }
    return STATUS_OK;
}

static Status bind_item(Binder *binder, const Scope *scope, const SelectItem *item, Items *results) {
    if (!item->value) return bind_star(binder, scope, item, results);
    Expr *value;
    TRY(bind_column_value(binder, scope, item->value, &value));
    if (item->name.text) return add_result(binder, results, item->name, value);
    if (item->value->kind == NODE_NAME || item->value->kind == NODE_MEMBER)
        return add_result(binder, results, name_of(item->value), value);
    const char *member = item->value->kind == NODE_VARIABLE ? strrchr(item->value->text, '.') : NULL;
    if (member) return add_result(binder, results, (Name){member + 1, item->pos}, value); /* of @@JobInfo */
    return compile_error(item->pos, "this expression needs a name; write AS and an alias after it");
}

/* Finds each key of ORDER BY among the results, and adds it to them if it is not there. After DISTINCT
 * nothing can be added: such a key is left NULL, to be computed from the results alone. */
static Status bind_sort_keys(Binder *binder, Scope scope, const Query *query, Items *results, Expr **keys) {
    Items named = *results;
    scope.results = &named;
    scope.select = NULL;
    scope.windows = NULL;
    for (size_t i = 0; i < query->order.key_count; i++) {
        Expr *key;
        TRY(bind_key(binder, &scope, query->order.keys[i].value, "ORDER BY", &key));
        size_t index =
            query->select.distinct ? items_find(binder, results, key) : items_hold(binder, results, key);
        if (index < results->count) keys[i] = expr_column(binder->arena, key->pos, key->type, index);
    }
    return STATUS_OK;
}

/* FROM, WHERE and GROUP BY. */
static Status bind_input(Binder *binder, const Select *select, Scope *scope) {
    TRY(bind_source(binder, select->from, scope));
    scope->select = select;
    if (select->where) {
        Expr *predicate;
        TRY(bind_condition(binder, scope, select->where, "WHERE", &predicate));
        scope->rel = add_filter(binder, scope->rel, predicate);
    }
    Grouping *grouping = NULL;
    if (select->group_by.count || select->has_aggregate || select->having)
        TRY(grouping_start(binder, scope, select->group_by, &grouping));
    scope->windows = grouping ? NULL : windows_start(binder, scope);
    scope->grouping = grouping;
    return STATUS_OK;
}

Status bind_select(Binder *binder, const Query *query, Rel **rel) {
    const Select *select = &query->select;
    Scope scope;
    Items results = {0};
    Expr *having = NULL, **keys = ARENA_NEW(binder->arena, Expr *, query->order.key_count);
    TRY(bind_input(binder, select, &scope));
    for (size_t i = 0; i < select->item_count; i++)
        TRY(bind_item(binder, &scope, &select->items[i], &results));
    size_t result_count = results.count;
    if (select->distinct)
        TRY(check_comparable_columns(results.columns, result_count, "DISTINCT", query->pos));
    if (select->having) TRY(bind_condition(binder, &scope, select->having, "HAVING", &having));
    TRY(bind_sort_keys(binder, scope, query, &results, keys));

    *rel = scope.grouping ? grouping_finish(binder, scope.grouping, query->pos)
                          : windows_finish(binder, scope.windows, query->pos);
    if (having) *rel = add_filter(binder, *rel, having);
    *rel = add_projection(binder, query->pos, *rel, &results);
    if (select->distinct) *rel = add_distinct(binder, query->pos, *rel);
    scope = scope_of(binder, *rel, "");
    scope.count = result_count;
    return bind_order_by(binder, &scope, &query->order, keys, rel);
}
