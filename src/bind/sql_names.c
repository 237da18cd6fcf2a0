/* What the names and paths in Spark SQL's expressions mean, and the nodes that have been lifted out. */
#include "bind/sql_expressions.h"
#include "bind/sql_lowering.h"

static uint64_t hash_node(const Node *node) { return lookup_hash((const void *)&node, sizeof(const Node *)); }

void sql_lift(Binder *binder, Scope *scope, LiftedNode lifted) {
    if (!scope->lifted) scope->lifted = ARENA_NEW(binder->arena, Lifted, 1);
    ARENA_PUSH(binder->arena, scope->lifted->nodes, scope->lifted->count, lifted);
    lookup_add(binder->arena, &scope->lifted->by_node, hash_node(lifted.node));
}

static const LiftedNode *find_lifted(const Scope *scope, const Node *node) {
    if (!scope->lifted) return NULL;
    FOR_EACH_CANDIDATE(i, &scope->lifted->by_node, hash_node(node)) {
        if (scope->lifted->nodes[i].node == node) return &scope->lifted->nodes[i];
    }
    return NULL;
}

/* An ambiguous name matches no key. It is reported when it is bound, unless it is an output's. */
static Expr *find_key(Binder *binder, const Scope *scope, const Node *node) {
    Expr *key = NULL;
    if (scope->grouping) status_free(grouping_match(binder, scope->grouping, node, &key));
    return key;
}

void sql_find_nodes(Binder *binder, const Scope *scope, const Node *root, NodeKindTest *test,
                    NodeList *found) {
    Arena scratch = {0};
    NodeList waiting = {0};
    for (Node *node = (Node *)root; node; node = waiting.count ? waiting.items[--waiting.count] : NULL) {
        if (find_lifted(scope, node) || find_key(binder, scope, node)) continue;
        if (test(node)) {
            ARENA_PUSH(binder->arena, found->items, found->count, node);
            continue;
        }
        for (size_t c = node->child_count; c-- > 0;)
            ARENA_PUSH(&scratch, waiting.items, waiting.count, node->children[c]);
    }
    arena_free(&scratch);
}

bool sql_has_node(Binder *binder, const Scope *scope, const Node *root, NodeKindTest *test) {
    NodeList found = {0};
    sql_find_nodes(binder, scope, root, test, &found);
    return found.count > 0;
}

bool sql_is_function(const Node *node, const char *name) {
    return node->kind == NODE_FUNCTION && strcmp(node->text, name) == 0;
}

Expr *sql_column_value(Binder *binder, const Scope *scope, const ScopeColumn *column, SourcePos pos) {
    if (scope->rel && sql_is_untyped(binder, scope->rel, column->index))
        return sql_null(&binder->typing, pos, type_of(TYPE_NONE));
    return expr_column(binder->arena, pos, type_nullable(column->column.type), column->index);
}

Status sql_bind_output(Binder *binder, const Scope *scope, const Outputs *outputs, size_t index, Expr **out) {
    OutputColumn *column = &outputs->columns[index];
    Scope item = *scope;
    item.outputs = &(Outputs){index, outputs->columns, SEES_ALIASES};
    if (!column->value) TRY(bind_expression(binder, &item, column->node, &column->value));
    *out = column->value;
    return STATUS_OK;
}

/* Gives NULL if no output in sight has the name. */
static Status bind_output_name(Binder *binder, const Scope *scope, const Node *name, Expr **out) {
    const Outputs *outputs = scope->outputs;
    *out = NULL;
    for (size_t i = 0; outputs && i < outputs->count; i++) {
        const OutputColumn *column = &outputs->columns[i];
        if (outputs->sight == SEES_ALIASES && !column->has_alias) continue;
        if (!scope_names_match(scope, column->name.text, name->text)) continue;
        Expr *earlier = *out;
        TRY(sql_bind_output(binder, scope, outputs, i, out));
        if (earlier && !expr_equal(earlier, *out))
            return compile_error(name->pos, "the name '%s' is ambiguous: two columns of this SELECT have it",
                                 name->text);
    }
    return STATUS_OK;
}

