/* What FROM reads: variables, derived tables and VALUES, and the operators that follow them. */
#include "bind/context.h"
#include "bind/sql_lowering.h"
#include "expr/inspect.h"
#include "expr/user_call.h"

static Status bind_rowset_variable(Binder *binder, const Source *source, Rel **rel) {
    Name name = source->variable;
    if (!find_scoped(binder, name.text)) return read_rowset(binder, name, rel);
    return bind_object(
        binder, &(ObjectUse){{name.pos, .is_scoped = true, 1, {name.text}}, .depth = source->depth}, rel);
}

/* A later row may have a narrower number than the first, but must otherwise spell out the same type. */
static Status fit_cell(Binder *binder, SourcePos pos, const Column *column, Expr **cell) {
    Type type = (*cell)->type, common;
    if (type.nullable == column->type.nullable && type.id != TYPE_NONE &&
        typing_common_type(type, column->type, &common) && type_equal(common, column->type))
        return typing_convert(&binder->typing, pos, *cell, column->type, cell);
    return status_hint(
        compile_error(pos, "column '%s' is %s in the first row, but %s here", column->name,
                      type_name(column->type).text, type_name(type).text),
        "give every row the same types, with casts such as (int?) 1, (int?) null and (string) null");
}

Status bind_cells(Binder *binder, const Scope *scope, const ValuesSource *values, Expr ***out) {
    Expr **cells = *out = ARENA_NEW(binder->arena, Expr *, values->cells.count);
    for (size_t i = 0; i < values->cells.count; i++) {
        const Node *node = values->cells.items[i];
        size_t column = i % values->width;
        TRY((i == column ? bind_column_value : bind_expression)(binder, scope, node, &cells[i]));
        if (i > column)
            TRY(fit_cell(binder, node->pos, &(Column){values->columns[column].name.text, cells[column]->type},
                         &cells[i]));
    }
    return STATUS_OK;
}

/* An exception belongs to the run. So a cell that always fails takes the place of its column in `shown`. */
static Status compute_cell(Binder *binder, Expr *cell, Value *value, Expr **shown) {
    *value = (Value){.is_null = cell->type.nullable};
    if (expr_calls_user_code(cell)) return STATUS_OK;
    Status status = typing_constant(&binder->typing, cell, value);
    if (!status.error || expr_is_volatile(cell)) return status;
    status_free(status);
    *value = (Value){.is_null = cell->type.nullable};
    if ((*shown)->kind == EXPR_COLUMN) *shown = cell;
    return STATUS_OK;
}

/* Cells that .NET computes are chosen by the number of their row, which becomes the last column. */
static Status show_user_cells(Binder *binder, Rel *rel, Expr **cells, Items *shown) {
    Typing *typing = &binder->typing;
    size_t width = rel->column_count, rows = rel->values.rows;
    Type type = type_of(TYPE_LONG);
    Expr *number = NULL;
    for (size_t c = 0; c < width; c++) {
        Expr **parts = NULL, *is_row;
        size_t count = 0;
        for (size_t row = 0; row < rows; row++) {
            if (!expr_calls_user_code(cells[row * width + c])) continue;
            number = expr_column(binder->arena, rel->pos, type, width);
            Expr *own = expr_constant(binder->arena, rel->pos, type, (Value){.u64 = row});
            TRY(typing_binary(typing, rel->pos, BINARY_EQUAL, number, own, &is_row));
            ARENA_PUSH(binder->arena, parts, count, is_row);
            ARENA_PUSH(binder->arena, parts, count, cells[row * width + c]);
        }
        ARENA_PUSH(binder->arena, parts, count, shown->values[c]);
        if (count > 1) TRY(typing_choose(typing, rel->pos, parts, count, &shown->values[c]));
    }
    if (!number) return STATUS_OK;
    *widen_rel(binder, rel, 1) = (Column){UNNAMED, type};
    Value *wider = ARENA_NEW(binder->arena, Value, rows * (width + 1));
    for (size_t row = 0; row < rows; row++) {
        memcpy(wider + row * (width + 1), rel->values.cells + row * width, width * sizeof(Value));
        wider[row * (width + 1) + width].u64 = row;
    }
    rel->values.cells = wider;
    return STATUS_OK;
}

static Status bind_values(Binder *binder, const Source *source, Rel **out) {
    const ValuesSource *values = &source->values;
    Expr **cells;
    TRY(bind_cells(binder, &(Scope){0}, values, &cells));
    Rel *rel = add_rel(binder, REL_VALUES, source->pos, NULL, 0);
    Items columns = {0};
    for (size_t i = 0; i < values->width; i++)
        TRY(add_result(binder, &columns, values->columns[i].name, cells[i]));
    rel->column_count = columns.count;
    rel->columns = columns.columns;
    rel->values = (ValuesRel){values->rows, ARENA_NEW(binder->arena, Value, values->cells.count)};
    Items shown = items_of(binder, rel, rel->column_count);
    for (size_t i = 0; i < values->cells.count; i++)
        TRY(compute_cell(binder, cells[i], &rel->values.cells[i], &shown.values[i % values->width]));
    TRY(show_user_cells(binder, rel, cells, &shown));
    *out = add_projection(binder, source->pos, rel, &shown);
    return STATUS_OK;
}

/* The scope is that of the source's left side, if it has one. */
static Status bind_step(Binder *binder, const Source *source, Scope *scope) {
    Rel *rel = NULL;
    switch (source->kind) {
    case SOURCE_JOIN: return (binder->is_sql ? sql_bind_join : bind_join)(binder, source, scope);
    case SOURCE_LATERAL: return sql_bind_lateral(binder, source, scope);
    case SOURCE_TABLE: TRY(sql_read_table(binder, source, &rel)); break;
    case SOURCE_APPLIER:
    case SOURCE_EXPLODE:
    case SOURCE_APPLY_VALUES: return bind_apply(binder, source, scope);
    case SOURCE_VARIABLE: TRY(bind_rowset_variable(binder, source, &rel)); break;
    case SOURCE_OBJECT: TRY(bind_object(binder, source->object, &rel)); break;
    case SOURCE_QUERY: TRY(bind_query(binder, source->query, &rel)); break;
    case SOURCE_VALUES: TRY(bind_values(binder, source, &rel)); break;
    case SOURCE_PIVOT: TRY(bind_pivot(binder, source, scope, &rel)); break;
    case SOURCE_UNPIVOT: TRY(bind_unpivot(binder, source, scope, &rel)); break;
    }
    const char *variable = source->kind == SOURCE_VARIABLE ? source->variable.text : "";
    if (source->kind == SOURCE_TABLE) variable = source->table.name.text;
    if (source->kind == SOURCE_OBJECT) variable = source->object->name.parts[source->object->name.count - 1];
    *scope = scope_of(binder, rel, source->alias.text ? source->alias.text : variable);
    if (*variable) scope->description = variable;
    return STATUS_OK;
}

Status bind_source(Binder *binder, const Source *source, Scope *scope) {
    const Source **steps = NULL;
    size_t count = 0;
    for (; source->left; source = source->left) ARENA_PUSH(binder->arena, steps, count, source);
    TRY(bind_step(binder, source, scope));
    while (count-- > 0) TRY(bind_step(binder, steps[count], scope));
    return STATUS_OK;
}
