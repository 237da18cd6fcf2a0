/* What stands around any query of Spark SQL: WITH, ORDER BY and LIMIT. */
#include "bind/sql_lowering.h"
#include "column/name_index.h"

static Status bind_common_tables(Binder *binder, const With *with, Rel **rel) {
    for (size_t i = 0; i < with->count; i++) {
        CommonTable *table = ARENA_NEW(binder->arena, CommonTable, 1);
        *table = (CommonTable){with->tables[i].name, .next = binder->common_tables};
        TRY(bind_query(binder, with->tables[i].query, &table->rel));
        binder->common_tables = table;
    }
    return bind_query(binder, with->body, rel);
}

Status sql_bind_with(Binder *binder, const With *with, Rel **rel) {
    const CommonTable *around = binder->common_tables;
    Status status = bind_common_tables(binder, with, rel);
    binder->common_tables = around;
    return status;
}

Status sql_read_table(Binder *binder, const Source *source, Rel **rel) {
    const CommonTable *table = binder->common_tables;
    while (table && !names_match(table->name.text, source->table.name.text)) table = table->next;
    if (!table || source->table.window_pos) return sql_bind_table(binder, source, rel);
    *rel = table->rel;
    return STATUS_OK;
}

Status sql_bind_integer(Binder *binder, const Node *node, const char *what, int64_t least, int64_t *number) {
    Expr *expr;
    Value value;
    TRY(bind_expression(binder, &(Scope){.is_sql = true}, node, &expr));
    TRY(typing_constant(&binder->typing, expr, &value));
    if (value.is_null || !type_is_integer(expr->type.id))
        return compile_error(node->pos, "%s must be a whole number", what);
    *number = value.i64;
    return *number >= least ? STATUS_OK
                            : compile_error(node->pos, "%s must be at least %lld", what, (long long)least);
}

Status sql_find_position(const Node *key, size_t count, const char *clause, size_t *index) {
    *index = count;
    if (key->kind != NODE_LITERAL || key->literal.type != TYPE_INT) return STATUS_OK;
    int64_t position = key->literal.value.i64;
    if (position < 1 || (size_t)position > count)
        return compile_error(key->pos, "%s position %lld is not in the select list, which goes from 1 to %zu",
                             clause, (long long)position, count);
    *index = position - 1;
    return STATUS_OK;
}

/* Rows that are sorted stay so, and give their first ones. The sort may have other readers. */
static Rel *add_limit(Formula *f, Rel *rel, uint64_t count) {
    Binder *binder = f->binder;
    if (count == 0) return add_filter(binder, rel, formula_bool(f, false));
    Rel **projections = NULL, *below = rel;
    size_t depth = 0;
    for (; below->kind == REL_PROJECT; below = below->inputs[0])
        ARENA_PUSH(binder->arena, projections, depth, below);
    bool is_sorted = below->kind == REL_SORT;
    rel = add_rel_over(binder, REL_SORT, f->pos, is_sorted ? below->inputs[0] : rel);
    rel->sort = is_sorted ? below->sort : (SortRel){.fetch = FETCH_ALL};
    rel->sort.fetch = MIN(rel->sort.fetch, count);
    while (is_sorted && depth-- > 0) {
        const Rel *model = projections[depth];
        rel = add_projection(binder, model->pos, rel,
                             &(Items){model->column_count, model->columns, model->projections});
    }
    return rel;
}

Status sql_bind_order_by(Binder *binder, const Scope *scope, const OrderBy *order, Expr **keys, Rel **rel) {
    Scope rows = *scope;
    if (!keys) keys = ARENA_NEW(binder->arena, Expr *, order->key_count);
    for (size_t i = 0, index; i < order->key_count; i++) {
        const Node *key = order->keys[i].value;
        if (keys[i]) continue;
        TRY(sql_find_position(key, scope->count, "ORDER BY", &index));
        if (index < scope->count) key = scope_pin_column(binder, scope, index, key->pos);
        TRY(sql_lift_subqueries(binder, &rows, key));
        TRY(bind_key(binder, &rows, key, "ORDER BY", &keys[i]));
    }
    TRY(bind_order_by(binder, &rows, &(OrderBy){order->pos, order->key_count, order->keys}, keys, rel));
    if (!order->fetch) return STATUS_OK;
    uint64_t count;
    TRY(bind_count(binder, order->fetch, "LIMIT", 0, &count));
    *rel = add_limit(&(Formula){binder, order->fetch->pos}, *rel, count);
    return STATUS_OK;
}
