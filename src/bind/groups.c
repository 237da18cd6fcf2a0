/* One REL_AGGREGATE, and DISTINCT.
 *
 * Keys are matched bit for bit, so one whose equal values can differ (0.0 and -0.0, 1.0m and 1.00m, DateTimes
 * of two Kinds) is grouped by its key form, and shown as the MAX of its values. Spark SQL shows the form. */
#include "bind/lowering.h"
#include "bind/sql_order.h"
#include "column/shape.h"

Expr *key_form_of(Binder *binder, Expr *value) {
    return (binder->is_sql ? sql_key_form : typing_key_form)(&binder->typing, value);
}

bool key_form_is_shown(Binder *binder, Expr *value) {
    return binder->is_sql || key_form_of(binder, value) == value;
}

Type aggregate_type(AggregateKind kind, const Expr *argument) {
    if (!argument || kind == AGGREGATE_COUNT) return type_of(TYPE_LONG);
    Type type = argument->type;
    if (kind == AGGREGATE_ARRAY) return type_generic(TYPE_ARRAY, &type, 1);
    if (kind == AGGREGATE_SUM && type.id != TYPE_DECIMAL)
        type = type_of(type_is_real(type.id) ? TYPE_DOUBLE : TYPE_LONG);
    return type_nullable(type);
}

Expr *groups_key(Binder *binder, Groups *groups, Expr *key) {
    uint32_t operand = items_hold(binder, &groups->operands, key);
    ARENA_PUSH(binder->arena, groups->rel.keys, groups->rel.key_count, operand);
    ARENA_PUSH(binder->arena, groups->columns, groups->column_count, groups->operands.columns[operand]);
    return expr_column(binder->arena, key->pos, key->type, groups->column_count - 1);
}

Expr *groups_aggregate(Binder *binder, Groups *groups, AggregateKind kind, Expr *argument, SourcePos pos) {
    Aggregate wanted = {kind, argument ? items_hold(binder, &groups->operands, argument) : 0, pos,
                        binder->is_sql};
    AggregateRel *rel = &groups->rel;
    size_t index = rel->aggregate_count;
    FOR_EACH_CANDIDATE(i, &groups->by_operand, wanted.column) {
        if (i < index && rel->aggregates[i].kind == kind && rel->aggregates[i].column == wanted.column)
            index = i;
    }
    Type type = aggregate_type(kind, argument);
    if (index == rel->aggregate_count) {
        ARENA_PUSH(binder->arena, rel->aggregates, rel->aggregate_count, wanted);
        lookup_add(binder->arena, &groups->by_operand, wanted.column);
        ARENA_PUSH(binder->arena, groups->columns, groups->column_count, (Column){UNNAMED, type});
    }
    return expr_column(binder->arena, pos, type, rel->key_count + index);
}

Rel *add_groups(Binder *binder, SourcePos pos, Rel *input, Groups *groups) {
    /* `SELECT 1 AS x ... HAVING true` has no key and no aggregate, but a Rel needs a column. */
    if (groups->column_count == 0) groups_aggregate(binder, groups, AGGREGATE_COUNT_ROWS, NULL, pos);
    const uint32_t *places = place_operands(binder, pos, &input, &groups->operands);
    Rel *rel = add_rel(binder, REL_AGGREGATE, pos, &input, 1);
    rel->column_count = groups->column_count;
    rel->columns = groups->columns;
    rel->aggregate = groups->rel;
    for (size_t i = 0; i < rel->aggregate.key_count; i++) {
        rel->aggregate.keys[i] = places[rel->aggregate.keys[i]];
        rel->columns[i] = input->columns[rel->aggregate.keys[i]];
    }
    for (size_t i = 0; i < rel->aggregate.aggregate_count; i++) {
        Aggregate *aggregate = &rel->aggregate.aggregates[i];
        if (aggregate->kind != AGGREGATE_COUNT_ROWS) aggregate->column = places[aggregate->column];
    }
    return rel;
}

Status check_comparable_columns(const Column *columns, size_t count, const char *what, SourcePos pos) {
    for (size_t i = 0; i < count; i++)
        if (!type_is_comparable(columns[i].type.id))
            return compile_error(pos, "%s cannot compare the column '%s', which is a %s", what,
                                 columns[i].name, type_name(columns[i].type).text);
    return STATUS_OK;
}

Rel *add_distinct(Binder *binder, SourcePos pos, Rel *input) {
    Groups groups = {0};
    Items items = items_of(binder, input, input->column_count);
    bool *is_shown = ARENA_NEW(binder->arena, bool, items.count);
    for (size_t i = 0; i < items.count; i++) {
        is_shown[i] = key_form_is_shown(binder, items.values[i]);
        groups_key(binder, &groups, key_form_of(binder, items.values[i]));
    }
    for (size_t i = 0; i < items.count; i++) {
        if (is_shown[i]) continue;
        const Expr *shown = groups_aggregate(binder, &groups, AGGREGATE_MAX, items.values[i], pos);
        items.values[i] = expr_column(binder->arena, pos, items.columns[i].type, shown->column);
    }
    return add_projection(binder, pos, add_groups(binder, pos, input, &groups), &items);
}
