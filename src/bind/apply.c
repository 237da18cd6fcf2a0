/* CROSS APPLY and OUTER APPLY. */
#include "bind/user_operator.h"
#include "column/shape.h"
#include "syntax/operator_tree.h"

Rel *add_explode(Binder *binder, SourcePos pos, Rel *input, Expr **arrays, size_t count, bool keeps_empty) {
    uint32_t *places = place_operands(binder, pos, &input, &(Items){count, .values = arrays});
    Rel *rel = add_rel_over(binder, REL_EXPLODE, pos, input);
    rel->explode = (ExplodeRel){count, places, keeps_empty};
    Column *items = widen_rel(binder, rel, count);
    for (size_t i = 0; i < count; i++) {
        Type type = type_part(arrays[i]->type, 0);
        items[i] = (Column){UNNAMED, keeps_empty ? type_nullable(type) : type};
    }
    return rel;
}

static Status check_item(Binder *binder, const ColumnDefinition *column, Type item) {
    if (!type_is_column(item.id))
        return compile_error(column->name.pos, "a column cannot have the type %s", type_name(item).text);
    Type type = item;
    if (column->type.text) TRY(bind_type(binder, column->type, &type));
    if (type_equal(type, item)) return STATUS_OK;
    return compile_error(column->type.pos, "the items for '%s' are %s, not %s", column->name.text,
                         type_name(item).text, type_name(type).text);
}

static Status explode_collection(Binder *binder, const Source *source, const Scope *left, Rel **rel) {
    const ValuesSource *values = &source->values;
    const Node *node = values->cells.items[0];
    Expr *collection, **arrays;
    size_t count;
    TRY(bind_expression(binder, left, node, &collection));
    TRY(typing_explode(&binder->typing, node->pos, collection, &arrays, &count));
    if (count != values->width)
        return compile_error(source->alias.pos,
                             "EXPLODE of a %s gives %zu column%s, but the number of names is %zu",
                             type_name(collection->type).text, count, count == 1 ? "" : "s", values->width);
    for (size_t i = 0; i < count; i++)
        TRY(check_item(binder, &values->columns[i], type_part(arrays[i]->type, 0)));
    *rel = add_explode(binder, source->pos, left->rel, arrays, count, values->is_outer);
    return STATUS_OK;
}

/* One row is only more columns. Several are an array for each column. */
static Status apply_values(Binder *binder, const Source *source, const Scope *left, Rel **rel) {
    const ValuesSource *values = &source->values;
    size_t width = values->width, rows = values->rows;
    Expr **cells;
    TRY(bind_cells(binder, left, values, &cells));
    if (rows == 1) {
        Formula f = {binder, source->pos};
        Items items = items_of(binder, left->rel, left->rel->column_count);
        for (size_t i = 0; i < width; i++)
            items_add(binder, &items, UNNAMED, values->is_outer ? formula_nullable(&f, cells[i]) : cells[i]);
        *rel = add_projection(binder, source->pos, left->rel, &items);
        return f.status;
    }
    Expr **arrays = ARENA_NEW(binder->arena, Expr *, width);
    for (size_t i = 0; i < width; i++) {
        Expr **column = ARENA_NEW(binder->arena, Expr *, rows);
        for (size_t row = 0; row < rows; row++) column[row] = cells[row * width + i];
        TRY(typing_new_array(&binder->typing, source->pos, cells[i]->type, column, rows, &arrays[i]));
    }
    *rel = add_explode(binder, source->pos, left->rel, arrays, width, values->is_outer);
    return STATUS_OK;
}

static Status bind_built_in(Binder *binder, const Source *source, const Scope *left, Rel **rel) {
    const ValuesSource *values = &source->values;
    TRY((source->kind == SOURCE_EXPLODE ? explode_collection : apply_values)(binder, source, left, rel));
    Column *columns = (*rel)->columns + (*rel)->column_count - values->width;
    Lookup by_name = {0};
    for (size_t i = 0; i < values->width; i++) {
        columns[i].name = values->columns[i].name.text;
        TRY(check_new_column(binder, &by_name, columns, i + 1, values->columns[i].name.pos));
    }
    return STATUS_OK;
}

Status bind_apply(Binder *binder, const Source *source, Scope *scope) {
    Rel *rel = scope->rel;
    bool is_user = source->kind == SOURCE_APPLIER;
    TRY((is_user ? bind_applier : bind_built_in)(binder, source, scope, &rel));
    size_t count = is_user ? source->applier->produce.count : source->values.width;
    Scope left = *scope, added = scope_of_last(binder, rel, count, source->alias.text);
    TRY(scope_merge(binder, source->alias.pos, &left, &added, scope));
    scope->rel = rel;
    return STATUS_OK;
}
