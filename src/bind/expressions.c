/* Nodes -> typed expressions. The names are resolved here, and the types in typing.h. */
#include "bind/csharp.h"
#include "bind/sql_expressions.h"
#include "bind/tables.h"

/* The parser makes no operator that is not among them. */
static int operator_of(const Node *node, const char *const *symbols, int count) {
    int index = 0;
    while (index < count - 1 && strcmp(symbols[index], node->text) != 0) index++;
    return index;
}

Status bind_children(Binder *binder, const Scope *scope, const Node *node, size_t first, Expr ***out) {
    Expr **children = *out = ARENA_NEW(binder->arena, Expr *, node->child_count - first);
    for (size_t i = first; i < node->child_count; i++)
        TRY(bind_expression(binder, scope, node->children[i], &children[i - first]));
    return STATUS_OK;
}

static Status bind_variable(Binder *binder, const Node *node, Expr **out) {
    const Variable *variable = find_variable(binder, node->text);
    if (!variable) return unknown_variable(binder, name_of(node));
    if (variable->code)
        return compile_error(node->pos, "%s is a script-scoped object, not a scalar", node->text);
    if (variable->rowset)
        return status_hint(
            compile_error(node->pos, "%s is a rowset, and cannot be used as a scalar", node->text),
            "join to it, with CROSS JOIN if it has one row, and use its columns");
    if (variable->needs_dotnet) return compile_error(node->pos, "%s" NOT_BUILT_IN, node->text);
    if (variable->function)
        return compile_error(node->pos, "%s is a Func; call it, as in %s(x)", node->text, node->text);
    *out = expr_constant(binder->arena, node->pos, variable->type, variable->value);
    return STATUS_OK;
}

/* Gives NULL unless the node stands for a local, a column, a result or a group's key. */
static Status bind_reference(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Local *local = find_local(scope, node);
    *out = local ? read_local(binder, scope, local, node->pos) : NULL;
    if (local || (node->kind == NODE_MEMBER && find_local(scope, node->children[0]))) return STATUS_OK;
    const Expr *result = scope_find_result(scope, node);
    *out = result ? arena_copy(binder->arena, result, sizeof *result) : NULL;
    if (result) return STATUS_OK;
    const ScopeColumn *column;
    TRY(scope_find(scope, node, &column));
    if (column) return bind_column(binder, scope, column, node->pos, out);
    return scope->grouping && !mentions_local(scope, node)
               ? grouping_match(binder, scope->grouping, node, out)
               : STATUS_OK;
}

static bool is_logic(const Node *node) { return word_is_among(node->text, " && || "); }

/* Walks down the left operands and up again with no recursion, as a chain may be of any length. */
static Status bind_chain(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const Node **links = NULL;
    size_t count = 0;
    for (*out = NULL; node->kind == NODE_BINARY && !*out;) {
        ARENA_PUSH(binder->arena, links, count, node);
        node = node->children[0];
        if (is_logic(links[count - 1]) && !is_logic(node)) break; /* so that it can go to .NET alone */
        if (node->kind == NODE_BINARY) TRY(bind_reference(binder, scope, node, out));
    }
    if (!*out) TRY(bind_expression(binder, scope, node, out));
    while (count-- > 0) {
        Expr *right = NULL;
        TRY(bind_expression(binder, scope, links[count]->children[1], &right));
        BinaryOp op = operator_of(links[count], typing_binary_symbols, COUNT_OF(typing_binary_symbols));
        TRY(typing_binary(&binder->typing, links[count]->pos, op, *out, right, out));
    }
    return STATUS_OK;
}

static Status bind_comparison(Binder *binder, const Scope *scope, SourcePos pos, BinaryOp op,
                              const Node *left, const Node *right, Expr **out) {
    Expr *operands[2];
    TRY(bind_expression(binder, scope, left, &operands[0]));
    TRY(bind_expression(binder, scope, right, &operands[1]));
    return typing_binary(&binder->typing, pos, op, operands[0], operands[1], out);
}

static Status bind_between(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Node **parts = node->children;
    Expr *above, *below;
    TRY(bind_comparison(binder, scope, node->pos, BINARY_GREATER_EQUAL, parts[0], parts[1], &above));
    TRY(bind_comparison(binder, scope, node->pos, BINARY_LESS_EQUAL, parts[0], parts[2], &below));
    return typing_binary(&binder->typing, node->pos, BINARY_AND, above, below, out);
}

