/* The parameters and variables of lambdas, and the statements that use them.
 *
 * A statement becomes a bool expression that says whether it has returned, so a block is an OR of its
 * statements, and `if` is a choice. `return` assigns to a variable that holds the result. */
#include "bind/csharp.h"

struct Body {
    LocalList variables; /* of all its blocks */
    Expr *result;        /* a local, which has no type until every return is known */
    size_t return_count;
    Expr **returns;      /* the assignments to it */
    bool keeps_sequence; /* in a variable: its lambdas have run already, where C# would run them later */
};

Scope *open_block(Binder *binder, const Scope *scope, Body *body) {
    Locals *locals = ARENA_NEW(binder->arena, Locals, 1);
    *locals = (Locals){scope->locals, body || !scope->locals ? body : scope->locals->body,
                       ARENA_NEW(binder->arena, LocalList, 1)};
    Scope *inner = arena_copy(binder->arena, scope, sizeof *scope);
    inner->locals = locals;
    return inner;
}

static Local *find_in(const LocalList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->name, name) == 0) return list->items[i];
    return NULL;
}

Local *find_local(const Scope *scope, const Node *node) {
    Local *found = NULL;
    for (const Locals *block = scope->locals; block && !found && node->kind == NODE_NAME;
         block = block->outer)
        found = find_in(block->list, node->text);
    return found;
}

Status add_local(Binder *binder, const Scope *scope, Name name, Local local) {
    LocalList *list = scope->locals->list;
    if (find_in(list, name.text) && strcmp(name.text, "_") != 0)
        return compile_error(name.pos, "'%s' is already declared here", name.text);
    if (list->count == NESTING_LIMIT)
        return compile_error(name.pos, "a block can have at most 1,000 variables");
    local.name = name.text;
    ARENA_PUSH(binder->arena, list->items, list->count, arena_copy(binder->arena, &local, sizeof local));
    if (local.body)
        ARENA_PUSH(binder->arena, local.body->variables.items, local.body->variables.count,
                   list->items[list->count - 1]);
    return STATUS_OK;
}

bool mentions_local(const Scope *scope, const Node *node) {
    if (!scope->locals) return false;
    for (; node->child_count > 0; node = node->children[0])
        for (size_t i = 1; i < node->child_count; i++)
            if (mentions_local(scope, node->children[i])) return true;
    return find_local(scope, node) != NULL;
}

Expr *read_local(Binder *binder, const Scope *scope, Local *local, SourcePos pos) {
    local->is_captured |= local->body != scope->locals->body;
    Expr *value = arena_copy(binder->arena, local->value, sizeof *value);
    value->pos = pos;
    return value;
}

static Expr *not_returned(Binder *binder, SourcePos pos) {
    return typing_default(&binder->typing, pos, type_of(TYPE_BOOL));
}

static Status assign(Binder *binder, const Scope *scope, const Node *name, Expr *value, Expr **out) {
    *out = value;
    Local *local = find_local(scope, &(Node){NODE_NAME, .text = name->text});
    if (!local || !local->body || (name->kind != NODE_NAME && name->kind != NODE_DECLARE))
        return compile_error(name->pos, "only a variable or a parameter of a lambda can be assigned to");
    bool is_inner = local->body != scope->locals->body;
    if (local->is_captured && local->body->keeps_sequence)
        return status_hint(compile_error(name->pos,
                                         "assigning to '%s' after a sequence that may read it was kept in a "
                                         "variable" NOT_BUILT_IN,
                                         name->text),
                           "end the sequence with ToList() or ToArray()");
    local->is_captured |= is_inner;
    local->is_assigned = true;
    TRY(typing_convert(&binder->typing, name->pos, value, local->value->type, &value));
    local->body->keeps_sequence |= value->type.id == TYPE_SEQUENCE && !type_is_list(value->type);
    *out = typing_assign(&binder->typing, local->value, value);
    return STATUS_OK;
}

