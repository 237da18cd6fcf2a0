/* Subqueries within Spark SQL's expressions. None is correlated, so each is computed once and joined on. */
#include "bind/sql_lowering.h"
#include "bind/typing_internal.h"

bool sql_is_subquery(const Node *node) {
    return node->kind == NODE_SUBQUERY || node->kind == NODE_EXISTS || node->kind == NODE_IN_QUERY;
}

static Status bind_subquery(Binder *binder, const Scope *scope, const Node *node, Rel **rel) {
    OuterScope outer = {scope, binder->outer_scopes};
    binder->outer_scopes = &outer;
    Status status = bind_query(binder, node->query, rel);
    binder->outer_scopes = outer.next;
    if (status.error || node->kind == NODE_EXISTS || (*rel)->column_count == 1) return status;
    return compile_error(node->pos, "this subquery must give one column, but gives %zu",
                         (*rel)->column_count);
}

/* Gives each row of the scope the value, which is over the one row that `groups` makes of `rel`. */
static Expr *attach(Formula *f, Scope *scope, Rel *rel, Groups *groups, Expr *value) {
    Items one = {0};
    items_add(f->binder, &one, UNNAMED, value);
    rel = add_projection(f->binder, f->pos, add_groups(f->binder, f->pos, rel, groups), &one);
    scope->rel = add_join(f->binder, f->pos, scope->rel, rel, (JoinRel){0});
    return formula_column(f, scope->rel, scope->rel->column_count - 1);
}

static Expr *attach_value(Formula *f, Scope *scope, Rel *rel) {
    Groups groups = {0};
    Expr *value = groups_aggregate(f->binder, &groups, AGGREGATE_ANY, formula_column(f, rel, 0), f->pos);
    Expr *count = groups_aggregate(f->binder, &groups, AGGREGATE_COUNT_ROWS, NULL, f->pos);
    value = typing_require(&f->binder->typing, f->pos, value,
                           formula_binary(f, count, BINARY_LESS_EQUAL, formula_long(f, 1)),
                           "this subquery stands for one value, but gives more than one row");
    value = attach(f, scope, rel, &groups, value);
    return sql_is_untyped(f->binder, rel, 0) ? sql_null(&f->binder->typing, f->pos, type_of(TYPE_NONE))
                                             : value;
}

static Expr *attach_existence(Formula *f, Scope *scope, Rel *rel) {
    Groups groups = {0};
    Expr *count = groups_aggregate(f->binder, &groups, AGGREGATE_COUNT_ROWS, NULL, f->pos);
    Expr *exists = formula_binary(f, count, BINARY_GREATER, formula_long(f, 0));
    return attach(f, scope, rel, &groups, formula_nullable(f, exists));
}

/* What IN gives a value that matches no row. */
static Expr *attach_mismatch(Formula *f, Scope *scope, Rel *rel, Expr *value, Expr *candidate) {
    Groups groups = {0};
    Expr *has_null =
        groups_aggregate(f->binder, &groups, AGGREGATE_MAX, formula_is_null(f, candidate), f->pos);
    has_null = attach(f, scope, rel, &groups, has_null); /* null if there are no rows */
    Expr *is_unknown = formula_binary(f, formula_binary(f, has_null, BINARY_COALESCE, formula_bool(f, false)),
                                      BINARY_OR, formula_is_null(f, value));
    Expr *is_false = formula_binary(f, formula_is_null(f, has_null), BINARY_OR,
                                    formula_binary(f, is_unknown, BINARY_EQUAL, formula_bool(f, false)));
    return formula_when(f, is_false, formula_bool(f, false));
}

/* With `is_filter` only true matters, and the result is a plain bool. */
static Status attach_membership(Formula *f, Scope *scope, const Node *node, Rel *rel, bool is_filter,
                                Expr **out) {
    Binder *binder = f->binder;
    Expr *values[2] = {NULL,
                       sql_column_value(binder, &(Scope){rel}, &(ScopeColumn){"", rel->columns[0]}, f->pos)};
    TRY(sql_lift_subqueries(binder, scope, node->children[0]));
    TRY(bind_expression(binder, scope, node->children[0], &values[0]));
    TRY(sql_widen(&binder->typing, f->pos, "the two sides of IN", values, 2));
    TRY(sql_check_comparable(values[0]->type, "IN", f->pos));
    Items keys[2] = {0};
    for (int side = 0; side < 2; side++) {
        values[side] = sql_storable(binder, values[side]);
        items_add(binder, &keys[side], UNNAMED, key_form_of(binder, values[side]));
    }
    Rel *sides[] = {scope->rel, add_filter(binder, rel, formula_is_not_null(f, values[1]))};
    if (is_filter) {
        scope->rel = add_semijoin(f, sides, keys, false);
        return f->status;
    }
    scope->rel = add_marked_join(f, sides, keys);
    Expr *marker = formula_column(f, scope->rel, scope->rel->column_count - 1);
    *out = formula_choose(f, formula_is_null(f, marker), attach_mismatch(f, scope, rel, values[0], values[1]),
                          marker);
    return f->status;
}

