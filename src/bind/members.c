/* Names of types, and what stands before a dot: a qualifier, a value, a type or a namespace. */
#include "bind/csharp.h"
#include "bind/suggestion.h"

/* The name that a run of dots starts from, or NULL if it starts from anything else. */
static const Node *first_name(const Node *node) {
    while (node->kind == NODE_MEMBER) node = node->children[0];
    return node->kind == NODE_NAME || node->kind == NODE_GLOBAL ? node : NULL;
}

static void append_names(const Node *node, Buffer *out) {
    if (node->kind == NODE_MEMBER) append_names(node->children[0], out);
    buffer_printf(out, "%s%s", out->size ? "." : "", node->text);
}

const char *dotted_name(Binder *binder, const Node *node) {
    if (!first_name(node)) return NULL;
    Buffer names = {0};
    append_names(node, &names);
    const char *name = arena_text(binder->arena, names.bytes, names.size);
    buffer_free(&names);
    return resolve_name(binder, name);
}

/* `path` is what stands before the member, and starts with no name that is known. */
static Status unknown_owner(const Scope *scope, const Node *node, const char *path) {
    const Node *first = first_name(node->children[0]);
    Suggestion suggestion = {.wanted = first->text};
    for (size_t i = 0; i < scope->count; i++) {
        suggestion_consider(&suggestion, scope->columns[i].column.name);
        suggestion_consider(&suggestion, scope->columns[i].qualifier);
    }
    bool has_namespace = strncmp(path, first->text, strlen(first->text)) != 0;
    if (has_namespace || scope->count == 0)
        return compile_error(first->pos, "the C# member %s.%s is not supported yet", path, node->text);
    return suggestion_offer(
        &suggestion,
        compile_error(first->pos, "no column or alias '%s' in %s, and as C# code, %s.%s is not supported yet",
                      first->text, scope->description, path, node->text));
}

/* Sets the use's receiver, or its owner if what stands before the dot is a type. */
static Status bind_receiver(Binder *binder, const Scope *scope, const Node *node, MemberUse *use) {
    const Node *receiver = node->children[0], *first = first_name(receiver);
    if (first && node->kind != NODE_INDEX && !scope_knows(scope, first)) {
        const char *path = dotted_name(binder, receiver);
        const char *owner = arena_text(binder->arena, path, strcspn(path, "."));
        if (!typing_is_owner(owner)) return unknown_owner(scope, node, path);
        if (!path[strlen(owner)]) {
            use->owner = owner;
            return STATUS_OK;
        }
    }
    const ScopeColumn *column = NULL;
    bool is_qualifier = (receiver->kind == NODE_NAME || receiver->kind == NODE_VARIABLE) &&
                        scope_has_qualifier(scope, receiver->text) && !scope_find_result(scope, receiver);
    if (is_qualifier) TRY(scope_find(scope, receiver, &column));
    if (is_qualifier && !column) return unknown_column(scope, receiver->text, name_of(node));
    return bind_expression(binder, scope, receiver, &use->receiver);
}

Status bind_member(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    MemberUse use = {.pos = node->pos, .name = node->text, .is_call = node->kind != NODE_MEMBER};
    bool has_receiver = node->kind != NODE_NEW;
    if (has_receiver) {
        TRY(bind_receiver(binder, scope, node, &use));
    } else {
        use.name = "new";
        use.owner = resolve_name(binder, node->text);
        if (!typing_is_owner(use.owner))
            return compile_error(node->pos, "new %s(...) is not supported yet", use.owner);
    }
    use.arg_count = node->child_count - has_receiver;
    TRY(bind_children(binder, scope, node, has_receiver, &use.args));
    return typing_member(&binder->typing, &use, out);
}
