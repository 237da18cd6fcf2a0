/* Expressions that the binder writes itself. */
#include "bind/lowering.h"

Expr *formula_column(Formula *f, const Rel *rel, size_t column) {
    return expr_column(f->binder->arena, f->pos, rel->columns[column].type, column);
}

Expr *formula_retype(Formula *f, const Expr *column, Type type) {
    return expr_column(f->binder->arena, f->pos, type, column->column);
}

static Expr *constant(Formula *f, Type type, Value value) {
    return expr_constant(f->binder->arena, f->pos, type, value);
}

Expr *formula_bool(Formula *f, bool value) { return constant(f, type_of(TYPE_BOOL), (Value){.i64 = value}); }
Expr *formula_long(Formula *f, int64_t value) {
    return constant(f, type_of(TYPE_LONG), (Value){.i64 = value});
}
Expr *formula_double(Formula *f, double value) {
    return constant(f, type_of(TYPE_DOUBLE), (Value){.f64 = value});
}
Expr *formula_null(Formula *f, Type type) {
    return constant(f, type_nullable(type), (Value){.is_null = true});
}

Expr *formula_binary(Formula *f, Expr *left, BinaryOp op, Expr *right) {
    Expr *out = left;
    if (!f->status.error) f->status = typing_binary(&f->binder->typing, f->pos, op, left, right, &out);
    return f->status.error ? left : out;
}

Expr *formula_is_null(Formula *f, Expr *value) {
    return formula_binary(f, value, BINARY_EQUAL, formula_null(f, type_of(TYPE_NONE)));
}

Expr *formula_is_not_null(Formula *f, Expr *value) {
    return formula_binary(f, value, BINARY_NOT_EQUAL, formula_null(f, type_of(TYPE_NONE)));
}

Expr *formula_cast(Formula *f, Expr *value, Type type) {
    Expr *out = value;
    if (!f->status.error && !type_equal(value->type, type))
        f->status = typing_cast(&f->binder->typing, f->pos, value, type, &out);
    return f->status.error ? value : out;
}

Expr *formula_nullable(Formula *f, Expr *value) { return formula_cast(f, value, type_nullable(value->type)); }

Expr *formula_as_double(Formula *f, Expr *value) {
    Type type = type_of(TYPE_DOUBLE);
    return formula_cast(f, value, value->type.nullable ? type_nullable(type) : type);
}

Expr *formula_choose(Formula *f, Expr *condition, Expr *chosen, Expr *otherwise) {
    Expr *out = chosen;
    if (!f->status.error)
        f->status =
            typing_choose(&f->binder->typing, f->pos, (Expr *[]){condition, chosen, otherwise}, 3, &out);
    return f->status.error ? chosen : out;
}

Expr *formula_when(Formula *f, Expr *condition, Expr *value) {
    return formula_choose(f, condition, formula_nullable(f, value), formula_null(f, value->type));
}