static Status lift_subquery(Binder *binder, Scope *scope, const Node *node) {
    Formula f = {binder, node->pos};
    Rel *rel;
    Expr *value = NULL;
    TRY(bind_subquery(binder, scope, node, &rel));
    if (node->kind == NODE_IN_QUERY)
        TRY(attach_membership(&f, scope, node, rel, false, &value));
    else
        value = (node->kind == NODE_EXISTS ? attach_existence : attach_value)(&f, scope, rel);
    sql_lift(binder, scope, (LiftedNode){node, value});
    return f.status;
}

Status sql_lift_subqueries(Binder *binder, Scope *scope, const Node *root) {
    NodeList found = {0};
    sql_find_nodes(binder, scope, root, sql_is_subquery, &found);
    for (size_t i = 0; i < found.count; i++) {
        const Node *node = found.items[i];
        if (sql_has_node(binder, scope, node, sql_is_window))
            TRY(sql_lift_subqueries(binder, scope, node->children[0]));
        else
            TRY(lift_subquery(binder, scope, node));
    }
    return STATUS_OK;
}

static bool reads_scope(Binder *binder, const Scope *scope, const Node *node) {
    NodeList names = {0};
    sql_find_nodes(binder, scope, node, sql_is_name, &names);
    for (size_t i = 0; i < names.count; i++)
        if (scope_knows(scope, names.items[i])) return true;
    return false;
}

/* An IN whose value needs both sides of a join can only be tested on each pair. */
static Status lift_list(Binder *binder, Scope *scope, const Node *node) {
    Formula f = {binder, node->pos};
    Rel *rel;
    TRY(bind_subquery(binder, scope, node, &rel));
    Groups groups = {0};
    Expr *list = groups_aggregate(binder, &groups, AGGREGATE_ARRAY, formula_column(&f, rel, 0), f.pos);
    sql_lift(binder, scope, (LiftedNode){node, attach(&f, scope, rel, &groups, list), .is_list = true});
    return f.status;
}

static Status lift_to_sides(Binder *binder, Scope sides[2], const Node *root) {
    NodeList found = {0};
    sql_find_nodes(binder, &sides[0], root, sql_is_subquery, &found);
    for (size_t i = 0; i < found.count; i++) {
        const Node *node = found.items[i];
        bool reads_right = reads_scope(binder, &sides[1], node);
        if (reads_right && reads_scope(binder, &sides[0], node)) {
            TRY(lift_to_sides(binder, sides, node->children[0]));
            TRY(lift_list(binder, &sides[0], node));
        } else {
            TRY(sql_lift_subqueries(binder, &sides[reads_right], node));
        }
    }
    return STATUS_OK;
}

Status sql_lift_join_subqueries(Binder *binder, Scope sides[2], const Node *root, Lifted **lifted) {
    sides[0].lifted = sides[1].lifted = NULL;
    TRY(lift_to_sides(binder, sides, root));
    const uint32_t *places =
        numbers_from(sides[0].rel->column_count, sides[1].rel->column_count, binder->arena);
    for (size_t i = 0; sides[1].lifted && i < sides[1].lifted->count; i++) {
        const LiftedNode *right = &sides[1].lifted->nodes[i];
        sql_lift(binder, &sides[0],
                 (LiftedNode){right->node, sql_move_columns(binder->arena, right->value, places)});
    }
    *lifted = sides[0].lifted;
    return STATUS_OK;
}

static bool is_term(const Node *node) { return node->kind != NODE_BINARY || strcmp(node->text, "AND") != 0; }

static Status filter_by_subquery(Binder *binder, Scope *scope, const Node *term, const char *clause) {
    if (term->kind == NODE_IN_QUERY) {
        Rel *rel;
        TRY(bind_subquery(binder, scope, term, &rel));
        return attach_membership(&(Formula){binder, term->pos}, scope, term, rel, true, NULL);
    }
    Expr *test;
    TRY(sql_lift_subqueries(binder, scope, term));
    TRY(bind_condition(binder, scope, term, clause, &test));
    scope->rel = add_filter(binder, scope->rel, test);
    return STATUS_OK;
}

/* The terms with no subquery come first, as they may be keys of the joins. */
Status sql_bind_filter(Binder *binder, Scope *scope, const Node *condition, const char *clause) {
    NodeList terms = {0}, later = {0};
    Terms tests = {0};
    if (sql_has_node(binder, scope, condition, sql_is_subquery))
        sql_find_nodes(binder, &(Scope){0}, condition, is_term, &terms);
    else
        ARENA_PUSH(binder->arena, terms.items, terms.count, (Node *)condition);
    for (size_t i = 0; i < terms.count; i++) {
        if (sql_has_node(binder, scope, terms.items[i], sql_is_subquery)) {
            ARENA_PUSH(binder->arena, later.items, later.count, terms.items[i]);
            continue;
        }
        Expr *test;
        TRY(bind_condition(binder, scope, terms.items[i], clause, &test));
        sql_add_terms(binder, &tests, test);
    }
    TRY(sql_settle_joins(binder, scope, tests));
    for (size_t i = 0; i < later.count; i++) TRY(filter_by_subquery(binder, scope, later.items[i], clause));
    return STATUS_OK;
}
