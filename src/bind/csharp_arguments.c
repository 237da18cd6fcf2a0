/* Which parts of an expression that goes to .NET are computed natively, and passed to it. */
#include <stdlib.h>

#include "bind/csharp_writer.h"

#define PARAM_PREFIX "__arg"

/* The index of the parameter. `name` is NULL for a numbered one. */
static size_t add_param(Writer *writer, Expr *value, const char *name) {
    Binder *binder = writer->binder;
    CSharpCode *code = writer->code;
    for (size_t p = 0; (name || value->arg_count == 0) && p < writer->arg_count; p++) {
        const char *other = writer->params[p].name;
        if (name ? strcmp(name, other) == 0
                 : has_prefix(other, PARAM_PREFIX) && expr_equal(value, code->args[p]))
            return p;
    }
    if (!name) name = arena_printf(binder->arena, PARAM_PREFIX "%zu", writer->arg_count);
    ARENA_PUSH(binder->arena, writer->params, code->snippet.param_count,
               (DotnetParam){name, csharp_of_type(binder, value->type)});
    ARENA_PUSH(binder->arena, code->args, writer->arg_count, value);
    return writer->arg_count - 1;
}

static void write_param(Writer *writer, Expr *value) {
    size_t index = add_param(writer, value, NULL);
    ARENA_PUSH(writer->binder->arena, writer->code->uses, writer->code->use_count, writer->text.size);
    buffer_printf(&writer->text, PARAM_PREFIX "%zu", index);
}

static bool can_pass(Type type) {
    if (type.id == TYPE_CLR_ARRAY) return can_pass(type_part(type, 0));
    return type_is_column(type.id) || type.id == TYPE_TIMESPAN || type_is_enum(type.id);
}

/* C# has no such thing. */
static bool is_usql_only(const Node *node) {
    return node->kind == NODE_VARIABLE || node->kind == NODE_AGGREGATE || node->kind == NODE_WINDOW ||
           node->kind == NODE_FILE || node->kind == NODE_PARTITION_EXISTS;
}

/* A constant stays in the text, where it has C#'s conversions, unless it may be the job's clock. */
static bool is_worth_passing(const Writer *writer, const Expr *value) {
    if (!can_pass(value->type)) return false;
    if (value->kind == EXPR_CONSTANT) return value->type.id == TYPE_DATETIME;
    return value->kind == EXPR_COLUMN || (!writer->may_skip && value->type.id != TYPE_CLR_ARRAY);
}

static Status bind_part(Writer *writer, const Node *node, Expr **value) {
    Binder *binder = writer->binder;
    CSharpState *state = csharp_state(binder);
    Attempt *around = state->attempt;
    size_t budget = binder->node_budget;
    Scope scope = writer->scope;
    if (!mentions_local(&scope, node)) scope.locals = NULL;
    state->attempt = &(Attempt){.is_native_only = true};
    Status status = bind_expression(binder, &scope, node, value);
    state->attempt = around;
    binder->node_budget = budget;
    return status;
}

/* Any name in raw code may be a variable of its own, which then hides a parameter of the column's name. */
static void offer_column(Writer *writer, const Node *name) {
    if (!scope_knows(&writer->scope, name)) return;
    Expr *value;
    Status status = bind_part(writer, name, &value);
    if (!status.error) add_param(writer, value, name->text);
    status_free(status);
}

Status write_argument(Writer *writer, const Node *node, bool *is_written) {
    const Scope *scope = &writer->scope;
    *is_written = false;
    if (node->kind == NODE_LITERAL || (!is_usql_only(node) && mentions_local(scope, node))) return STATUS_OK;
    if (writer->is_raw && node->kind == NODE_NAME && is_csharp_name(node->text, "")) {
        offer_column(writer, node);
        return STATUS_OK;
    }
    const ScopeColumn *column;
    TRY(scope_find(scope, node, &column));
    bool must = column || node->kind == NODE_NAME || is_usql_only(node);
    bool may_be_key = scope->grouping && !writer->is_raw;
    if (!must && writer->may_skip && node->kind != NODE_MEMBER && !may_be_key) return STATUS_OK;
    Expr *value;
    Status status = bind_part(writer, node, &value);
    if (must) TRY(status);
    status_free(status);
    if (must && !can_pass(value->type))
        return compile_error(node->pos, "a %s cannot be passed to .NET", type_name(value->type).text);
    *is_written = must || (!status.error && is_worth_passing(writer, value));
    if (*is_written) write_param(writer, value);
    return STATUS_OK;
}

/* The text of a package's variable needs what the package sees. */
static void widen_scope(Arena *arena, DotnetScope *scope, const DotnetScope *more) {
    const char **usings = ARENA_NEW(arena, const char *, scope->using_count + more->using_count);
    for (size_t i = 0, count = scope->using_count; i < count + more->using_count; i++) {
        const char *using = i < count ? scope->usings[i] : more->usings[i - count];
        bool is_new = i >= count;
        for (size_t j = 0; is_new && j < count; j++) /* an alias keeps its first meaning */
            is_new = strncmp(using, usings[j], strcspn(using, "=") + 1) != 0;
        if (i < count || is_new) usings[i < count ? i : scope->using_count++] = using;
    }
    scope->usings = usings;
    DotnetFile *files = ARENA_NEW(arena, DotnetFile, scope->assembly_count + more->assembly_count);
    for (size_t i = 0, count = scope->assembly_count; i < count + more->assembly_count; i++) {
        const DotnetFile *file = i < count ? &scope->assemblies[i] : &more->assemblies[i - count];
        bool is_new = i >= count;
        for (size_t j = 0; is_new && j < count; j++) is_new = strcmp(file->name, files[j].name) != 0;
        if (i < count || is_new) files[i < count ? i : scope->assembly_count++] = *file;
    }
    scope->assemblies = files;
    scope->sees_code_behind |= more->sees_code_behind;
}

bool write_variable(Writer *writer, const Node *node) {
    const Variable *variable = node->kind == NODE_VARIABLE ? find_variable(writer->binder, node->text) : NULL;
    if (!variable || !variable->csharp) return false;
    if (!variable->needs_dotnet && !variable->function && can_pass(variable->type)) return false;
    const CSharpCode *code = variable->csharp;
    const char *text = code->snippet.expression, *rest = text;
    for (size_t u = 0; u < code->use_count; u++) {
        const char *use = text + code->uses[u];
        buffer_append(&writer->text, rest, use - rest);
        char *end;
        write_param(writer, code->args[strtoul(use + strlen(PARAM_PREFIX), &end, 10)]);
        rest = end;
    }
    buffer_printf(&writer->text, "%s", rest);
    widen_scope(writer->binder->arena, &writer->code->snippet.scope, &code->snippet.scope);
    return true;
}
