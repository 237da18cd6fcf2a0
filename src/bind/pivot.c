/* PIVOT and UNPIVOT. */
#include "bind/lowering.h"

static Status find_column(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const ScopeColumn *column;
    TRY(scope_find(scope, node, &column));
    TRY(bind_expression(binder, scope, node, out));
    return column ? STATUS_OK : compile_error(node->pos, "expected the name of a column");
}

static Status add_cell(Binder *binder, const PivotSource *pivot, const SelectItem *item, Expr *column,
                       Expr *arguments[2], Grouping *grouping, Items *results) {
    Expr *value, *matches, *cell;
    TRY(bind_expression(binder, &(Scope){0}, item->value, &value));
    TRY(typing_binary(&binder->typing, item->pos, BINARY_EQUAL, column, value, &matches));
    TRY(grouping_aggregate_where(binder, grouping, pivot->aggregate, arguments, matches, &cell));
    return add_result(binder, results, item->name, cell);
}

Status bind_pivot(Binder *binder, const Source *source, const Scope *rows, Rel **rel) {
    const PivotSource *pivot = &source->pivot;
    Expr *column, *arguments[2];
    TRY(bind_aggregate_arguments(binder, rows, pivot->aggregate, arguments));
    TRY(find_column(binder, rows, pivot->column, &column));
    TRY(check_comparable(column, "PIVOT"));
    bool *is_used = ARENA_NEW(binder->arena, bool, rows->rel->column_count);
    is_used[column->column] = true;
    for (size_t i = 0; i < 2; i++)
        if (arguments[i]) expr_mark_columns(arguments[i], is_used);

    Items results = {0};
    TRY(add_other_columns(binder, rows, is_used, source->pos, &results));
    TRY(check_comparable_columns(results.columns, results.count, "PIVOT", source->pos));
    Grouping *grouping = grouping_of_values(binder, rows, &results);
    for (size_t i = 0; i < pivot->count; i++)
        TRY(add_cell(binder, pivot, &pivot->values[i], column, arguments, grouping, &results));
    *rel = add_projection(binder, source->pos, grouping_finish(binder, grouping, source->pos), &results);
    return STATUS_OK;
}

/* The listed columns of an UNPIVOT. */
typedef struct Cells {
    size_t count;
    Expr **values, **names;
    Type type;
    bool *is_listed; /* for each column of the Rel */
} Cells;

static Status find_cells(Binder *binder, const Scope *rows, NodeList columns, Cells *cells) {
    *cells = (Cells){columns.count, ARENA_NEW(binder->arena, Expr *, columns.count),
                     ARENA_NEW(binder->arena, Expr *, columns.count),
                     .is_listed = ARENA_NEW(binder->arena, bool, rows->rel->column_count)};
    for (size_t i = 0; i < columns.count; i++) {
        const Node *node = columns.items[i];
        TRY(find_column(binder, rows, node, &cells->values[i]));
        const Expr *value = cells->values[i];
        if (cells->is_listed[value->column])
            return compile_error(node->pos, "the column '%s' is listed twice", node->text);
        cells->is_listed[value->column] = true;
        if (i > 0 && !type_equal(type_nullable(value->type), type_nullable(cells->type)))
            return status_hint(
                compile_error(node->pos,
                              "the columns of UNPIVOT need one type, but '%s' is %s and '%s' is %s",
                              columns.items[0]->text, type_name(cells->values[0]->type).text, node->text,
                              type_name(value->type).text),
                "cast them in an earlier SELECT");
        if (i == 0 || value->type.nullable) cells->type = value->type;
        cells->names[i] =
            expr_constant(binder->arena, node->pos, type_of(TYPE_STRING), text_value(binder, node->text));
    }
    return STATUS_OK;
}

/* A row for each cell that is not null, with its value and its name last. With `keeps_empty`, a row whose
 * cells are all null gives one with neither. */
static Rel *explode_cells(Formula *f, Rel *rel, const Cells *cells, Expr *arrays[2], bool keeps_empty) {
    if (keeps_empty) {
        Expr *is_empty = formula_is_null(f, cells->values[0]);
        for (size_t i = 1; i < cells->count; i++)
            is_empty = formula_binary(f, is_empty, BINARY_AND, formula_is_null(f, cells->values[i]));
        for (size_t i = 0; i < 2; i++)
            arrays[i] = formula_choose(f, is_empty, formula_null(f, arrays[i]->type), arrays[i]);
    }
    rel = add_explode(f->binder, f->pos, rel, arrays, 2, keeps_empty);
    if (!cells->type.nullable) return rel;
    Expr *is_kept = formula_is_not_null(f, formula_column(f, rel, rel->column_count - 2));
    if (keeps_empty)
        is_kept = formula_binary(f, is_kept, BINARY_OR,
                                 formula_is_null(f, formula_column(f, rel, rel->column_count - 1)));
    return add_filter(f->binder, rel, is_kept);
}

Status bind_unpivot(Binder *binder, const Source *source, const Scope *rows, Rel **rel) {
    const UnpivotSource *unpivot = &source->unpivot;
    Formula f = {binder, source->pos};
    Cells cells;
    Expr *arrays[2];
    TRY(find_cells(binder, rows, unpivot->columns, &cells));
    TRY(typing_new_array(&binder->typing, f.pos, cells.type, cells.values, cells.count, &arrays[0]));
    TRY(typing_new_array(&binder->typing, f.pos, type_of(TYPE_STRING), cells.names, cells.count, &arrays[1]));
    Rel *tall = explode_cells(&f, rows->rel, &cells, arrays, unpivot->includes_nulls);
    TRY(f.status);
    Items results = {0};
    TRY(add_other_columns(binder, rows, cells.is_listed, f.pos, &results));
    TRY(add_result(binder, &results, unpivot->value, formula_column(&f, tall, tall->column_count - 2)));
    TRY(add_result(binder, &results, unpivot->key, formula_column(&f, tall, tall->column_count - 1)));
    *rel = add_projection(binder, f.pos, tall, &results);
    return STATUS_OK;
}
