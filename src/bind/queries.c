/* Unions, and ORDER BY with OFFSET and FETCH. */
#include "bind/binder.h"

/* Widens the types of `columns` so that they hold those of `input` too. */
static Status widen_columns(Column *columns, size_t count, const Rel *input, SourcePos pos) {
    if (input->column_count != count)
        return compile_error(pos,
                             "the number of columns is %zu on this side of the UNION, but %zu on the first",
                             input->column_count, count);
    for (size_t i = 0; i < count; i++) {
        Type type = columns[i].type, other = input->columns[i].type;
        if (typing_common_type(type, other, &columns[i].type)) continue;
        return compile_error(pos, "column %zu of the UNION, '%s', is %s before, but %s here", i + 1,
                             columns[i].name, type_name(type).text, type_name(other).text);
    }
    return STATUS_OK;
}

static Status convert_columns(Binder *binder, const Column *columns, SourcePos pos, Rel **input) {
    Items items = items_of(binder, *input, (*input)->column_count);
    for (size_t i = 0; i < items.count; i++) {
        if (items.columns[i].type.id == columns[i].type.id) continue;
        items.columns[i].type = columns[i].type;
        TRY(typing_convert(&binder->typing, pos, items.values[i], columns[i].type, &items.values[i]));
    }
    *input = add_projection(binder, pos, *input, &items);
    return STATUS_OK;
}

/* UNION ALL of the parts from `first` to `last`. It takes the place of the last among `inputs`. */
static Status add_union(Binder *binder, const Query *query, Rel **inputs, size_t first, size_t last) {
    const UnionPart *parts = query->chain.parts;
    size_t count = inputs[first]->column_count;
    Column *columns = arena_copy(binder->arena, inputs[first]->columns, count * sizeof(Column));
    for (size_t i = first + 1; i <= last; i++)
        TRY(widen_columns(columns, count, inputs[i], parts[i].query->pos));
    for (size_t i = first; i <= last; i++)
        TRY(convert_columns(binder, columns, parts[i].query->pos, &inputs[i]));
    Rel *rel = add_rel(binder, REL_UNION, query->pos, inputs + first, last - first + 1);
    rel->column_count = count;
    rel->columns = columns;
    inputs[last] = rel;
    return STATUS_OK;
}

/* The last UNION DISTINCT of a chain does the work of all before it. */
static Status bind_union(Binder *binder, const Query *query, Rel **rel) {
    const Union *chain = &query->chain;
    Rel **inputs = ARENA_NEW(binder->arena, Rel *, chain->count);
    size_t last = chain->count - 1, last_distinct = 0;
    for (size_t i = 0; i <= last; i++) {
        TRY(bind_query(binder, chain->parts[i].query, &inputs[i]));
        if (chain->parts[i].distinct) last_distinct = i;
    }
    if (last_distinct > 0) {
        TRY(add_union(binder, query, inputs, 0, last_distinct));
        inputs[last_distinct] = add_distinct(binder, query->pos, inputs[last_distinct]);
    }
    if (last_distinct < last) TRY(add_union(binder, query, inputs, last_distinct, last));
    *rel = inputs[last];
    return STATUS_OK;
}

static Status bind_row_count(Binder *binder, const Node *node, const char *clause, int least,
                             uint64_t *count) {
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_LONG), &value));
    if (value.i64 < least) return compile_error(node->pos, "%s must be at least %d", clause, least);
    *count = value.u64;
    return STATUS_OK;
}

Status bind_order_by(Binder *binder, const Scope *scope, const OrderBy *order, Expr **keys, Rel **rel) {
    *rel = scope->rel;
    if (order->key_count == 0) return STATUS_OK;
    SortRel sort = {.key_count = order->key_count, .fetch = FETCH_ALL};
    sort.keys = ARENA_NEW(binder->arena, SortKey, sort.key_count);
    Items operands = items_of(binder, scope->rel, scope->rel->column_count);
    for (size_t i = 0; i < sort.key_count; i++) {
        Expr *key = keys ? keys[i] : NULL;
        if (!key) TRY(bind_column_value(binder, scope, order->keys[i].value, &key));
        sort.keys[i] = (SortKey){items_hold(binder, &operands, key), order->keys[i].descending};
    }
    if (order->offset) TRY(bind_row_count(binder, order->offset, "OFFSET", 0, &sort.offset));
    if (order->fetch) TRY(bind_row_count(binder, order->fetch, "FETCH", 1, &sort.fetch));

    Rel *sorted =
        add_rel_over(binder, REL_SORT, order->pos, add_projection(binder, order->pos, scope->rel, &operands));
    sorted->sort = sort;
    Items visible = items_of(binder, sorted, scope->count);
    *rel = add_projection(binder, order->pos, sorted, &visible);
    return STATUS_OK;
}

Status bind_query(Binder *binder, const Query *query, Rel **rel) {
    switch (query->kind) {
    case QUERY_SELECT: return bind_select(binder, query, rel);
    case QUERY_EXTRACT: TRY(bind_extract(binder, query, rel)); break;
    case QUERY_UNION: TRY(bind_union(binder, query, rel)); break;
    case QUERY_NESTED: TRY(bind_query(binder, query->nested, rel)); break;
    }
    Scope scope = scope_of(binder, *rel, "");
    return bind_order_by(binder, &scope, &query->order, NULL, rel);
}