/* `?:` and both forms of CASE. */
static Status bind_choice(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    bool has_operand = node->kind == NODE_SWITCH;
    size_t count = node->child_count - has_operand;
    Expr **parts = ARENA_NEW(binder->arena, Expr *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Node *part = node->children[i + has_operand];
        if (has_operand && i % 2 == 0 && i + 1 < count)
            TRY(bind_comparison(binder, scope, part->pos, BINARY_EQUAL, node->children[0], part, &parts[i]));
        else
            TRY(bind_expression(binder, scope, part, &parts[i]));
    }
    if (count % 2 == 1) return typing_choose(&binder->typing, node->pos, parts, count, out);

    bool can_be_null = false;
    for (size_t i = 1; i < count; i += 2) can_be_null |= parts[i]->type.nullable;
    if (!can_be_null)
        return compile_error(node->pos, "this CASE needs an ELSE, as its result cannot be null");
    parts[count] = expr_constant(binder->arena, node->pos, type_of(TYPE_NONE), (Value){.is_null = true});
    return typing_choose(&binder->typing, node->pos, parts, count + 1, out);
}

/* The nodes whose children are all plain operands. */
static Status bind_operation(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Typing *typing = &binder->typing;
    Type type = {0};
    Expr **parts;
    if (node->kind == NODE_CAST) TRY(bind_type(binder, name_of(node), &type));
    TRY(bind_children(binder, scope, node, 0, &parts));
    switch (node->kind) {
    case NODE_CAST: return typing_cast(typing, node->pos, parts[0], type, out);
    case NODE_IN: return typing_in(typing, node->pos, parts[0], parts + 1, node->child_count - 1, out);
    case NODE_LIKE:
        return typing_like(typing, node->pos, parts[0], parts[1], node->child_count > 2 ? parts[2] : NULL,
                           out);
    default:
        return typing_unary(typing, node->pos,
                            operator_of(node, typing_unary_symbols, COUNT_OF(typing_unary_symbols)), parts[0],
                            out);
    }
}

static Status refuse_aggregate(const Node *node) {
    return status_hint(compile_error(node->pos, "the aggregate %s is not allowed here", node->text),
                       "aggregates stand only in a select list or in HAVING, and not inside each other");
}

/* An aggregate or a window function is computed from the rows, before any lambda runs. */
static Status bind_over_rows(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    if (mentions_local(scope, node))
        return compile_error(node->pos, "%s cannot use a parameter or variable of a lambda around it",
                             node->text);
    Scope rows = *scope;
    rows.locals = NULL;
    if (node->kind == NODE_AGGREGATE && !scope->grouping) return refuse_aggregate(node);
    CSharpState *state = csharp_state(binder);
    Attempt *around = state->attempt;
    state->attempt = NULL; /* its arguments are whole expressions */
    Status status = node->kind == NODE_WINDOW ? bind_window(binder, &rows, node, out)
                                              : grouping_aggregate(binder, scope->grouping, node, out);
    state->attempt = around;
    return status;
}

static Status bind_checked(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    bool was_checked = binder->typing.is_checked;
    binder->typing.is_checked = strcmp(node->text, "checked") == 0;
    Status status = bind_expression(binder, scope, node->children[0], out);
    binder->typing.is_checked = was_checked;
    return status;
}

static Status bind_default(Binder *binder, const Node *node, Expr **out) {
    Type type;
    TRY(bind_type(binder, name_of(node), &type));
    *out = typing_default(&binder->typing, node->pos, type);
    return STATUS_OK;
}

static Status bind_partition_test(Binder *binder, const Node *node, Expr **out) {
    bool exists;
    TRY(bind_partition_exists(binder, node->table, (NodeList){node->child_count, node->children}, &exists));
    *out = expr_constant(binder->arena, node->pos, type_of(TYPE_BOOL), (Value){.i64 = exists});
    return STATUS_OK;
}