/* Whether ORDER BY means something else by one of the node's names than GROUP BY does. */
static bool reads_alias(Binder *binder, const Scope *scope, const Node *node) {
    const Outputs *outputs = scope->outputs;
    if (!outputs || outputs->sight != SEES_FIRST) return false;
    NodeList names = {0};
    sql_find_nodes(binder, &(Scope){0}, node, sql_is_name, &names);
    for (size_t n = 0; n < names.count; n++)
        for (const OutputColumn *column = outputs->columns; column < outputs->columns + outputs->count;
             column++)
            if (column->has_alias && scope_names_match(scope, column->name.text, names.items[n]->text) &&
                (column->node->kind != NODE_NAME ||
                 !scope_names_match(scope, column->node->text, column->name.text)))
                return true;
    return false;
}

static const char *path_text(Binder *binder, const Node *path) {
    if (path->kind != NODE_MEMBER) return path->text;
    return arena_printf(binder->arena, "%.200s.%.200s", path_text(binder, path->children[0]), path->text);
}

/* `qualifier` may be NULL. */
static Status refuse_name(Binder *binder, const Scope *scope, const Node *qualifier, const Node *name,
                          const Node *path) {
    for (const OuterScope *outer = binder->outer_scopes; outer && !qualifier; outer = outer->next)
        if (scope_knows(outer->scope, name))
            return status_hint(
                compile_error(
                    name->pos,
                    "correlated subqueries are not supported: '%s' belongs to the query around this one",
                    path_text(binder, path)),
                "write a join");
    Status failure = unknown_column(scope, qualifier ? qualifier->text : NULL, name_of(name));
    for (size_t i = 0, field; !qualifier && i < scope->count; i++) {
        const Column *column = &scope->columns[i].column;
        if (column->type.id == TYPE_STRUCT && type_find_field(column->type, name->text, &field))
            return status_hint(failure, "a field needs its parent, as in %s.%s", column->name, name->text);
    }
    return failure;
}

static Status bind_scope_column(Binder *binder, const Scope *scope, const ScopeColumn *column,
                                const Node *path, Expr **out) {
    if (!scope->grouping) {
        *out = sql_column_value(binder, scope, column, path->pos);
        return STATUS_OK;
    }
    Status status = grouping_column(binder, scope->grouping, column, path->pos, out);
    if (!status.error) return status;
    status_free(status);
    return compile_error(path->pos, "the column '%s' must be in GROUP BY, or inside an aggregate",
                         path_text(binder, path));
}

static Status bind_name(Binder *binder, const Scope *scope, const Node *name, const Node *path, Expr **out) {
    OutputSight sight = scope->outputs ? scope->outputs->sight : SEES_ALIASES;
    *out = NULL;
    if (sight == SEES_FIRST) TRY(bind_output_name(binder, scope, name, out));
    if (*out) return STATUS_OK;
    const ScopeColumn *column;
    Status status = scope_find(scope, name, &column);
    if (!status.error && column) status = bind_scope_column(binder, scope, column, path, out);
    if (column && (!status.error || sight != SEES_UNGROUPED)) return status;
    Status as_output = bind_output_name(binder, scope, name, out);
    if (!as_output.error && !*out)
        return status.error ? status : refuse_name(binder, scope, NULL, name, path);
    status_free(status);
    return as_output;
}

static bool is_path(const Node *node) {
    while (node->kind == NODE_MEMBER) node = node->children[0];
    return node->kind == NODE_NAME;
}

static bool is_column_or_output(const Scope *scope, const Node *name) {
    const ScopeColumn *column;
    status_free(scope_find(scope, name, &column));
    for (size_t i = 0; !column && scope->outputs && i < scope->outputs->count; i++)
        if (scope_names_match(scope, scope->outputs->columns[i].name.text, name->text)) return true;
    return column;
}