/* `value` is what gives `var` its type, or NULL. */
static Status declare(Binder *binder, const Scope *scope, const Node *node, const Expr *value) {
    if (!scope->locals || !scope->locals->body)
        return status_hint(
            compile_error(node->pos, "a variable can be declared only in a lambda"),
            "write ((Func<string, int?>)(s => int.TryParse(s, out var n) ? n : (int?) null))(text)");
    Type type = value ? value->type : type_of(TYPE_NONE);
    if (strcmp(node->children[0]->text, "var") != 0)
        TRY(bind_type(binder, name_of(node->children[0]), &type));
    if (type.id == TYPE_NONE) return compile_error(node->pos, "var needs a value that has a type");
    Local local = {.value = typing_local(&binder->typing, node->pos, type), .body = scope->locals->body};
    return add_local(binder, scope, name_of(node), local);
}

Status bind_out(Binder *binder, const Scope *scope, const Node *node, Expr *attempt, Expr **out) {
    Typing *typing = &binder->typing;
    const Node *target = node->children[0];
    Expr *held = typing_local(typing, node->pos, attempt->type), *value, *assignment;
    TRY(typing_member(typing, &(MemberUse){node->pos, held, .name = "HasValue"}, out));
    TRY(typing_member(typing, &(MemberUse){node->pos, held, .name = "GetValueOrDefault", .is_call = true},
                      &value));
    if (strcmp(node->text, "out") != 0) return compile_error(node->pos, "write out here, not ref");
    if (strcmp(target->text, "_") != 0 || find_local(scope, target)) {
        if (target->kind == NODE_DECLARE) TRY(declare(binder, scope, target, value));
        TRY(assign(binder, scope, target, value, &assignment));
        if (!type_equal(assignment->args[0]->type, value->type))
            return compile_error(target->pos, "this out argument must have the type %s",
                                 type_name(value->type).text);
        *out = typing_then(typing, assignment, *out);
    }
    return typing_finish(node->pos, typing_let(typing, held, attempt, *out), out);
}

static Status bind_statement(Binder *binder, const Scope *scope, const Node *node, Expr **out);

static Status bind_block(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    scope = open_block(binder, scope, NULL);
    *out = not_returned(binder, node->pos);
    for (size_t i = 0; i < node->child_count; i++) {
        Expr *statement;
        TRY(bind_statement(binder, scope, node->children[i], &statement));
        if (i == 0)
            *out = statement;
        else
            TRY(typing_binary(&binder->typing, node->pos, BINARY_OR, *out, statement, out));
    }
    return STATUS_OK;
}

static Status bind_if(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Expr *parts[] = {NULL, NULL, not_returned(binder, node->pos)};
    TRY(bind_condition(binder, scope, node->children[0], "if", &parts[0]));
    for (size_t i = 1; i < node->child_count; i++)
        TRY(bind_statement(binder, open_block(binder, scope, NULL), node->children[i], &parts[i]));
    return typing_choose(&binder->typing, node->pos, parts, COUNT_OF(parts), out);
}

static Status bind_assignment(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Expr *value;
    TRY(bind_expression(binder, scope, node->children[1], &value));
    const Local *local = find_local(scope, node->children[0]);
    /* `b += 1` casts back to the type of b. */
    if (local && strcmp(node->text, "=") != 0 && value->type.id == TYPE_INT &&
        local->value->type.id < TYPE_INT && value->type.nullable == local->value->type.nullable)
        TRY(typing_cast(&binder->typing, node->pos, value, local->value->type, &value));
    return assign(binder, scope, node->children[0], value, out);
}