Status bind_natively(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    if (binder->node_budget == 0)
        return compile_error(node->pos,
                             "this expression grows too large, as CASE and BETWEEN repeat their operand");
    binder->node_budget--;
    TRY(bind_reference(binder, scope, node, out));
    if (*out) return STATUS_OK;
    switch (node->kind) {
    case NODE_LITERAL:
        *out = expr_constant(binder->arena, node->pos, type_of(node->literal.type), node->literal.value);
        return STATUS_OK;
    case NODE_NAME:
    case NODE_GLOBAL: return unknown_column(scope, NULL, name_of(node));
    case NODE_VARIABLE: return bind_variable(binder, node, out);
    case NODE_BINARY: return bind_chain(binder, scope, node, out);
    case NODE_BETWEEN: return bind_between(binder, scope, node, out);
    case NODE_CHOOSE:
    case NODE_SWITCH: return bind_choice(binder, scope, node, out);
    case NODE_MEMBER:
    case NODE_METHOD:
    case NODE_INDEX:
    case NODE_NEW: return bind_member(binder, scope, node, out);
    case NODE_AGGREGATE:
    case NODE_WINDOW: return bind_over_rows(binder, scope, node, out);
    case NODE_FILE: return bind_file_property(binder, node, out);
    case NODE_PARTITION_EXISTS: return bind_partition_test(binder, node, out);
    case NODE_DEFAULT: return bind_default(binder, node, out);
    case NODE_CHECKED: return bind_checked(binder, scope, node, out);
    case NODE_UNLESS_NULL: return bind_unless_null(binder, scope, node, out);
    case NODE_CALL: return bind_call(binder, scope, node, out);
    case NODE_QUERY: return bind_linq_query(binder, scope, node, out);
    case NODE_ITEMS: return compile_error(node->pos, "only the items of a map stand in braces of their own");
    case NODE_OUT: return compile_error(node->pos, "only TryParse and TryParseExact take an out argument");
    case NODE_LAMBDA:
        return status_hint(compile_error(node->pos, "a lambda is not a value"),
                           "give it a type, as in DECLARE @f Func<int, int> = x => x + 1, and call that");
    case NODE_NAMED: return compile_error(node->pos, "a named argument" NOT_BUILT_IN);
    case NODE_FOREIGN:
    case NODE_FRAGMENT: return compile_error(node->pos, "%s" NOT_BUILT_IN, node->text);
    case NODE_RAW: return compile_error(node->pos, "%s", node->text);
    default: return bind_operation(binder, scope, node, out);
    }
}

Status bind_expression(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    if (binder->is_sql) return sql_bind_expression(binder, scope, node, out);
    CSharpState *state = csharp_state(binder);
    /* Expressions that are written alike so number their locals alike, and are equal. */
    if (state->depth++ == 0) binder->typing.next_local = state->first_local;
    Status status = bind_either_way(binder, scope, node, out);
    state->depth--;
    if (!status.error && !scope->locals) *out = typing_fold_whole(&binder->typing, *out);
    return status;
}

Status bind_condition(Binder *binder, const Scope *scope, const Node *node, const char *clause, Expr **out) {
    TRY(bind_expression(binder, scope, node, out));
    if (binder->is_sql) return sql_condition(&binder->typing, *out, clause, out);
    Type type = (*out)->type;
    if (type_equal(type, type_of(TYPE_BOOL))) return STATUS_OK;
    Status failure = compile_error(node->pos, "%s needs a bool, not %s", clause, type_name(type).text);
    return type.id == TYPE_BOOL
               ? status_hint(failure, "say what a null means: write `x == true`, or `x ?? false`")
               : failure;
}

Status bind_column_value(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    TRY(bind_expression(binder, scope, node, out));
    Type type = (*out)->type;
    if (binder->is_sql)
        return sql_cast(&binder->typing, node->pos, *out, sql_column_type(type, binder->arena), out);
    if (type_is_column(type.id)) return STATUS_OK;
    if (type.id == TYPE_NONE)
        return compile_error(node->pos, "null alone has no type; write (string) null or (int?) null");
    return status_hint(
        compile_error(node->pos, "a column cannot have the type %s", type_name(type).text), "%s",
        typing_item_type(type, &(Type){0})
            ? "make it a SQL.ARRAY with SqlArray.Create(...), or a SQL.MAP with SqlMap.Create(...)"
            : "turn it into a number or a string first");
}

Status bind_constant(Binder *binder, const Node *node, Type type, Value *value) {
    Expr *expr = NULL;
    TRY(bind_expression(binder, &(Scope){0}, node, &expr));
    if (binder->is_sql) return sql_constant(&binder->typing, expr, type, value);
    TRY(typing_convert(&binder->typing, node->pos, expr, type, &expr));
    return typing_constant(&binder->typing, expr, value);
}

Status bind_constant_text(Binder *binder, const Node *node, const char **text) {
    Value value;
    TRY(bind_constant(binder, node, type_of(TYPE_STRING), &value));
    size_t length = str_length(&value.str);
    *text = value.is_null ? NULL : arena_text(binder->arena, str_bytes(&value.str), length);
    if (!*text || strlen(*text) == length) return STATUS_OK;
    return compile_error(node->pos, "the character \\0 is not allowed in this string");
}
