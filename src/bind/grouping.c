/* GROUP BY, aggregates and DISTINCT.
 *
 * Keys and aggregates are gathered while the select list is bound, and the Rel is made last. Keys are matched
 * bit for bit, so one whose equal values can differ (0.0 and -0.0, DateTimes of two Kinds) is grouped by its
 * key form, and shown as the MAX of its values. */
#include "bind/binder.h"

typedef struct GroupKey {
    const Node *node; /* NULL for DISTINCT */
    Expr *value;      /* over the rows */
    bool has_key_form;
} GroupKey;

struct Grouping {
    Scope rows;
    Items operands; /* the rows' columns, then the keys and arguments that are computed */
    GroupKey *keys;
    AggregateRel rel;
    size_t column_count;
    Column *columns;
};

static const char *const aggregate_names[] = {
    [AGGREGATE_COUNT_ROWS] = "COUNT", [AGGREGATE_COUNT] = "COUNT", [AGGREGATE_SUM] = "SUM",
    [AGGREGATE_MIN] = "MIN",          [AGGREGATE_MAX] = "MAX",
};

static Grouping *new_grouping(Binder *binder, const Scope *rows, size_t key_count) {
    Grouping *grouping = ARENA_NEW(binder->arena, Grouping, 1);
    grouping->rows = *rows;
    grouping->operands = items_of(binder, rows->rel, rows->rel->column_count);
    grouping->keys = ARENA_NEW(binder->arena, GroupKey, key_count);
    grouping->rel.keys = ARENA_NEW(binder->arena, uint32_t, key_count);
    return grouping;
}

static void add_key(Binder *binder, Grouping *grouping, const Node *node, Expr *value) {
    Expr *key_form = typing_key_form(&binder->typing, value);
    uint32_t column = items_hold(binder, &grouping->operands, key_form);
    grouping->keys[grouping->rel.key_count] = (GroupKey){node, value, key_form == value};
    grouping->rel.keys[grouping->rel.key_count++] = column;
    ARENA_PUSH(binder->arena, grouping->columns, grouping->column_count, grouping->operands.columns[column]);
}

Status grouping_start(Binder *binder, const Scope *rows, NodeList keys, Grouping **grouping) {
    *grouping = new_grouping(binder, rows, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        Expr *value;
        TRY(bind_column_value(binder, rows, keys.items[i], &value));
        add_key(binder, *grouping, keys.items[i], value);
    }
    return STATUS_OK;
}

static Type aggregate_type(AggregateKind kind, const Expr *argument) {
    if (kind == AGGREGATE_COUNT_ROWS || kind == AGGREGATE_COUNT) return type_of(TYPE_LONG);
    if (kind != AGGREGATE_SUM) return type_nullable(argument->type);
    return type_nullable(type_of(type_is_real(argument->type.id) ? TYPE_DOUBLE : TYPE_LONG));
}

/* Its result, which is nullable even for COUNT. An equal aggregate is shared. */
static Expr *add_aggregate(Binder *binder, Grouping *grouping, AggregateKind kind, Expr *argument,
                           SourcePos pos) {
    if (kind == AGGREGATE_COUNT && !argument->type.nullable) kind = AGGREGATE_COUNT_ROWS;
    Aggregate wanted = {
        kind, kind == AGGREGATE_COUNT_ROWS ? 0 : items_hold(binder, &grouping->operands, argument), pos};
    AggregateRel *rel = &grouping->rel;
    size_t index = 0;
    while (index < rel->aggregate_count &&
           (rel->aggregates[index].kind != kind || rel->aggregates[index].column != wanted.column))
        index++;
    Type type = aggregate_type(kind, argument);
    if (index == rel->aggregate_count) {
        ARENA_PUSH(binder->arena, rel->aggregates, rel->aggregate_count, wanted);
        ARENA_PUSH(binder->arena, grouping->columns, grouping->column_count,
                   (Column){aggregate_names[kind], type});
    }
    return expr_column(binder->arena, pos, type_nullable(type), rel->key_count + index);
}

static Expr *key_value(Binder *binder, Grouping *grouping, size_t index, SourcePos pos) {
    const GroupKey *key = &grouping->keys[index];
    if (!key->has_key_form) index = add_aggregate(binder, grouping, AGGREGATE_MAX, key->value, pos)->column;
    return expr_column(binder->arena, pos, key->value->type, index);
}

Status grouping_column(Binder *binder, Grouping *grouping, const ScopeColumn *column, SourcePos pos,
                       Expr **out) {
    for (size_t i = 0; i < grouping->rel.key_count; i++) {
        const Expr *value = grouping->keys[i].value;
        if (value->kind != EXPR_COLUMN || value->column != column->index ||
            !type_equal(value->type, column->column.type))
            continue;
        *out = key_value(binder, grouping, i, pos);
        return STATUS_OK;
    }
    return compile_error(pos, "the column '%s' must be in GROUP BY, or inside an aggregate",
                         column->column.name);
}

