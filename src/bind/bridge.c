/* Where an expression leaves the native library for .NET.
 *
 * Every node is first bound natively. If that fails in a way that C# might not, the node is written as C#,
 * and .NET is asked for its type. With a type that a column can have, it becomes a call, and what is around
 * it goes on natively. With any other, or inside a lambda, the failure is passed up, and the node around it
 * has the same chance. A node that fails above such a call takes it into its own text, so the two are one
 * call. */
#include "bind/csharp.h"
#include "bind/csharp_text.h"
#include "bind/dotnet_job.h"
#include "bind/observer.h"
#include "expr/user_call.h"

#define ONLY_INSIDE "can be used only inside an expression"

static bool says(Status status, const char *words) { return strstr(status.error->message, words) != NULL; }

/* Whether C#'s complaint is about the code itself, and not about the code-behind or a missing .NET. */
static bool is_about_script(Status rejection) {
    return !*rejection.error->place && !says(rejection, "this C# needs .NET");
}

static void widen_span(const Node *node, SourcePos *first, SourcePos *last) {
    for (;; node = node->children[0]) {
        *first = MIN(*first, node->pos);
        *last = MAX(*last, node->pos);
        for (size_t i = 1; i < node->child_count; i++) widen_span(node->children[i], first, last);
        if (node->child_count == 0) return;
    }
}

/* The native message says more where both point at one mistake, unless it only says what is not built in. */
static bool native_is_better(Status native, const Node *stumble, Status rejection) {
    SourcePos rejected = rejection.error->pos;
    bool finds_no_name =
        says(rejection, "not exist") || says(rejection, "not contain") || says(rejection, "not be found");
    if (stumble->kind == NODE_RAW || says(native, ONLY_INSIDE)) return false;
    if (says(native, NOT_BUILT_IN))
        return rejected == native.error->pos && finds_no_name &&
               (says(native, "did you mean") || says(native, "no column"));
    SourcePos first = native.error->pos, last = first;
    widen_span(stumble, &first, &last);
    return rejected >= first && rejected <= last;
}

/* One error of the two. */
static Status better_error(Status native, const Node *stumble, Status rejection) {
    if (*rejection.error->place) return status_first(rejection, native);
    if (is_about_script(rejection))
        return native_is_better(native, stumble, rejection) ? status_first(native, rejection)
                                                            : status_first(rejection, native);
    Error own = *native.error;
    native =
        status_hint(native, "%s%s%s%s: %s", own.hint, *own.hint ? ". " : "",
                    says(native, NOT_BUILT_IN) && !says(native, "did you mean") ? "" : "if it is meant so, ",
                    rejection.error->message, rejection.error->hint);
    return status_first(native, rejection);
}

bool is_value_node(const Node *node) {
    switch (node->kind) {
    case NODE_NAMED:
    case NODE_ITEMS:
    case NODE_OUT:
    case NODE_LAMBDA:
    case NODE_TYPE:
    case NODE_DECLARE:
    case NODE_FRAGMENT:
    case NODE_RAW: return false;
    default: return true;
    }
}

/* The limits and rules that are U-SQL's own, and hold whatever C# would say. */
static bool breaks_own_rule(Status failure) {
    return says(failure, "the limit of") || says(failure, "must allow null") ||
           says(failure, "can be assigned to");
}

/* Whether C# might take a node whose operands are native, though it is not. */
static bool may_be_csharp(Binder *binder, const Node *node, Status failure, const Attempt *attempt) {
    if (binder->node_budget == 0 || breaks_own_rule(failure)) return false;
    switch (node->kind) {
    case NODE_NAME:
    case NODE_AGGREGATE:
    case NODE_WINDOW:
    case NODE_FILE:
    case NODE_PARTITION_EXISTS: return false;
    case NODE_VARIABLE: {
        const Variable *variable = find_variable(binder, node->text);
        return variable && variable->csharp;
    }
    case NODE_CAST: return attempt->has_object || says(failure, NOT_BUILT_IN) || strstr(node->text, "Func<");
    case NODE_BINARY: /* C# would compare two collections as references */
        return attempt->has_object && !(attempt->has_collection && word_is_among(node->text, " == != "));
    case NODE_UNARY:
    case NODE_CHOOSE:
    case NODE_SWITCH:
    case NODE_IN:
    case NODE_BETWEEN:
    case NODE_LIKE: return attempt->has_object;
    default: return true;
    }
}

