/* Names of columns. */
#include "bind/binder.h"
#include "bind/suggestion.h"
#include "column/name_index.h"

bool scope_names_match(const Scope *scope, const char *a, const char *b) {
    return scope->is_sql ? names_match(a, b) : strcmp(a, b) == 0;
}

static uint64_t hash_name(const Scope *scope, const char *name) {
    return scope->is_sql ? name_hash(name, strlen(name)) : lookup_hash_text(name);
}

void scope_index_names(Binder *binder, Scope *scope) {
    scope->is_sql = binder->is_sql;
    for (size_t i = 0; i < scope->count; i++) {
        const ScopeColumn *column = &scope->columns[i];
        lookup_add(binder->arena, &scope->by_name, hash_name(scope, column->column.name));
        if (i == 0 || column->qualifier != column[-1].qualifier)
            ARENA_PUSH(binder->arena, scope->qualifiers, scope->qualifier_count, column->qualifier);
    }
}

Scope scope_of_last(Binder *binder, Rel *rel, size_t count, const char *qualifier) {
    Scope scope = {.rel = rel, .description = *qualifier ? qualifier : "the query's result", .count = count};
    scope.columns = ARENA_NEW(binder->arena, ScopeColumn, count);
    for (uint32_t i = 0, index = rel->column_count - count; i < count; i++, index++)
        scope.columns[i] = (ScopeColumn){qualifier, rel->columns[index], index};
    scope_index_names(binder, &scope);
    return scope;
}

Scope scope_of(Binder *binder, Rel *rel, const char *qualifier) {
    return scope_of_last(binder, rel, rel->column_count, qualifier);
}

bool scope_has_qualifier(const Scope *scope, const char *qualifier) {
    for (size_t i = 0; i < scope->qualifier_count; i++)
        if (scope_names_match(scope, scope->qualifiers[i], qualifier)) return true;
    return false;
}

Status scope_merge(Binder *binder, SourcePos pos, const Scope *left, const Scope *right, Scope *both) {
    *both = (Scope){
        .description = arena_printf(binder->arena, "%.200s or %.200s", left->description, right->description),
        .count = left->count + right->count};
    both->columns = ARENA_NEW(binder->arena, ScopeColumn, both->count);
    memcpy(both->columns, left->columns, left->count * sizeof(ScopeColumn));
    memcpy(both->columns + left->count, right->columns, right->count * sizeof(ScopeColumn));
    scope_index_names(binder, both);
    for (size_t i = 0; i < right->qualifier_count && !binder->is_sql; i++)
        if (scope_has_qualifier(left, right->qualifiers[i]))
            return compile_error(
                pos, "two sources in this FROM are called %s; give one an alias of its own with AS",
                right->qualifiers[i]);
    return STATUS_OK;
}

Status add_other_columns(Binder *binder, const Scope *scope, const bool *is_used, SourcePos pos,
                         Items *results) {
    for (const ScopeColumn *column = scope->columns; column < scope->columns + scope->count; column++)
        if (!is_used || !is_used[column->index])
            TRY(add_result(binder, results, (Name){column->column.name, pos},
                           expr_column(binder->arena, pos, column->column.type, column->index)));
    return STATUS_OK;
}

/* The last before `end`. With no qualifier, any will do. */
static const ScopeColumn *find_column(const Scope *scope, size_t end, const char *qualifier,
                                      const char *name) {
    FOR_EACH_CANDIDATE(i, &scope->by_name, hash_name(scope, name)) {
        const ScopeColumn *column = &scope->columns[i];
        if (i < end && scope_names_match(scope, column->column.name, name) &&
            (qualifier ? scope_names_match(scope, column->qualifier, qualifier) : !column->is_hidden))
            return column;
    }
    return NULL;
}

/* No name that is written has a literal. */
Node *scope_pin_column(Binder *binder, const Scope *scope, size_t column, SourcePos pos) {
    Node *node = ARENA_NEW(binder->arena, Node, 1);
    *node = (Node){NODE_NAME, pos, .text = scope->columns[column].column.name};
    node->literal = (Literal){.type = TYPE_LONG, .value.u64 = column};
    return node;
}

Status scope_find(const Scope *scope, const Node *node, const ScopeColumn **found) {
    *found = NULL;
    const char *qualifier = NULL;
    if (node->kind == NODE_MEMBER) {
        const Node *before = node->children[0];
        if (before->kind != NODE_NAME && before->kind != NODE_VARIABLE) return STATUS_OK;
        qualifier = before->text;
    } else if (node->kind != NODE_NAME) {
        return STATUS_OK;
    } else if (scope->is_sql && node->literal.type == TYPE_LONG) {
        *found = &scope->columns[node->literal.value.u64];
        return STATUS_OK;
    }
    const ScopeColumn *second = *found = find_column(scope, scope->count, qualifier, node->text);
    const ScopeColumn *first =
        second ? find_column(scope, second - scope->columns, qualifier, node->text) : NULL;
    if (!first) return STATUS_OK;
    if (scope->is_sql && (!*first->qualifier || !*second->qualifier ||
                          scope_names_match(scope, first->qualifier, second->qualifier)))
        return status_hint(
            compile_error(node->pos, "the column '%s' is ambiguous: two have that name", node->text),
            "give them, or their tables, different names with AS");
    return compile_error(node->pos, "the column '%s' is ambiguous; write %s.%s or %s.%s", node->text,
                         first->qualifier, node->text, second->qualifier, node->text);
}

const Expr *scope_find_result(const Scope *scope, const Node *node) {
    const Items *results = scope->results;
    for (size_t i = 0; results && node->kind == NODE_NAME && i < results->count; i++)
        if (strcmp(results->columns[i].name, node->text) == 0) return results->values[i];
    return NULL;
}

bool scope_knows(const Scope *scope, const Node *name) {
    return name->kind == NODE_NAME &&
           (scope_find_result(scope, name) || find_column(scope, scope->count, NULL, name->text) ||
            scope_has_qualifier(scope, name->text));
}

static bool is_own_alias(const Select *select, const char *name) {
    for (size_t i = 0; select && i < select->item_count; i++) {
        const SelectItem *item = &select->items[i];
        if (item->value && item->name.text && strcmp(item->name.text, name) == 0) return true;
    }
    return false;
}

Status unknown_column(const Scope *scope, const char *qualifier, Name name) {
    if (!scope->count)
        return compile_error(name.pos, "'%s' is not defined: a constant is needed here, with no columns",
                             name.text);
    Suggestion suggestion = {.wanted = name.text};
    for (size_t i = 0; i < scope->count; i++)
        if (!qualifier || scope_names_match(scope, scope->columns[i].qualifier, qualifier))
            suggestion_consider(&suggestion, scope->columns[i].column.name);
    for (size_t i = 0; !qualifier && scope->results && i < scope->results->count; i++)
        suggestion_consider(&suggestion, scope->results->columns[i].name);
    Status failure = compile_error(name.pos, "no column '%s' in %s", name.text,
                                   qualifier ? qualifier : scope->description);
    if (!qualifier && is_own_alias(scope->select, name.text))
        failure = status_hint(
            failure, "a SELECT cannot use its own aliases; repeat the expression, or use a second SELECT");
    return suggestion_offer(&suggestion, failure);
}

Status bind_column(Binder *binder, const Scope *scope, const ScopeColumn *column, SourcePos pos, Expr **out) {
    if (scope->grouping) return grouping_column(binder, scope->grouping, column, pos, out);
    *out = expr_column(binder->arena, pos, column->column.type, column->index);
    return STATUS_OK;
}