static bool same_literal(const Literal *a, const Literal *b) {
    if (a->type != b->type) return false;
    return a->type == TYPE_STRING ? str_equal(&a->value.str, &b->value.str) : a->value.u64 == b->value.u64;
}

/* Whether two nodes are written alike, but for the qualifiers of their columns. */
static Status compare_nodes(const Scope *scope, const Node *a, const Node *b, bool *same) {
    for (;; a = a->children[0], b = b->children[0]) {
        *same = strcmp(a->text, b->text) == 0;
        if (!*same) return STATUS_OK;
        const ScopeColumn *a_column, *b_column;
        TRY(scope_find(scope, a, &a_column));
        TRY(scope_find(scope, b, &b_column));
        *same = a_column == b_column;
        if (a_column || b_column) return STATUS_OK;
        *same =
            a->kind == b->kind && a->child_count == b->child_count && same_literal(&a->literal, &b->literal);
        for (size_t i = 1; *same && i < a->child_count; i++)
            TRY(compare_nodes(scope, a->children[i], b->children[i], same));
        if (!*same || a->child_count == 0) return STATUS_OK;
    }
}

Status grouping_match(Binder *binder, Grouping *grouping, const Node *node, Expr **out) {
    *out = NULL;
    for (size_t i = 0; i < grouping->rel.key_count && !*out; i++) {
        bool same = false;
        /* A constant stays one, as typing rules and some functions depend on that. */
        if (grouping->keys[i].value->kind != EXPR_CONSTANT)
            TRY(compare_nodes(&grouping->rows, node, grouping->keys[i].node, &same));
        if (same) *out = key_value(binder, grouping, i, node->pos);
    }
    return STATUS_OK;
}

/* SUM and AVG. A sum of no values is null, so the division never sees a count of zero. */
static Status bind_sum(Binder *binder, Grouping *grouping, const Node *call, Expr *argument, Expr **out) {
    Type type = argument->type;
    if (!type_is_integer(type.id) && !type_is_real(type.id))
        return compile_error(call->pos, "%s needs a number, not %s", call->text, type_name(type).text);
    if (type.id == TYPE_ULONG)
        TRY(typing_convert(&binder->typing, call->pos, argument, (Type){TYPE_DOUBLE, type.nullable},
                           &argument));
    *out = add_aggregate(binder, grouping, AGGREGATE_SUM, argument, call->pos);
    if (strcmp(call->text, "AVG") != 0) return STATUS_OK;
    Expr *count = add_aggregate(binder, grouping, AGGREGATE_COUNT, argument, call->pos);
    return typing_binary(&binder->typing, call->pos, BINARY_DIVIDE, *out, count, out);
}

Status grouping_aggregate(Binder *binder, Grouping *grouping, const Node *call, Expr **out) {
    if (call->child_count == 0) {
        *out = add_aggregate(binder, grouping, AGGREGATE_COUNT_ROWS, NULL, call->pos);
        return STATUS_OK;
    }
    Expr *argument;
    TRY(bind_column_value(binder, &grouping->rows, call->children[0], &argument));
    if (word_is_among(call->text, " SUM AVG ")) return bind_sum(binder, grouping, call, argument, out);
    AggregateKind kind = strcmp(call->text, "MIN") == 0   ? AGGREGATE_MIN
                         : strcmp(call->text, "MAX") == 0 ? AGGREGATE_MAX
                                                          : AGGREGATE_COUNT;
    *out = add_aggregate(binder, grouping, kind, argument, call->pos);
    return STATUS_OK;
}

Rel *grouping_finish(Binder *binder, Grouping *grouping, SourcePos pos) {
    /* `SELECT 1 AS x ... HAVING true` has no key and no aggregate, but a Rel needs a column. */
    if (grouping->column_count == 0) add_aggregate(binder, grouping, AGGREGATE_COUNT_ROWS, NULL, pos);
    Rel *input = add_projection(binder, pos, grouping->rows.rel, &grouping->operands);
    Rel *rel = add_rel(binder, REL_AGGREGATE, pos, &input, 1);
    rel->column_count = grouping->column_count;
    rel->columns = grouping->columns;
    rel->aggregate = grouping->rel;
    return rel;
}

Rel *add_distinct(Binder *binder, SourcePos pos, Rel *input) {
    Grouping *grouping = new_grouping(binder, &(Scope){.rel = input}, input->column_count);
    Items items = items_of(binder, input, input->column_count);
    for (size_t i = 0; i < items.count; i++) add_key(binder, grouping, NULL, items.values[i]);
    for (size_t i = 0; i < items.count; i++) items.values[i] = key_value(binder, grouping, i, pos);
    return add_projection(binder, pos, grouping_finish(binder, grouping, pos), &items);
}
