/* GROUP BY and the aggregates of one SELECT or PIVOT.
 *
 * Aggregates are gathered while the select list is bound, and are numbered as they come, after the keys.
 * Those that see the same rows are one pass. The passes are made last, and joined on the keys. */
#include "bind/user_operator.h"
#include "expr/inspect.h"

typedef struct GroupKey {
    const Node *node; /* NULL in a PIVOT */
    Expr *value;      /* over the rows */
    Expr *form;       /* its key form: see groups.c */
} GroupKey;

typedef struct Pass {
    Expr *distinct;  /* if set, `groups` reads `values`, which has a row for each value of it in each group */
    Expr *condition; /* if set, `groups` reads only these rows, and so may lack some groups */
    const UserAggregate *user; /* if set, it is the only aggregate, in place of the next two */
    Groups values, groups;
    size_t offset; /* of its columns in the join of the passes */
} Pass;

typedef struct Result {
    Pass *pass;      /* NULL for the shown value of a key, which any pass that has all groups can give */
    uint32_t column; /* of the pass, or the key */
    Type type;
} Result;

struct Grouping {
    Scope rows;
    size_t key_count, pass_count, result_count;
    GroupKey *keys;
    Pass **passes;
    Result *results;
    Lookup keys_by_value, results_by_column;
};

static Grouping *new_grouping(Binder *binder, const Scope *rows) {
    Grouping *grouping = ARENA_NEW(binder->arena, Grouping, 1);
    grouping->rows = *rows;
    return grouping;
}

static void add_key(Binder *binder, Grouping *grouping, const Node *node, Expr *value) {
    ARENA_PUSH(binder->arena, grouping->keys, grouping->key_count,
               (GroupKey){node, value, key_form_of(binder, value)});
    lookup_add(binder->arena, &grouping->keys_by_value, expr_hash(value));
}

Status grouping_start(Binder *binder, const Scope *rows, NodeList keys, Grouping **grouping) {
    *grouping = new_grouping(binder, rows);
    for (size_t i = 0; i < keys.count; i++) {
        Expr *value;
        TRY(bind_key(binder, rows, keys.items[i], "GROUP BY", &value));
        add_key(binder, *grouping, keys.items[i], value);
    }
    return STATUS_OK;
}

void grouping_replace_key(Grouping *grouping, uint32_t column, Expr *value) {
    for (GroupKey *key = grouping->keys; key < grouping->keys + grouping->key_count; key++)
        if (key->value->kind == EXPR_COLUMN && key->value->column == column) key->form = value;
}

static bool same_or_none(const Expr *a, const Expr *b) { return a && b ? expr_equal(a, b) : a == b; }

static Pass *find_pass(Binder *binder, Grouping *grouping, Expr *distinct, Expr *condition) {
    for (size_t i = 0; i < grouping->pass_count; i++) {
        Pass *pass = grouping->passes[i];
        if (!pass->user && same_or_none(pass->distinct, distinct) && same_or_none(pass->condition, condition))
            return pass;
    }
    Pass *pass = arena_copy(binder->arena, &(Pass){distinct, condition}, sizeof(Pass));
    for (size_t i = 0; i < grouping->key_count; i++) {
        Expr *key = grouping->keys[i].form;
        groups_key(binder, &pass->groups, distinct ? groups_key(binder, &pass->values, key) : key);
    }
    if (distinct) groups_key(binder, &pass->values, key_form_of(binder, distinct));
    ARENA_PUSH(binder->arena, grouping->passes, grouping->pass_count, pass);
    return pass;
}

static Expr *add_result_column(Binder *binder, Grouping *grouping, Result wanted, SourcePos pos) {
    size_t index = grouping->result_count;
    FOR_EACH_CANDIDATE(i, &grouping->results_by_column, wanted.column) {
        if (grouping->results[i].pass == wanted.pass && grouping->results[i].column == wanted.column)
            index = i;
    }
    if (index == grouping->result_count) {
        ARENA_PUSH(binder->arena, grouping->results, grouping->result_count, wanted);
        lookup_add(binder->arena, &grouping->results_by_column, wanted.column);
    }
    return expr_column(binder->arena, pos, wanted.type, grouping->key_count + index);
}

