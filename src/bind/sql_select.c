/* A SELECT of Spark SQL: its clauses, in their order of meaning. */
#include "bind/observer.h"
#include "bind/sql_lowering.h"

typedef struct Selecting {
    Binder *binder;
    const Query *query;
    const Select *select;
    Scope scope;
    Outputs outputs;
    NodeList keys; /* of GROUP BY, with the items in place of positions and output names */
    TimeWindow time_window;
} Selecting;

static bool is_aggregate(const Node *node) { return node->kind == NODE_AGGREGATE; }
static bool is_time_window(const Node *node) { return sql_is_function(node, "window"); }

static Scope seeing_outputs(const Selecting *s, OutputSight sight) {
    Scope scope = s->scope;
    scope.outputs = arena_copy(s->binder->arena, &(Outputs){s->outputs.count, s->outputs.columns, sight},
                               sizeof(Outputs));
    return scope;
}

/* Among the items, HAVING and ORDER BY. */
static NodeList find_in_results(const Selecting *s, NodeKindTest *test) {
    NodeList found = {0};
    for (size_t i = 0; i < s->outputs.count; i++)
        sql_find_nodes(s->binder, &s->scope, s->outputs.columns[i].node, test, &found);
    sql_find_nodes(s->binder, &s->scope, s->select->having, test, &found);
    for (size_t i = 0; i < s->query->order.key_count; i++)
        sql_find_nodes(s->binder, &s->scope, s->query->order.keys[i].value, test, &found);
    return found;
}

static Status lift_subqueries(Selecting *s, NodeList nodes) {
    for (size_t i = 0; i < nodes.count; i++) TRY(sql_lift_subqueries(s->binder, &s->scope, nodes.items[i]));
    return STATUS_OK;
}

static Scope one_row(Binder *binder, SourcePos pos) {
    Rel *rel = add_rel(binder, REL_VALUES, pos, NULL, 0);
    rel->column_count = 1;
    rel->columns = arena_copy(binder->arena, &(Column){UNNAMED, type_of(TYPE_BOOL)}, sizeof(Column));
    rel->values = (ValuesRel){1, ARENA_NEW(binder->arena, Value, 1)};
    return scope_of_last(binder, rel, 0, "");
}

static Status bind_rows(Selecting *s) {
    if (s->select->from)
        TRY(bind_source(s->binder, s->select->from, &s->scope));
    else
        s->scope = one_row(s->binder, s->query->pos);
    s->scope.select = s->select;
    if (!s->select->where) return sql_settle_joins(s->binder, &s->scope, (Terms){0});
    return sql_bind_filter(s->binder, &s->scope, s->select->where, "WHERE");
}

/* The item that a key stands for, or the count of items. */
static Status find_grouped_item(const Selecting *s, const Node *key, size_t *index) {
    TRY(sql_find_position(key, s->outputs.count, "GROUP BY", index));
    const ScopeColumn *column = NULL;
    if (key->kind != NODE_NAME) return STATUS_OK;
    TRY(scope_find(&s->scope, key, &column));
    for (size_t i = s->outputs.count; !column && i-- > 0;)
        if (scope_names_match(&s->scope, s->outputs.columns[i].name.text, key->text)) *index = i;
    return STATUS_OK;
}

static Status list_keys(Selecting *s) {
    for (size_t k = 0, index; k < s->select->group_by.count; k++) {
        Node *key = s->select->group_by.items[k];
        TRY(find_grouped_item(s, key, &index));
        Node *meant = index < s->outputs.count ? s->outputs.columns[index].node : key;
        if (sql_has_node(s->binder, &s->scope, meant, is_aggregate))
            return compile_error(key->pos, "GROUP BY cannot take an aggregate");
        ARENA_PUSH(s->binder->arena, s->keys.items, s->keys.count, meant);
    }
    return STATUS_OK;
}

static Status lift_time_windows(Selecting *s) {
    NodeList calls = find_in_results(s, is_time_window);
    for (size_t k = 0; k < s->keys.count; k++)
        sql_find_nodes(s->binder, &s->scope, s->keys.items[k], is_time_window, &calls);
    TRY(lift_subqueries(s, calls));
    return sql_lift_time_windows(s->binder, &s->scope, calls, &s->time_window);
}

/* A window() is grouped by its start alone, and made again for each group. */
static Status show_time_windows(Selecting *s, const Scope *rows) {
    Binder *binder = s->binder;
    Items columns = items_of(binder, s->scope.rel, s->scope.rel->column_count);
    for (size_t k = 0; k < s->keys.count; k++) {
        Expr *key;
        TRY(bind_column_value(binder, rows, s->keys.items[k], &key));
        if (key->kind != EXPR_COLUMN || key->column != s->time_window.column) continue;
        columns.values[k] = sql_time_window_from(binder, &s->time_window, columns.values[k]);
        columns.columns[k].type = columns.values[k]->type;
    }
    s->scope.rel = add_projection(binder, s->query->pos, s->scope.rel, &columns);
    return STATUS_OK;
}

static Status bind_groups(Selecting *s) {
    Binder *binder = s->binder;
    NodeList calls = find_in_results(s, is_aggregate);
    TRY(lift_subqueries(s, s->keys));
    TRY(lift_subqueries(s, calls));
    Scope rows = s->scope;
    TRY(grouping_start(binder, &rows, s->keys, &s->scope.grouping));
    if (s->time_window.start)
        grouping_replace_key(s->scope.grouping, s->time_window.column, s->time_window.start);
    s->scope.lifted = NULL;
    for (size_t i = 0; i < calls.count; i++) {
        Expr *value;
        TRY(grouping_aggregate(binder, s->scope.grouping, calls.items[i], &value));
        sql_lift(binder, &s->scope, (LiftedNode){calls.items[i], value});
    }
    s->scope.rel = grouping_finish(binder, s->scope.grouping, s->query->pos);
    return s->time_window.start ? show_time_windows(s, &rows) : STATUS_OK;
}