static Expr *find_visible_key(Binder *binder, const Scope *scope, const Node *node) {
    Expr *key = find_key(binder, scope, node);
    return key && reads_alias(binder, scope, node) ? NULL : key;
}

/* `node` is the start of `path`. */
static Status bind_path_part(Binder *binder, const Scope *scope, const Node *node, const Node *path,
                             Expr **out) {
    if (node->kind == NODE_NAME) return bind_name(binder, scope, node, path, out);
    if ((*out = find_visible_key(binder, scope, node))) return STATUS_OK;
    const ScopeColumn *column;
    TRY(scope_find(scope, node, &column));
    if (column) return bind_scope_column(binder, scope, column, path, out);
    const Node *before = node->children[0];
    if (sql_is_name(before) && scope_has_qualifier(scope, before->text) &&
        !is_column_or_output(scope, before))
        return refuse_name(binder, scope, before, node, path);
    TRY(bind_path_part(binder, scope, before, path, out));
    return sql_field(&binder->typing, node->pos, *out, node->text, out);
}

/* In ORDER BY an alias hides a column only from the paths that it has itself. */
static Status bind_whole_path(Binder *binder, const Scope *scope, const Node *path, Expr **out) {
    Status status = bind_path_part(binder, scope, path, path, out);
    if (!status.error || sql_is_name(path) || !reads_alias(binder, scope, path)) return status;
    Scope rows = *scope;
    rows.outputs = NULL;
    Status of_rows = bind_path_part(binder, &rows, path, path, out);
    if (of_rows.error) return status_first(status, of_rows);
    status_free(status);
    return STATUS_OK;
}

static Status bind_lifted(Binder *binder, const Scope *scope, const LiftedNode *lifted, Expr **out) {
    *out = lifted->value;
    if (!lifted->is_list) return STATUS_OK;
    const Node *node = lifted->node;
    Expr *args[2] = {lifted->value};
    TRY(bind_expression(binder, scope, node->children[0], &args[1]));
    Type wider;
    if (sql_wider_type(type_part(args[0]->type, 0), args[1]->type, &wider)) {
        TRY(sql_cast(&binder->typing, node->pos, args[0], type_holding(TYPE_ARRAY, wider), &args[0]));
        TRY(sql_cast(&binder->typing, node->pos, args[1], wider, &args[1]));
    }
    TRY(sql_call(&binder->typing, node->pos, "array_contains", args, 2, out));
    Formula f = {binder, node->pos}; /* nothing is in no rows, not even a null */
    *out = formula_choose(&f, formula_is_null(&f, lifted->value),
                          formula_nullable(&f, formula_bool(&f, false)), *out);
    return f.status;
}

static Status refuse_misplaced(const Node *node) {
    if (node->kind == NODE_AGGREGATE)
        return status_hint(
            compile_error(node->pos, "the aggregate %s is not allowed here", node->text),
            "aggregates stand in a select list, or in its HAVING or ORDER BY, and not inside each other");
    if (node->kind == NODE_WINDOW)
        return status_hint(compile_error(node->pos, "the window function %s is not allowed here", node->text),
                           "give it an alias in a subquery, and use that");
    if (sql_is_subquery(node)) return compile_error(node->pos, "a subquery is not allowed here");
    if (sql_is_generator(node))
        return compile_error(node->pos, "%s stands only in LATERAL VIEW, or as one whole item of a SELECT",
                             node->text);
    if (sql_is_function(node, "window"))
        return compile_error(node->pos, "window() stands only in GROUP BY or in a select list");
    return STATUS_OK;
}

Status sql_bind_reference(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    if (is_path(node)) return bind_whole_path(binder, scope, node, out);
    if ((*out = find_visible_key(binder, scope, node))) return STATUS_OK;
    const LiftedNode *lifted = find_lifted(scope, node);
    return lifted ? bind_lifted(binder, scope, lifted, out) : refuse_misplaced(node);
}