static Expr *key_value(Binder *binder, Grouping *grouping, size_t index, SourcePos pos) {
    const GroupKey *key = &grouping->keys[index];
    if (key->form != key->value && !binder->is_sql)
        index =
            add_result_column(binder, grouping, (Result){NULL, index, type_nullable(key->value->type)}, pos)
                ->column;
    return expr_column(binder->arena, pos, key->value->type, index);
}

Grouping *grouping_of_values(Binder *binder, const Scope *rows, Items *keys) {
    Grouping *grouping = new_grouping(binder, rows);
    for (size_t i = 0; i < keys->count; i++) add_key(binder, grouping, NULL, keys->values[i]);
    for (size_t i = 0; i < keys->count; i++)
        keys->values[i] = key_value(binder, grouping, i, keys->values[i]->pos);
    find_pass(binder, grouping, NULL, NULL); /* the first pass must have every group */
    return grouping;
}

/* NULL if no key has this value. */
static Expr *find_key(Binder *binder, Grouping *grouping, const Expr *wanted, SourcePos pos) {
    FOR_EACH_CANDIDATE(i, &grouping->keys_by_value, expr_hash(wanted)) {
        if (expr_equal(grouping->keys[i].value, wanted)) return key_value(binder, grouping, i, pos);
    }
    return NULL;
}

Status grouping_column(Binder *binder, Grouping *grouping, const ScopeColumn *column, SourcePos pos,
                       Expr **out) {
    *out =
        find_key(binder, grouping, expr_column(binder->arena, pos, column->column.type, column->index), pos);
    if (*out) return STATUS_OK;
    return compile_error(pos, "the column '%s' must be in GROUP BY, or inside an aggregate",
                         column->column.name);
}

static bool same_literal(const Literal *a, const Literal *b) {
    if (a->type != b->type) return false;
    return type_storage(a->type) == STORAGE_STRING ? str_equal(&a->value.str, &b->value.str)
                                                   : a->value.u64 == b->value.u64;
}