static Status bind_having(Selecting *s) {
    Scope scope = seeing_outputs(s, SEES_UNGROUPED);
    TRY(sql_bind_filter(s->binder, &scope, s->select->having, "HAVING"));
    s->scope.rel = scope.rel;
    return STATUS_OK;
}

static Status lift_windows(Selecting *s) {
    NodeList calls = find_in_results(s, sql_is_window);
    if (calls.count == 0) return STATUS_OK;
    Scope scope = s->scope;
    scope.windows = windows_start(s->binder, &scope);
    Expr **values = ARENA_NEW(s->binder->arena, Expr *, calls.count);
    for (size_t i = 0; i < calls.count; i++)
        TRY(sql_bind_window(s->binder, &scope, calls.items[i], &values[i]));
    for (size_t i = 0; i < calls.count; i++)
        sql_lift(s->binder, &s->scope, (LiftedNode){calls.items[i], values[i]});
    s->scope.rel = windows_finish(s->binder, scope.windows, s->query->pos);
    return lift_subqueries(s, find_in_results(s, sql_is_subquery));
}

/* Window functions see the rows that an explode makes, unless they are over groups or are its argument. */
static bool explodes_first(const Selecting *s) {
    for (const OutputColumn *column = s->outputs.columns; column < s->outputs.columns + s->outputs.count;
         column++)
        if (sql_is_generator(column->node) && sql_has_node(s->binder, &s->scope, column->node, sql_is_window))
            return false;
    return !s->scope.grouping;
}

/* Everything up to the items themselves. */
static Status lift_all(Selecting *s) {
    const Select *select = s->select;
    TRY(list_keys(s));
    TRY(lift_time_windows(s));
    if (select->group_by.count || select->has_aggregate || select->having) TRY(bind_groups(s));
    TRY(lift_subqueries(s, find_in_results(s, sql_is_subquery)));
    if (select->having) TRY(bind_having(s));
    bool is_first = explodes_first(s);
    if (is_first) TRY(sql_explode_item(s->binder, &s->scope, &s->outputs));
    TRY(lift_windows(s));
    return is_first ? STATUS_OK : sql_explode_item(s->binder, &s->scope, &s->outputs);
}

/* The same value computed from the results alone, or NULL. */
static Expr *over_results(Binder *binder, Items *results, Expr *value) {
    Expr *whole = value;
    for (Expr **link = &whole;; link = &(*link)->args[0]) {
        Expr *step = *link;
        bool may_be_result = false;
        for (size_t i = 0; i < results->count; i++) may_be_result |= results->values[i]->size == step->size;
        size_t index = may_be_result ? items_find(binder, results, step) : results->count;
        if (index < results->count && step->kind != EXPR_CONSTANT) {
            *link = expr_column(binder->arena, step->pos, step->type, index);
            return whole;
        }
        if (step->arg_count == 0) return step->kind == EXPR_COLUMN ? NULL : whole;
        *link = step = expr_like(binder->arena, step, step->args, step->arg_count);
        for (size_t a = 1; a < step->arg_count; a++) {
            step->args[a] = over_results(binder, results, step->args[a]);
            if (!step->args[a]) return NULL;
        }
    }
}

/* Finds each key among the results, and adds it to them if it is not there. A position is left NULL. */
static Status bind_sort_keys(const Selecting *s, Items *results, Expr **keys) {
    Binder *binder = s->binder;
    Scope scope = seeing_outputs(s, SEES_FIRST);
    for (size_t i = 0, index; i < s->query->order.key_count; i++) {
        const Node *node = s->query->order.keys[i].value;
        TRY(sql_find_position(node, s->outputs.count, "ORDER BY", &index));
        if (index < s->outputs.count) continue;
        Expr *key;
        TRY(bind_key(binder, &scope, node, "ORDER BY", &key));
        keys[i] = s->select->distinct
                      ? over_results(binder, results, key)
                      : expr_column(binder->arena, key->pos, key->type, items_hold(binder, results, key));
        if (!keys[i])
            return compile_error(node->pos, "after DISTINCT, ORDER BY can use only what is selected");
    }
    return STATUS_OK;
}

Status sql_bind_select(Binder *binder, const Query *query, Rel **rel) {
    Selecting *s = arena_copy(binder->arena, &(Selecting){binder, query, &query->select}, sizeof *s);
    TRY(bind_rows(s));
    TRY(sql_list_outputs(binder, &s->scope, s->select, &s->outputs));
    TRY(lift_all(s));
    Items results = {0};
    for (size_t i = 0; i < s->outputs.count; i++) {
        Expr *value;
        TRY(sql_bind_output(binder, &s->scope, &s->outputs, i, &value));
        items_add(binder, &results, s->outputs.columns[i].name.text, sql_storable(binder, value));
        observe_column(binder, &results.columns[i], s->outputs.columns[i].name.pos);
    }
    if (s->select->distinct)
        TRY(sql_check_comparable_columns(results.columns, results.count, "DISTINCT", query->pos));
    Expr **keys = ARENA_NEW(binder->arena, Expr *, query->order.key_count);
    TRY(bind_sort_keys(s, &results, keys));
    *rel = add_projection(binder, query->pos, s->scope.rel, &results);
    if (s->select->distinct) *rel = add_distinct(binder, query->pos, *rel);
    Scope scope = scope_of(binder, *rel, "");
    scope.count = s->outputs.count;
    return sql_bind_order_by(binder, &scope, &query->order, keys, rel);
}
