/* Queries of every kind, their keys and counts, and ORDER BY with OFFSET and FETCH. */
#include "bind/context.h"
#include "bind/observer.h"
#include "bind/sql_lowering.h"
#include "bind/user_operator.h"

Status check_comparable(const Expr *value, const char *what) {
    if (type_is_comparable(value->type.id)) return STATUS_OK;
    return compile_error(value->pos, "%s needs values that can be compared, not a %s", what,
                         type_name(value->type).text);
}

Status bind_key(Binder *binder, const Scope *scope, const Node *node, const char *what, Expr **out) {
    TRY(bind_column_value(binder, scope, node, out));
    if (binder->is_sql) return sql_check_comparable((*out)->type, what, node->pos);
    return check_comparable(&(Expr){.type = (*out)->type, .pos = node->pos}, what);
}

Status bind_count(Binder *binder, const Node *node, const char *what, int least, uint64_t *count) {
    if (binder->is_sql) return sql_bind_integer(binder, node, what, least, (int64_t *)count);
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_LONG), &value));
    *count = value.u64;
    return value.i64 >= least ? STATUS_OK : compile_error(node->pos, "%s must be at least %d", what, least);
}

Status bind_share(Binder *binder, const Node *node, const char *what, double *share) {
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_DOUBLE), &value));
    *share = value.f64;
    return *share >= 0 && *share <= 1 ? STATUS_OK : compile_error(node->pos, "%s must be from 0 to 1", what);
}

SortKey hold_sort_key(Binder *binder, Items *operands, Expr *key, const OrderKey *direction) {
    if (!binder->is_sql) return (SortKey){items_hold(binder, operands, key), direction->descending};
    return (SortKey){items_hold(binder, operands, sql_order_form(&binder->typing, key)),
                     direction->descending, .nulls_first = direction->descending == direction->moves_nulls,
                     .nan_is_greatest = true};
}

Status bind_order_by(Binder *binder, const Scope *scope, const OrderBy *order, Expr **keys, Rel **rel) {
    *rel = scope->rel;
    if (order->key_count == 0) return STATUS_OK;
    SortRel sort = {.key_count = order->key_count, .fetch = FETCH_ALL};
    sort.keys = ARENA_NEW(binder->arena, SortKey, sort.key_count);
    Items operands = items_of(binder, scope->rel, scope->rel->column_count);
    for (size_t i = 0; i < sort.key_count; i++) {
        Expr *key = keys ? keys[i] : NULL;
        if (!key) TRY(bind_key(binder, scope, order->keys[i].value, "ORDER BY", &key));
        sort.keys[i] = hold_sort_key(binder, &operands, key, &order->keys[i]);
    }
    if (order->offset) TRY(bind_count(binder, order->offset, "OFFSET", 0, &sort.offset));
    if (order->fetch) TRY(bind_count(binder, order->fetch, "FETCH", 1, &sort.fetch));

    Rel *sorted =
        add_rel_over(binder, REL_SORT, order->pos, add_projection(binder, order->pos, scope->rel, &operands));
    sorted->sort = sort;
    Items visible = items_of(binder, sorted, scope->count);
    *rel = add_projection(binder, order->pos, sorted, &visible);
    return STATUS_OK;
}

static Status bind_sampled_source(Binder *binder, const Sample *sample, Rel **rel) {
    Scope scope;
    TRY(bind_source(binder, sample->source, &scope));
    return bind_sample(binder, &scope, sample, rel);
}

static Status bind_any_query(Binder *binder, const Query *query, Rel **rel) {
    switch (query->kind) {
    case QUERY_SELECT: return (binder->is_sql ? sql_bind_select : bind_select)(binder, query, rel);
    case QUERY_WITH: TRY(sql_bind_with(binder, &query->with, rel)); break;
    case QUERY_EXTRACT: TRY(bind_extract_with_types(binder, query, rel)); break;
    case QUERY_SAMPLE: TRY(bind_sampled_source(binder, &query->sample, rel)); break;
    case QUERY_CHAIN: TRY(bind_query_chain(binder, query, rel)); break;
    case QUERY_CALL: TRY(bind_object(binder, query->call, rel)); break;
    case QUERY_OPERATOR: TRY(bind_operator_query(binder, query, rel)); break;
    case QUERY_NESTED: TRY(bind_query(binder, query->nested, rel)); break;
    }
    Scope scope = scope_of(binder, *rel, "");
    return (binder->is_sql ? sql_bind_order_by : bind_order_by)(binder, &scope, &query->order, NULL, rel);
}

Status bind_query(Binder *binder, const Query *query, Rel **rel) {
    return observe_query(binder, query, bind_any_query, rel);
}