/* Whether two nodes are written alike, but for the qualifiers of their columns. */
static Status compare_nodes(const Scope *scope, const Node *a, const Node *b, bool *same) {
    for (;; a = a->children[0], b = b->children[0]) {
        *same = a->kind == NODE_NAME || a->kind == NODE_MEMBER ? scope_names_match(scope, a->text, b->text)
                                                               : strcmp(a->text, b->text) == 0;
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

/* Whether it has at most `*room` nodes, which it takes from that. */
static bool fits_in(const Node *node, size_t *room) {
    if (*room == 0) return false;
    --*room;
    for (size_t c = 0; c < node->child_count; c++)
        if (!fits_in(node->children[c], room)) return false;
    return true;
}

/* Spark SQL also knows a key that is spelled another way. Only small nodes are tried, as each part of an
 * expression comes here. */
static Expr *match_by_meaning(Binder *binder, Grouping *grouping, const Node *node) {
    enum { MOST_NODES = 40 };
    if (node->child_count == 0 || !fits_in(node, &(size_t){MOST_NODES})) return NULL;
    Expr *value;
    Status status = bind_expression(binder, &grouping->rows, node, &value);
    bool can_match = !status.error && value->kind != EXPR_CONSTANT;
    status_free(status);
    Expr *key = can_match ? find_key(binder, grouping, value, node->pos) : NULL;
    if (key || !can_match || !(is_operator(value, "+") || is_operator(value, "*")) || value->arg_count != 2)
        return key;
    return find_key(binder, grouping,
                    expr_like(binder->arena, value, (Expr *[]){value->args[1], value->args[0]}, 2),
                    node->pos);
}

Status grouping_match(Binder *binder, Grouping *grouping, const Node *node, Expr **out) {
    *out = NULL;
    for (size_t i = 0; i < grouping->key_count && !*out; i++) {
        bool same = false;
        /* A constant stays one, as typing rules and some functions depend on that. */
        if (grouping->keys[i].value->kind != EXPR_CONSTANT)
            TRY(compare_nodes(&grouping->rows, node, grouping->keys[i].node, &same));
        if (same) *out = key_value(binder, grouping, i, node->pos);
    }
    if (!*out && binder->is_sql) *out = match_by_meaning(binder, grouping, node);
    return STATUS_OK;
}

/* One call of an aggregate. */
typedef struct GroupCall {
    Aggregator aggregator; /* first, so that a pointer to it is one to the whole */
    Grouping *grouping;
    Expr *distinct, *condition; /* each may be NULL */
} GroupCall;

/* An aggregate that skips nulls is given them in place of the rows that it must not see. */
static Expr *add_to_pass(Aggregator *aggregator, AggregateKind kind, Expr *argument) {
    const GroupCall *call = (const GroupCall *)aggregator;
    Formula *f = &aggregator->formula;
    Expr *condition = call->condition;
    if (condition && kind == AGGREGATE_ANY && type_is_comparable(argument->type.id)) kind = AGGREGATE_MAX;
    if (condition && kind != AGGREGATE_ANY && kind != AGGREGATE_ARRAY) {
        argument = formula_when(f, condition, argument ? argument : formula_bool(f, true));
        if (kind == AGGREGATE_COUNT_ROWS) kind = AGGREGATE_COUNT;
        condition = NULL;
    }
    Pass *pass = find_pass(f->binder, call->grouping, call->distinct, condition);
    const Expr *column = groups_aggregate(f->binder, &pass->groups, kind, argument, f->pos);
    return add_result_column(f->binder, call->grouping, (Result){pass, column->column, column->type}, f->pos);
}

static Status check_passes(const Grouping *grouping, SourcePos pos) {
    if (grouping->pass_count <= PASS_LIMIT) return STATUS_OK;
    return compile_error(pos, "these aggregates need more than the limit of 1,000 passes over their rows");
}

static Pass *find_user_pass(Binder *binder, Grouping *grouping, const UserAggregate *user, Expr *condition) {
    for (size_t i = 0; i < grouping->key_count; i++) /* only a pass of built-ins can show such a key */
        if (grouping->keys[i].form != grouping->keys[i].value) find_pass(binder, grouping, NULL, NULL);
    for (size_t i = 0; i < grouping->pass_count; i++) {
        Pass *pass = grouping->passes[i];
        if (pass->user && user_aggregate_equal(pass->user, user) && same_or_none(pass->condition, condition))
            return pass;
    }
    Pass *pass = arena_copy(binder->arena, &(Pass){NULL, condition, user}, sizeof(Pass));
    ARENA_PUSH(binder->arena, grouping->passes, grouping->pass_count, pass);
    return pass;
}

static Status lower_user_call(Binder *binder, Grouping *grouping, const Node *call, Expr *condition,
                              Expr **out) {
    UserAggregate *user;
    TRY(bind_user_aggregate(binder, &grouping->rows, call, &user));
    Result result = {find_user_pass(binder, grouping, user, condition), grouping->key_count,
                     condition && grouping->key_count ? type_nullable(user->result) : user->result};
    *out = add_result_column(binder, grouping, result, call->pos);
    return check_passes(grouping, call->pos);
}

static Status lower_call(GroupCall *call, CallKind function, Expr *arguments[2], Expr **out) {
    Formula *f = &call->aggregator.formula;
    *out = lower_aggregate(&call->aggregator, function, arguments);
    return f->status.error ? f->status : check_passes(call->grouping, f->pos);
}

Status grouping_aggregate_where(Binder *binder, Grouping *grouping, const Node *call, Expr *arguments[2],
                                Expr *condition, Expr **out) {
    if (call->clauses->function == CALL_AGG) return lower_user_call(binder, grouping, call, condition, out);
    return lower_call(&(GroupCall){{{binder, call->pos}, add_to_pass}, grouping, .condition = condition},
                      call->clauses->function, arguments, out);
}

/* The argument as a column of its pass's values. A count does not care how they are shown. */
static Expr *distinct_value(Binder *binder, Grouping *grouping, const Node *call, Expr *argument) {
    Groups *values = &find_pass(binder, grouping, argument, NULL)->values;
    size_t column = grouping->key_count;
    if (call->clauses->function != CALL_COUNT && !key_form_is_shown(binder, argument))
        column = groups_aggregate(binder, values, AGGREGATE_MAX, argument, call->pos)->column;
    return expr_column(binder->arena, call->pos, argument->type, column);
}

Status grouping_aggregate(Binder *binder, Grouping *grouping, const Node *call, Expr **out) {
    CallKind function = call->clauses->function;
    if (function == CALL_AGG) return lower_user_call(binder, grouping, call, NULL, out);
    GroupCall lowered = {{{binder, call->pos}, add_to_pass}, grouping};
    Expr *arguments[2];
    TRY(bind_aggregate_arguments(binder, &grouping->rows, call, arguments));
    bool is_distinct = call->clauses->distinct || function == CALL_COLLECT_SET;
    if (is_distinct && function != CALL_MIN && function != CALL_MAX && function != CALL_MAP_AGG) {
        lowered.distinct = arguments[0];
        arguments[0] = distinct_value(binder, grouping, call, arguments[0]);
    }
    TRY(lower_call(&lowered, function == CALL_COLLECT_SET ? CALL_ARRAY_AGG : function, arguments, out));
    if (function == CALL_ANY_VALUE && grouping->key_count > 0) /* then no group is empty */
        *out = formula_retype(&lowered.aggregator.formula, *out, arguments[0]->type);
    return STATUS_OK;
}

static void show_key(Binder *binder, const Grouping *grouping, Result *result, SourcePos pos) {
    Pass *pass = result->pass = grouping->passes[0];
    Expr *value = grouping->keys[result->column].value;
    if (pass->distinct) value = groups_aggregate(binder, &pass->values, AGGREGATE_MAX, value, pos);
    result->column = groups_aggregate(binder, &pass->groups, AGGREGATE_MAX, value, pos)->column;
}

static Rel *add_pass(Binder *binder, SourcePos pos, const Grouping *grouping, Pass *pass) {
    Rel *rows = grouping->rows.rel;
    if (pass->condition) rows = add_filter(binder, rows, pass->condition);
    if (pass->user) {
        Items keys = {0};
        for (size_t i = 0; i < grouping->key_count; i++)
            items_add(binder, &keys, UNNAMED, grouping->keys[i].form);
        return add_user_aggregate(binder, rows, &keys, pass->user);
    }
    if (pass->distinct) rows = add_groups(binder, pos, rows, &pass->values);
    return add_groups(binder, pos, rows, &pass->groups);
}

static Rel *join_passes(Binder *binder, SourcePos pos, const Grouping *grouping) {
    Rel *rel = add_pass(binder, pos, grouping, grouping->passes[0]);
    for (size_t i = 1; i < grouping->pass_count; i++) {
        Pass *pass = grouping->passes[i];
        JoinRel join = {{pass->condition && grouping->key_count, false}, grouping->key_count};
        for (int side = 0; side < 2; side++) {
            join.keys[side] = ARENA_NEW(binder->arena, uint32_t, join.key_count);
            for (uint32_t key = 0; key < join.key_count; key++) join.keys[side][key] = key;
        }
        pass->offset = rel->column_count;
        rel = add_join(binder, pos, rel, add_pass(binder, pos, grouping, pass), join);
    }
    return rel;
}

Rel *grouping_finish(Binder *binder, Grouping *grouping, SourcePos pos) {
    if (grouping->pass_count == 0) find_pass(binder, grouping, NULL, NULL);
    for (size_t i = 0; i < grouping->result_count; i++)
        if (!grouping->results[i].pass) show_key(binder, grouping, &grouping->results[i], pos);
    Rel *rel = join_passes(binder, pos, grouping);
    Items columns = items_of(binder, rel, grouping->key_count);
    for (const Result *result = grouping->results;
         columns.count < grouping->key_count + grouping->result_count; result++)
        items_add(binder, &columns, UNNAMED,
                  expr_column(binder->arena, pos, result->type, result->pass->offset + result->column));
    return columns.count ? add_projection(binder, pos, rel, &columns) : rel;
}
