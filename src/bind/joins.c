/* Joins and semijoins. */
#include "bind/lowering.h"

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

static Status add_key(Binder *binder, Items *keys, const ScopeColumn *column, TypeId id, SourcePos pos) {
    Type type = column->column.type;
    Expr *key = expr_column(binder->arena, pos, type, column->index);
    TRY(check_comparable(key, "ON"));
    if (type.id != id)
        TRY(typing_convert(&binder->typing, pos, key,
                           type.nullable ? type_nullable(type_of(id)) : type_of(id), &key));
    items_add(binder, keys, column->column.name, typing_key_form(&binder->typing, key));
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
    ARENA_PUSH(binder->arena, join->pairs, join->pair_count,
               (KeyPair){{left - join->both.columns, right - join->both.columns}});
    TRY(add_key(binder, &join->keys[0], left, common.id, node->pos));
    return add_key(binder, &join->keys[1], right, common.id, node->pos);
}

Status bind_join_keys(Binder *binder, Join *join, const Node *node) {
    const Node **later = NULL;
    size_t count = 0;
    for (; node->kind == NODE_BINARY && strcmp(node->text, "&&") == 0; node = node->children[0])
        ARENA_PUSH(binder->arena, later, count, node->children[1]);
    TRY(bind_equality(binder, join, node));
    while (count-- > 0) TRY(bind_join_keys(binder, join, later[count]));
    return STATUS_OK;
}

static void pair_rows(Binder *binder, const Source *source, Join *join, Scope *scope) {
    JoinRel pairing = {{source->join.keeps[0], source->join.keeps[1]}, join->keys[0].count};
    Rel *inputs[2] = {join->sides[0].rel, join->sides[1].rel};
    for (int side = 0; side < 2; side++)
        pairing.keys[side] = place_operands(binder, source->pos, &inputs[side], &join->keys[side]);
    *scope = join->both;
    scope->rel = add_join(binder, source->pos, inputs[0], inputs[1], pairing);
    for (size_t i = 0; i < scope->count; i++) {
        ScopeColumn *column = &scope->columns[i];
        if (i >= join->sides[0].count) column->index += inputs[0]->column_count;
        column->column.type = scope->rel->columns[column->index].type;
    }
}

static Rel *join_distinct_keys(Formula *f, Rel *const sides[2], const Items keys[2], bool is_marked) {
    Binder *binder = f->binder;
    JoinRel pairing = {
        {is_marked, false}, keys->count, {NULL, ARENA_NEW(binder->arena, uint32_t, keys->count)}};
    Groups groups = {0};
    for (size_t i = 0; i < keys->count; i++)
        pairing.keys[1][i] = groups_key(binder, &groups, keys[1].values[i])->column;
    Rel *rel = sides[0], *others = add_groups(binder, f->pos, sides[1], &groups);
    if (is_marked) {
        Items marked = items_of(binder, others, others->column_count);
        items_add(binder, &marked, UNNAMED, formula_bool(f, true));
        others = add_projection(binder, f->pos, others, &marked);
    }
    pairing.keys[0] = place_operands(binder, f->pos, &rel, &keys[0]);
    return add_join(binder, f->pos, rel, others, pairing);
}

Rel *add_marked_join(Formula *f, Rel *const sides[2], const Items keys[2]) {
    return join_distinct_keys(f, sides, keys, true);
}

Rel *add_semijoin(Formula *f, Rel *const sides[2], const Items keys[2], bool is_anti) {
    Items columns = items_of(f->binder, sides[0], sides[0]->column_count);
    Rel *rel = join_distinct_keys(f, sides, keys, is_anti);
    if (is_anti)
        rel = add_filter(f->binder, rel, formula_is_null(f, formula_column(f, rel, rel->column_count - 1)));
    return add_projection(f->binder, f->pos, rel, &columns);
}

static Status match_rows(Binder *binder, const Source *source, Join *join, Scope *scope) {
    Formula f = {binder, source->pos};
    int kept = source->join.keeps[1];
    *scope = join->sides[kept];
    scope->rel =
        add_semijoin(&f, (Rel *[]){scope->rel, join->sides[!kept].rel},
                     (Items[]){join->keys[kept], join->keys[!kept]}, source->join.kind == JOIN_ANTISEMI);
    return f.status;
}

Status bind_join(Binder *binder, const Source *source, Scope *scope) {
    Join *join = ARENA_NEW(binder->arena, Join, 1);
    join->sides[0] = *scope;
    TRY(bind_source(binder, source->join.right, &join->sides[1]));
    TRY(scope_merge(binder, source->pos, &join->sides[0], &join->sides[1], &join->both));
    if (source->join.condition) TRY(bind_join_keys(binder, join, source->join.condition));
    if (source->join.kind != JOIN_PAIRS) return match_rows(binder, source, join, scope);
    pair_rows(binder, source, join, scope);
    return STATUS_OK;
}
