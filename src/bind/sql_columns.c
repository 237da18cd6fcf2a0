/* The types of the columns of Spark SQL's tables: bare NULLs, widening, and what can be compared. */
#include "bind/sql_lowering.h"

enum { MOST_STEPS = 12 }; /* from a SELECT's result down to its items: a name of a bare NULL is one again */

bool sql_is_untyped(const Binder *binder, const Rel *rel, size_t column) {
    for (size_t step = 0; binder->untyped_null && step < MOST_STEPS; step++) {
        size_t input = 0;
        if (rel->kind == REL_PROJECT) {
            const Expr *value = rel->projections[column];
            if (value->kind != EXPR_COLUMN) return value == binder->untyped_null;
            column = value->column;
        } else if (rel->kind == REL_AGGREGATE) {
            if (column >= rel->aggregate.key_count) return false;
            column = rel->aggregate.keys[column];
        } else if (rel->kind == REL_JOIN && column >= rel->inputs[0]->column_count) {
            column -= rel->inputs[input++]->column_count;
        } else if (rel->kind == REL_UNION || rel->input_count == 0 ||
                   column >= rel->inputs[0]->column_count) {
            return false;
        }
        rel = rel->inputs[input];
    }
    return false;
}

static Expr *untyped_null(Binder *binder, SourcePos pos) {
    if (!binder->untyped_null) binder->untyped_null = sql_null(&binder->typing, pos, sql_type(TYPE_STRING));
    return binder->untyped_null;
}

Expr *sql_storable(Binder *binder, Expr *value) {
    return value->type.id == TYPE_NONE ? untyped_null(binder, value->pos) : value;
}

Column *sql_typed_columns(Binder *binder, const Rel *rel) {
    Column *columns = arena_copy(binder->arena, rel->columns, rel->column_count * sizeof *columns);
    for (size_t c = 0; c < rel->column_count; c++)
        columns[c].type =
            sql_is_untyped(binder, rel, c) ? type_of(TYPE_NONE) : type_nullable(columns[c].type);
    return columns;
}

Status sql_convert_columns(Binder *binder, const Column *columns, const Rel *input, Items *items) {
    for (size_t c = 0; c < items->count; c++) {
        Type type = columns[c].type;
        if (type.id == TYPE_NONE || type_equal(type_nullable(items->columns[c].type), type_nullable(type)))
            continue;
        if (sql_is_untyped(binder, input, c)) items->values[c] = sql_null(&binder->typing, input->pos, type);
        TRY(sql_cast(&binder->typing, input->pos, items->values[c], type, &items->values[c]));
        items->columns[c].type = type;
    }
    return STATUS_OK;
}

Rel *sql_settle_columns(Binder *binder, Rel *rel) {
    Items items = items_of(binder, rel, rel->column_count);
    for (size_t c = 0; c < items.count; c++) {
        items.values[c] = sql_storable(binder, items.values[c]);
        items.columns[c].type = items.values[c]->type;
    }
    rel->columns = items.columns;
    return add_projection(binder, rel->pos, rel, &items);
}

Status sql_check_comparable_columns(const Column *columns, size_t count, const char *what, SourcePos pos) {
    for (size_t c = 0; c < count; c++) TRY(sql_check_comparable(columns[c].type, what, pos));
    return STATUS_OK;
}
