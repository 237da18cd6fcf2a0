/* What FROM reads: variables, derived tables, VALUES and joins. */
#include "bind/binder.h"

static Status bind_rowset_variable(Binder *binder, Name name, Rel **rel) {
    Variable *variable = find_variable(binder, name.text);
    if (!variable) return unknown_variable(binder, name);
    if (!variable->rowset)
        return compile_error(name.pos, "%s is a scalar, but a rowset is needed here", name.text);
    variable->is_read = true;
    *rel = variable->rowset;
    return STATUS_OK;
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

static Status bind_values(Binder *binder, const Source *source, Rel **out) {
    const ValuesSource *values = &source->values;
    Rel *rel = *out = add_rel(binder, REL_VALUES, source->pos, NULL, 0);
    rel->column_count = values->width;
    rel->columns = ARENA_NEW(binder->arena, Column, values->width);
    rel->values = (ValuesRel){values->cells.count / values->width,
                              ARENA_NEW(binder->arena, Value, values->cells.count)};
    for (size_t i = 0; i < values->cells.count; i++) {
        const Node *node = values->cells.items[i];
        Expr *cell;
        if (i < values->width) {
            TRY(bind_column_value(binder, &(Scope){0}, node, &cell));
            rel->columns[i] = (Column){values->names[i].text, cell->type};
            TRY(check_new_column(rel->columns, i + 1, values->names[i].pos));
        } else {
            TRY(bind_expression(binder, &(Scope){0}, node, &cell));
            TRY(fit_cell(binder, node->pos, &rel->columns[i % values->width], &cell));
        }
        TRY(typing_constant(&binder->typing, cell, &rel->values.cells[i]));
    }
    return STATUS_OK;
}

typedef struct Join {
    Scope sides[2];
    Scope both;        /* the left side's columns, then the right's, each with its index in its own side */
    Items operands[2]; /* each side's columns, then its keys that are converted */
    JoinRel rel;
} Join;

static Status refuse_condition(SourcePos pos) {
    return status_hint(
        compile_error(pos, "ON takes only column == column, with one from each side, joined by AND"),
        "compute keys in an earlier SELECT, and put other conditions in WHERE");
}

static Status find_key(Binder *binder, const Join *join, const Node *node, const ScopeColumn **column) {
    TRY(scope_find(&join->both, node, column));
    if (*column) return STATUS_OK;
    Expr *other; /* a misspelt name is the likelier mistake */
    TRY(bind_expression(binder, &join->both, node, &other));
    return refuse_condition(node->pos);
}

static Status add_key(Binder *binder, Join *join, int side, const ScopeColumn *column, TypeId id,
                      SourcePos pos) {
    Type type = column->column.type;
    Expr *key = expr_column(binder->arena, pos, type, column->index);
    if (type.id != id) TRY(typing_convert(&binder->typing, pos, key, (Type){id, type.nullable}, &key));
    uint32_t index = items_hold(binder, &join->operands[side], typing_key_form(&binder->typing, key));
    size_t count = join->rel.key_count;
    ARENA_PUSH(binder->arena, join->rel.keys[side], count, index);
    return STATUS_OK;
}

static Status bind_equality(Binder *binder, Join *join, const Node *node) {
    if (node->kind != NODE_BINARY || strcmp(node->text, "==") != 0) return refuse_condition(node->pos);
    const ScopeColumn *first, *second, *right_side = join->both.columns + join->sides[0].count;
    TRY(find_key(binder, join, node->children[0], &first));
    TRY(find_key(binder, join, node->children[1], &second));
    const ScopeColumn *left = MIN(first, second), *right = MAX(first, second);
    if (left >= right_side || right < right_side) return refuse_condition(node->pos);
    Type common = left->column.type;
    if (common.id != right->column.type.id &&
        !typing_comparison_type(left->column.type, right->column.type, &common))
        return compile_error(node->pos, "cannot join '%s' (%s) to '%s' (%s)", left->column.name,
                             type_name(left->column.type).text, right->column.name,
                             type_name(right->column.type).text);
    TRY(add_key(binder, join, 0, left, common.id, node->pos));
    TRY(add_key(binder, join, 1, right, common.id, node->pos));
    join->rel.key_count++;
    return STATUS_OK;
}

static Status bind_keys(Binder *binder, Join *join, const Node *node) {
    const Node **later = NULL;
    size_t count = 0;
    for (; node->kind == NODE_BINARY && strcmp(node->text, "&&") == 0; node = node->children[0])
        ARENA_PUSH(binder->arena, later, count, node->children[1]);
    TRY(bind_equality(binder, join, node));
    while (count-- > 0) TRY(bind_keys(binder, join, later[count]));
    return STATUS_OK;
}

static Status merge_scopes(Binder *binder, SourcePos pos, Join *join) {
    const Scope *left = &join->sides[0], *right = &join->sides[1];
    Scope *both = &join->both;
    both->description =
        arena_printf(binder->arena, "%.200s or %.200s", left->description, right->description);
    both->count = left->count + right->count;
    both->columns = ARENA_NEW(binder->arena, ScopeColumn, both->count);
    memcpy(both->columns, left->columns, left->count * sizeof(ScopeColumn));
    memcpy(both->columns + left->count, right->columns, right->count * sizeof(ScopeColumn));
    for (size_t i = 0; i < right->count; i++) {
        const char *qualifier = right->columns[i].qualifier;
        if ((i == 0 || qualifier != right->columns[i - 1].qualifier) && scope_has_qualifier(left, qualifier))
            return compile_error(
                pos, "both sides of this join are called %s; give one an alias of its own with AS",
                qualifier);
    }
    return STATUS_OK;
}

static Rel *add_join(Binder *binder, SourcePos pos, const Join *join) {
    Rel *inputs[2];
    for (int side = 0; side < 2; side++)
        inputs[side] = add_projection(binder, pos, join->sides[side].rel, &join->operands[side]);
    Rel *rel = add_rel(binder, REL_JOIN, pos, inputs, 2);
    rel->join = join->rel;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < inputs[side]->column_count; i++) {
            Column column = inputs[side]->columns[i];
            column.type.nullable |= join->rel.keeps_unmatched[1 - side];
            ARENA_PUSH(binder->arena, rel->columns, rel->column_count, column);
        }
    }
    return rel;
}