static Status bind_statement(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Body *body = scope->locals->body;
    Expr *value = NULL;
    switch (node->kind) {
    case NODE_BLOCK: return bind_block(binder, scope, node, out);
    case NODE_IF: return bind_if(binder, scope, node, out);
    case NODE_RETURN:
        TRY(bind_expression(binder, scope, node->children[0], &value));
        *out = typing_assign(&binder->typing, body->result, value);
        ARENA_PUSH(binder->arena, body->returns, body->return_count, *out);
        return STATUS_OK;
    case NODE_DECLARE:
        if (node->child_count > 1) TRY(bind_expression(binder, scope, node->children[1], &value));
        TRY(declare(binder, scope, node, value));
        if (value) TRY(assign(binder, scope, node, value, &value));
        break;
    case NODE_ASSIGN: TRY(bind_assignment(binder, scope, node, &value)); break;
    default: TRY(bind_expression(binder, scope, node, &value));
    }
    *out = not_returned(binder, node->pos);
    return value ? typing_finish(node->pos, typing_then(&binder->typing, value, *out), out) : STATUS_OK;
}

static bool always_returns(const Node *node) {
    if (node->kind == NODE_IF)
        return node->child_count == 3 && always_returns(node->children[1]) &&
               always_returns(node->children[2]);
    for (size_t i = 0; node->kind == NODE_BLOCK && i < node->child_count; i++)
        if (always_returns(node->children[i])) return true;
    return node->kind == NODE_RETURN;
}

static Status bind_block_value(Binder *binder, const Scope *scope, Body *body, const Node *node,
                               const Type *wanted, Expr **out) {
    Typing *typing = &binder->typing;
    Expr *result = body->result = typing_local(typing, node->pos, type_of(TYPE_NONE)), *statements;
    TRY(bind_block(binder, scope, node, &statements));
    if (!always_returns(node)) return compile_error(node->pos, "this lambda can end without a return");
    Expr **values = ARENA_ARRAY(binder->arena, Expr *, body->return_count);
    for (size_t r = 0; r < body->return_count; r++) values[r] = body->returns[r]->args[0];
    if (wanted)
        result->type = *wanted;
    else
        TRY(typing_best_type(typing, node->pos, values, body->return_count, &result->type));
    for (size_t r = 0; r < body->return_count; r++)
        TRY(typing_convert(typing, values[r]->pos, values[r], result->type, &body->returns[r]->args[0]));
    *out = typing_variable(typing, result, typing_default(typing, node->pos, result->type),
                           typing_then(typing, statements, result));
    return STATUS_OK;
}

static Status add_parameter(Binder *binder, const Scope *scope, const Node *param, Expr *arg) {
    Type type = arg->type;
    if (*param->children[0]->text) TRY(bind_type(binder, name_of(param->children[0]), &type));
    if (!type_equal(type, arg->type))
        return compile_error(param->pos, "the parameter '%s' has the type %s here", param->text,
                             type_name(arg->type).text);
    return add_local(binder, scope, name_of(param), (Local){.value = arg, .body = scope->locals->body});
}

Status bind_lambda(Binder *binder, const Scope *scope, const Node *node, Expr **args, size_t count,
                   const Type *result, Expr **out) {
    Typing *typing = &binder->typing;
    if (node->child_count - 1 != count)
        return compile_error(node->pos, "this lambda must have %zu parameter%s", count,
                             count == 1 ? "" : "s");
    Body *body = ARENA_NEW(binder->arena, Body, 1);
    scope = open_block(binder, scope, body);
    for (size_t p = 0; p < count; p++) TRY(add_parameter(binder, scope, node->children[p], args[p]));
    const Node *code = node->children[count];
    TRY(code->kind == NODE_BLOCK ? bind_block_value(binder, scope, body, code, result, out)
                                 : bind_expression(binder, scope, code, out));
    for (size_t v = 0; v < body->variables.count; v++) {
        Expr *local = body->variables.items[v]->value;
        if (v >= count || body->variables.items[v]->is_assigned)
            *out = typing_variable(typing, local,
                                   v < count ? local : typing_default(typing, node->pos, local->type), *out);
    }
    return typing_finish(node->pos, *out, out);
}