/* A user's type has operators and a default of its own, so natively it is only moved and tested for null. */
static Status check_user_types(const Node *node, const Attempt *attempt, const Expr *value) {
    if (!attempt->has_user_type) return STATUS_OK;
    const Node *last = node->children[node->child_count - 1];
    if (node->kind == NODE_BINARY && word_is_among(node->text, " == != ") && last->kind == NODE_LITERAL &&
        last->literal.type == TYPE_NONE && node->children[0]->kind != NODE_BINARY)
        return STATUS_OK;
    return compile_error(value->pos, "this use of a user-defined type" NOT_BUILT_IN);
}

/* `out var x` declares a name for the rest of the expression. */
static bool declares_outward(const Node *node) {
    for (; node->child_count > 0 && node->kind != NODE_LAMBDA; node = node->children[0]) {
        if (node->kind == NODE_OUT) return true;
        for (size_t i = 1; i < node->child_count; i++)
            if (declares_outward(node->children[i])) return true;
    }
    return false;
}

static Status only_inside(const Node *node, const DotnetType *found) {
    return status_hint(
        compile_error(node->pos, "the type %s " ONLY_INSIDE ", and a column cannot have it", found->shown),
        "turn it into a number or a string, or mark a type of your own [SqlUserDefinedType]");
}

/* A sequence may be lazy, endless or of a class with its own methods, so only a whole expression gives one.
 */
static bool can_come_out(Type type, bool is_whole) {
    return is_whole || type_is_column(type.id) || type.id == TYPE_TIMESPAN;
}

/* Leaves `*stumble` set if the node around may yet succeed. */
static Status bind_in_dotnet(Binder *binder, const Scope *scope, const Node *node, Status failure,
                             const Node **stumble, Expr **out) {
    const Node *origin = *stumble;
    bool is_whole = !csharp_state(binder)->attempt;
    *stumble = NULL;
    if (observer_rules_out(binder, origin, failure)) return failure;
    CSharpCode code;
    Status mistake = csharp_of_expression(binder, scope, node, &code);
    if (mistake.error) return status_first(mistake, failure);
    DotnetType found;
    Status rejection = dotnet_type_of(binder_dotnet(binder), &code.snippet, &found);
    if (rejection.error) {
        /* These may be a type, a method with no arguments yet, or a value that takes its type from its use.
         */
        if (is_about_script(rejection) && (node->kind == NODE_MEMBER || node->kind == NODE_CHOOSE))
            *stumble = origin;
        return *stumble && !is_whole ? status_first(failure, rejection)
                                     : better_error(failure, origin, rejection);
    }
    status_free(failure);
    Type type;
    if (!type_from_dotnet(binder, &found, &type) || !can_come_out(type, is_whole)) {
        *stumble = node;
        return only_inside(node, &found);
    }
    code.snippet.result = csharp_of_type(binder, type);
    uint32_t function = dotnet_add_function(binder_dotnet(binder), &code.snippet);
    *out = expr_user_call(binder->arena, node->pos, function, type, code.args, code.snippet.param_count);
    return typing_finish(node->pos, *out, out);
}

Status bind_either_way(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    CSharpState *state = csharp_state(binder);
    Attempt *around = state->attempt, attempt = {.is_native_only = around && around->is_native_only};
    state->attempt = &attempt;
    observe_expression(binder, scope, node);
    Status status = bind_natively(binder, scope, node, out);
    state->attempt = around;
    if (!status.error) status = check_user_types(node, &attempt, *out);
    if (status.error && !attempt.has_failed && may_be_csharp(binder, node, status, &attempt))
        attempt.stumble = node;
    if (status.error && attempt.stumble && !attempt.is_native_only && !scope->locals &&
        (!around || (is_value_node(node) && !declares_outward(node))))
        status = bind_in_dotnet(binder, scope, node, status, &attempt.stumble, out);
    if (!around) return status;
    around->has_failed = status.error != NULL;
    around->stumble = attempt.stumble;
    if (status.error) return status;
    TypeId id = (*out)->type.id;
    around->has_object |= id > TYPE_STRING || is_user_call(*out);
    around->has_collection |= id > TYPE_STRING && id <= TYPE_CLR_ARRAY && id != TYPE_USER;
    around->has_user_type |= type_holds_user((*out)->type);
    return STATUS_OK;
}