static Status bind_join(Binder *binder, const Source *source, Scope *scope) {
    Join *join = ARENA_NEW(binder->arena, Join, 1);
    for (int side = 0; side < 2; side++) {
        TRY(bind_source(binder, source->join.sides[side], &join->sides[side]));
        const Rel *input = join->sides[side].rel;
        join->operands[side] = items_of(binder, input, input->column_count);
        join->rel.keeps_unmatched[side] = source->join.keeps_unmatched[side];
    }
    TRY(merge_scopes(binder, source->pos, join));
    if (source->join.condition) TRY(bind_keys(binder, join, source->join.condition));

    *scope = join->both;
    scope->rel = add_join(binder, source->pos, join);
    for (size_t i = 0; i < scope->count; i++) {
        ScopeColumn *column = &scope->columns[i];
        if (i >= join->sides[0].count) column->index += join->operands[0].count;
        column->column = scope->rel->columns[column->index];
    }
    return STATUS_OK;
}

Status bind_source(Binder *binder, const Source *source, Scope *scope) {
    Rel *rel = NULL;
    switch (source->kind) {
    case SOURCE_JOIN: return bind_join(binder, source, scope);
    case SOURCE_VARIABLE: TRY(bind_rowset_variable(binder, source->variable, &rel)); break;
    case SOURCE_QUERY: TRY(bind_query(binder, source->query, &rel)); break;
    case SOURCE_VALUES: TRY(bind_values(binder, source, &rel)); break;
    }
    const char *variable = source->kind == SOURCE_VARIABLE ? source->variable.text : "";
    *scope = scope_of(binder, rel, source->alias.text ? source->alias.text : variable);
    if (*variable) scope->description = variable;
    return STATUS_OK;
}
