/* What can be called: lambdas, method groups and Funcs. A Func is no value at run time: its body is bound
 * once, and each call gives values to the locals that are its parameters. */
#include "bind/csharp.h"

typedef struct BoundCallable {
    Callable callable;
    Binder *binder;
    const Scope *scope;
    const Node *node;
    const Function *function; /* if it has a Func's type */
} BoundCallable;

static Status call_function(Binder *binder, SourcePos pos, const Function *function, Expr **args,
                            size_t count, Expr **out) {
    size_t wanted = function->signature.param_count;
    if (count != wanted)
        return compile_error(pos, "this Func takes %zu argument%s, not %zu", wanted, wanted == 1 ? "" : "s",
                             count);
    *out = function->body;
    for (size_t a = count; a-- > 0;) {
        Expr *value;
        TRY(typing_convert(&binder->typing, args[a]->pos, args[a], function->signature.types[a], &value));
        *out = typing_let(&binder->typing, function->params[a], value, *out);
    }
    *out = arena_copy(binder->arena, *out, sizeof **out);
    if (count) (*out)->pos = pos;
    return typing_finish(pos, *out, out);
}

static Status call_method_group(const BoundCallable *self, Expr **args, size_t count, Expr **out) {
    MemberUse use = {self->node->pos, .name = self->node->text, .is_call = true, .arg_count = count,
                     .args = args};
    TRY(bind_receiver(self->binder, self->scope, self->node, &use));
    bool needs_more = word_is_among(use.name, " TryParse TryParseExact ");
    for (size_t a = 0; use.receiver && a < count; a++)
        needs_more |= typing_wants_function(use.receiver->type, use.name, a, count);
    if (needs_more) return compile_error(use.pos, "%s cannot stand for a lambda here", use.name);
    return typing_member(&self->binder->typing, &use, out);
}

static Status apply(const Callable *callable, Expr **args, size_t count, const Type *result, Expr **out) {
    const BoundCallable *self = (const BoundCallable *)callable;
    const Node *node = self->node;
    if (self->function)
        TRY(call_function(self->binder, node->pos, self->function, args, count, out));
    else if (node->kind == NODE_LAMBDA)
        TRY(bind_lambda(self->binder, self->scope, node, args, count, result, out));
    else
        TRY(call_method_group(self, args, count, out));
    if (result) return typing_convert(&self->binder->typing, node->pos, *out, *result, out);
    if ((*out)->type.id != TYPE_NONE) return STATUS_OK;
    return compile_error(node->pos, "null alone has no type; write (string) null or (int?) null");
}

static Status bind_function(Binder *binder, const Scope *scope, const Node *node, Signature signature,
                            const Function **out) {
    Function *function = ARENA_NEW(binder->arena, Function, 1);
    *function = (Function){signature, ARENA_ARRAY(binder->arena, Expr *, signature.param_count)};
    for (size_t p = 0; p < signature.param_count; p++)
        function->params[p] = typing_local(&binder->typing, node->pos, signature.types[p]);
    const Callable *callable;
    *out = function;
    TRY(bind_callable(binder, scope, node, &callable));
    return apply(callable, function->params, signature.param_count, &signature.types[signature.param_count],
                 &function->body);
}

/* Gives NULL unless the node is a Func variable, or a cast to a Func or a new one. */
static Status find_function(Binder *binder, const Scope *scope, const Node *node, const Function **function) {
    *function = NULL;
    if (node->kind == NODE_VARIABLE) {
        const Variable *variable = find_variable(binder, node->text);
        if (!variable) return unknown_variable(binder, name_of(node));
        if (variable->needs_dotnet) return compile_error(node->pos, "%s" NOT_BUILT_IN, node->text);
        *function = variable->function;
    }
    if (node->kind != NODE_CAST && (node->kind != NODE_NEW || node->child_count != 1)) return STATUS_OK;
    Signature signature;
    TRY(bind_signature(binder, name_of(node), &signature));
    return signature.types ? bind_function(binder, scope, node->children[0], signature, function) : STATUS_OK;
}

Status bind_callable(Binder *binder, const Scope *scope, const Node *node, const Callable **out) {
    BoundCallable *self = ARENA_NEW(binder->arena, BoundCallable, 1);
    *self =
        (BoundCallable){{node->kind == NODE_LAMBDA ? node->child_count - 1 : 0, apply}, binder, scope, node};
    *out = &self->callable;
    TRY(find_function(binder, scope, node, &self->function));
    if (self->function) self->callable.param_count = self->function->signature.param_count;
    if (self->function || node->kind == NODE_LAMBDA || node->kind == NODE_MEMBER) return STATUS_OK;
    return compile_error(node->pos, "a lambda, a Func or the name of a method is needed here");
}

Status bind_call(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const Function *function;
    Expr **args;
    TRY(find_function(binder, scope, node->children[0], &function));
    if (!function)
        return compile_error(node->pos, "%s is not a Func, and cannot be called", node->children[0]->text);
    TRY(bind_children(binder, scope, node, 1, &args));
    return call_function(binder, node->pos, function, args, node->child_count - 1, out);
}

static Status declare_function(Binder *binder, Name type, const Node *node, const Function **function) {
    Signature signature = {0};
    if (type.text) TRY(bind_signature(binder, type, &signature));
    if (signature.types) return bind_function(binder, &(Scope){0}, node, signature, function);
    return type.text ? STATUS_OK : find_function(binder, &(Scope){0}, node, function);
}

/* Gives NULL for a Func. */
static Status declare_natively(Binder *binder, Name type, const Node *node, Variable *variable,
                               Expr **value) {
    /* The body goes into other expressions, so its locals keep their numbers to themselves. */
    CSharpState *state = csharp_state(binder);
    binder->typing.next_local = state->first_local;
    state->depth++;
    Status status = declare_function(binder, type, node, &variable->function);
    state->depth--;
    state->first_local = binder->typing.next_local;
    *value = NULL;
    if (status.error || variable->function) return status;
    if (type.text) TRY(bind_type(binder, type, &variable->type));
    return bind_expression(binder, &(Scope){0}, node, value);
}

static Status compute_variable(Binder *binder, Name type, SourcePos pos, Expr *value, Variable *variable) {
    if (!type.text) variable->type = value->type;
    if (variable->type.id == TYPE_NONE)
        return compile_error(value->pos, "null alone has no type; write DECLARE %s string = null",
                             variable->name.text);
    TRY(typing_convert(&binder->typing, pos, value, variable->type, &value));
    return typing_constant(&binder->typing, value, &variable->value);
}

Status bind_declared_value(Binder *binder, Name type, const Node *node, Variable *variable) {
    CSharpState *state = csharp_state(binder);
    Attempt attempt = {.is_native_only = true}, *around = state->attempt;
    state->attempt = &attempt;
    Expr *value;
    Status status = declare_natively(binder, type, node, variable, &value);
    state->attempt = around;
    if (status.error && attempt.has_failed && !attempt.stumble) return status;
    if (status.error)
        return declare_in_dotnet(binder, type, node, status, attempt.has_failed ? attempt.stumble : node,
                                 variable);
    if (value) TRY(compute_variable(binder, type, node->pos, value, variable));
    if (!value || !type_is_column(variable->type.id)) keep_csharp(binder, type, node, variable);
    return STATUS_OK;
}