/* The value, cast to its type if it has one. That is where a lambda gets its own. */
static const CSharpCode *with_type(Binder *binder, const char *type, CSharpCode code) {
    const char *start = type ? arena_printf(binder->arena, "((%s)", type) : "(";
    code.snippet.expression = arena_printf(binder->arena, "%s%s)", start, code.snippet.expression);
    for (size_t u = 0; u < code.use_count; u++) code.uses[u] += strlen(start);
    return arena_copy(binder->arena, &code, sizeof code);
}

void keep_csharp(Binder *binder, Name type, const Node *node, Variable *variable) {
    CSharpCode code;
    Status status = csharp_of_operand(binder, node, &code);
    if (!status.error)
        variable->csharp = with_type(binder, type.text ? csharp_of_type_name(binder, type.text) : NULL, code);
    status_free(status);
}

Status declare_in_dotnet(Binder *binder, Name type, const Node *node, Status failure, const Node *stumble,
                         Variable *variable) {
    if (breaks_own_rule(failure) || observer_rules_out(binder, stumble, failure)) return failure;
    CSharpCode code;
    Status mistake = csharp_of_operand(binder, node, &code);
    if (mistake.error) return status_first(mistake, failure);
    const char *declared = type.text ? csharp_of_type_name(binder, type.text) : NULL;
    Buffer marked = {0};
    if (declared) dotnet_mark(&marked, type.pos);
    if (declared) buffer_printf(&marked, "%s", declared);
    DotnetSnippet question = code.snippet;
    question.result = marked.bytes;
    Status rejection = dotnet_type_of(binder_dotnet(binder), &question, &(DotnetType){0});
    buffer_free(&marked);
    if (rejection.error) return better_error(failure, stumble, rejection);
    status_free(failure);
    variable->function = NULL;
    variable->needs_dotnet = true;
    variable->csharp = with_type(binder, declared, code);
    return STATUS_OK;
}

Status find_user_type(Binder *binder, Name written, Status failure, Type *type) {
    if (!says(failure, NOT_BUILT_IN) ||
        observer_rules_out(binder, &(Node){NODE_TYPE, .text = written.text}, failure))
        return failure;
    DotnetScope scope = csharp_scope(binder);
    DotnetType found;
    Status rejection = dotnet_type_named(binder_dotnet(binder), &scope,
                                         csharp_of_type_name(binder, written.text), written.pos, &found);
    if (rejection.error) return better_error(failure, &(Node){NODE_TYPE, written.pos}, rejection);
    status_free(failure);
    if (type_from_dotnet(binder, &found, type) && type_is_column(type->id)) return STATUS_OK;
    return only_inside(&(Node){NODE_TYPE, written.pos}, &found);
}

Status bind_user_extreme(Binder *binder, SourcePos pos, bool is_least, Expr *values, Expr **out) {
    Type type = type_nullable(type_part(values->type, 0));
    DotnetSnippet snippet = {csharp_scope(binder), pos, .param_count = 1,
                             .result = csharp_of_type(binder, type)};
    DotnetParam param = {"values", csharp_of_type(binder, values->type)};
    snippet.params = arena_copy(binder->arena, &param, sizeof param);
    snippet.expression = arena_printf(binder->arena,
                                      "values?.Aggregate((%s)null, (best, next) => (object)next != null && "
                                      "((object)best == null || %s) ? next : best)",
                                      snippet.result, is_least ? "next < best" : "best < next");
    TRY(dotnet_type_of(binder_dotnet(binder), &snippet, &(DotnetType){0}));
    *out = expr_user_call(binder->arena, pos, dotnet_add_function(binder_dotnet(binder), &snippet), type,
                          &values, 1);
    return STATUS_OK;
}
