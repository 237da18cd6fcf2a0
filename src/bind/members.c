/* Members and constructors, and what stands before a dot: a qualifier, a value, a type or a namespace. */
#include "bind/csharp.h"
#include "bind/suggestion.h"
#include "expr/regex.h"

/* The name that a run of dots starts from, or NULL if it starts from anything else. */
static const Node *first_name(const Node *node) {
    while (node->kind == NODE_MEMBER) node = node->children[0];
    return node->kind == NODE_NAME || node->kind == NODE_GLOBAL ? node : NULL;
}

static void append_names(const Node *node, Buffer *out) {
    if (node->kind == NODE_MEMBER) append_names(node->children[0], out);
    buffer_printf(out, "%s%s", out->size ? "." : "", node->text);
}

static const char *written_name(Binder *binder, const Node *node) {
    Buffer names = {0};
    append_names(node, &names);
    const char *name = arena_text(binder->arena, names.bytes, names.size);
    buffer_free(&names);
    return name;
}

const char *dotted_name(Binder *binder, const Node *node) {
    return first_name(node) ? resolve_name(binder, written_name(binder, node)) : NULL;
}

/* What stands before the member starts with no name that is known: a class, or a mistaken column or alias. */
static Status unknown_owner(Binder *binder, const Scope *scope, const Node *node) {
    const Node *first = first_name(node->children[0]);
    const char *path = written_name(binder, node->children[0]);
    const char *name = arena_printf(binder->arena, "%s.%s", path, node->text);
    bool has_namespace = strcmp(resolve_name(binder, path), path) != 0;
    if (has_namespace || scope->count == 0) return typing_not_native(first->pos, name, NULL);
    Suggestion suggestion = {.wanted = first->text};
    for (size_t i = 0; i < scope->count; i++) {
        suggestion_consider(&suggestion, scope->columns[i].column.name);
        suggestion_consider(&suggestion, scope->columns[i].qualifier);
    }
    name = arena_printf(binder->arena, "no column or alias '%s' in %s, and as C# code, %s", first->text,
                        scope->description, name);
    return suggestion_offer(&suggestion, typing_not_native(first->pos, name, NULL));
}

bool names_type(const Node *receiver, const char *member) {
    TypeId id;
    return receiver->kind == NODE_NAME && typing_find_type(receiver->text, &id) &&
           typing_is_static(receiver->text, member);
}

Status bind_receiver(Binder *binder, const Scope *scope, const Node *node, MemberUse *use) {
    const Node *receiver = node->children[0], *first = first_name(receiver);
    if (first && find_local(scope, first)) return bind_expression(binder, scope, receiver, &use->receiver);
    if (first && node->kind != NODE_INDEX &&
        (!scope_knows(scope, first) || names_type(receiver, use->name))) {
        const char *path = dotted_name(binder, receiver);
        const char *owner = arena_text(binder->arena, path, strcspn(path, "."));
        if (!typing_is_owner(owner)) return unknown_owner(binder, scope, node);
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

/* The items of an initializer. Those of a map are its keys and values in turn. */
static Status bind_items(Binder *binder, const Scope *scope, const Node *braces, bool are_pairs,
                         Expr ***items, size_t *count) {
    size_t width = are_pairs ? 2 : 1;
    *count = braces->child_count * width;
    *items = ARENA_NEW(binder->arena, Expr *, *count);
    for (size_t i = 0; i < *count; i++) {
        const Node *item = braces->children[i / width];
        if (are_pairs && (item->kind != NODE_ITEMS || item->child_count != 2))
            return compile_error(item->pos, "each item of a map is written {key, value}");
        TRY(bind_expression(binder, scope, are_pairs ? item->children[i % 2] : item, &(*items)[i]));
    }
    return STATUS_OK;
}

/* A constant pattern that only .NET can match is left to it. One that is wrong fails the job, as it does
 * there. */
static Status check_pattern(const MemberUse *use) {
    size_t place = strcmp(use->name, "new") != 0;
    const Expr *pattern = use->arg_count > place ? use->args[place] : NULL;
    if (!pattern || pattern->kind != EXPR_CONSTANT || pattern->type.id != TYPE_STRING) return STATUS_OK;
    const Expr *last = use->args[use->arg_count - 1];
    bool has_options = last->type.id == TYPE_REGEX_OPTIONS && last->kind == EXPR_CONSTANT;
    static const char *const gaps[] = {"not supported", "lookbehind", "unknown property", "too large",
                                       "too big"};
    Status status = regex_check(&pattern->value.str, has_options ? last->value.u64 : 0);
    for (size_t i = 0; status.error && i < COUNT_OF(gaps); i++)
        if (strstr(status.error->message, gaps[i]))
            return status_as(status_at(status, pattern->pos), ERROR_COMPILE);
    status_free(status);
    return STATUS_OK;
}

static Status bind_member_use(Binder *binder, const MemberUse *use, Expr **out) {
    if (!use->receiver && use->owner && strcmp(use->owner, "Regex") == 0) TRY(check_pattern(use));
    return typing_member(&binder->typing, use, out);
}

/* `new T()` is the default of a value type, and `new T?(x)` is x. */
static bool makes_plain_value(const MemberUse *use) {
    TypeId id;
    if (use->owner[strlen(use->owner) - 1] == '?' || has_prefix(use->owner, "Nullable<"))
        return use->arg_count <= 1 && !strchr(use->owner, '[');
    return use->arg_count == 0 && typing_find_type(use->owner, &id) && !type_of(id).nullable;
}

static Status bind_plain_value(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Type type;
    TRY(bind_type(binder, name_of(node), &type));
    *out = typing_default(&binder->typing, node->pos, type);
    if (node->child_count == 0) return STATUS_OK;
    TRY(bind_expression(binder, scope, node->children[0], out));
    TRY(typing_convert(&binder->typing, node->pos, *out, type_of(type.id), out));
    return typing_convert(&binder->typing, node->pos, *out, type, out);
}

static Status bind_new(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    const Node *last = node->child_count ? node->children[node->child_count - 1] : NULL;
    const Node *braces = last && last->kind == NODE_ITEMS ? last : NULL;
    MemberUse use = {node->pos, .owner = resolve_name(binder, node->text), .name = "new", .is_call = true,
                     .arg_count = node->child_count - (braces != NULL)};
    bool is_collection = strpbrk(use.owner, "<[") != NULL, is_inferred = use.owner[0] == '[';
    if (!braces && makes_plain_value(&use)) return bind_plain_value(binder, scope, node, out);
    if (!is_collection && !typing_is_owner(use.owner))
        return typing_not_native(node->pos, arena_printf(binder->arena, "new %s", node->text), NULL);
    if (!is_collection && braces)
        return typing_not_native(node->pos, arena_printf(binder->arena, "new %s", node->text),
                                 "items in braces");
    Type type = {0};
    if (is_collection && !is_inferred) TRY(bind_type(binder, name_of(node), &type));
    TRY(bind_children(binder, scope, &(Node){.child_count = use.arg_count, .children = node->children}, 0,
                      &use.args));
    if (!is_collection) return bind_member_use(binder, &use, out);
    Expr **items = NULL;
    size_t count = 0;
    if (braces)
        TRY(bind_items(binder, scope, braces, type.id == TYPE_MAP || type.id == TYPE_DICTIONARY, &items,
                       &count));
    if (is_inferred) {
        if (count == 0)
            return compile_error(node->pos, "an empty array needs its type, as in new string[] {}");
        TRY(typing_best_type(&binder->typing, node->pos, items, count, &type));
        type = type_array_of(type);
    }
    return typing_new(&binder->typing, &use, type, items, count, out);
}

static Status bind_member_arguments(Binder *binder, const Scope *scope, Node *const *nodes, MemberUse *use) {
    use->args = ARENA_NEW(binder->arena, Expr *, use->arg_count);
    use->functions = ARENA_NEW(binder->arena, const Callable *, use->arg_count);
    for (size_t a = 0; a < use->arg_count; a++)
        TRY(use->receiver && typing_wants_function(use->receiver->type, use->name, a, use->arg_count)
                ? bind_callable(binder, scope, nodes[a], &use->functions[a])
                : bind_expression(binder, scope, nodes[a], &use->args[a]));
    return STATUS_OK;
}

/* A lambda that is given to a method which takes none most likely means that the method is missing. */
static bool has_stray_lambda(Node *const *nodes, const MemberUse *use) {
    for (size_t a = 0; a < use->arg_count; a++)
        if (nodes[a]->kind == NODE_LAMBDA &&
            !(use->receiver && typing_wants_function(use->receiver->type, use->name, a, use->arg_count)))
            return true;
    return false;
}

Status bind_member(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    if (node->kind == NODE_NEW) return bind_new(binder, scope, node, out);
    MemberUse use = {node->pos, .name = arena_text(binder->arena, node->text, strcspn(node->text, "<")),
                     .is_call = node->kind != NODE_MEMBER, .arg_count = node->child_count - 1};
    Node *const *args = node->children + 1;
    Type *type_args;
    TRY(bind_type_arguments(binder, name_of(node), &type_args, &use.type_arg_count));
    use.type_args = type_args;
    TRY(bind_receiver(binder, scope, node, &use));
    if (use.owner && strcmp(use.owner, "Enumerable") == 0 && use.arg_count &&
        !word_is_among(use.name, " Range Repeat ")) {
        TRY(bind_expression(binder, scope, *args++, &use.receiver));
        use.arg_count--;
    }
    if (has_stray_lambda(args, &use)) return typing_stray_lambda(&binder->typing, &use);
    bool tries = use.is_call && word_is_among(use.name, " TryParse TryParseExact ");
    if (tries && (use.arg_count == 0 || args[--use.arg_count]->kind != NODE_OUT))
        return compile_error(node->pos, "the last argument of %s is written `out name`", use.name);
    TRY(bind_member_arguments(binder, scope, args, &use));
    TRY(bind_member_use(binder, &use, out));
    return tries ? bind_out(binder, scope, args[use.arg_count], *out, out) : STATUS_OK;
}

Status bind_unless_null(Binder *binder, const Scope *scope, const Node *node, Expr **out) {
    Expr *value, *rest;
    TRY(bind_expression(binder, scope, node->children[0], &value));
    Type type = value->type;
    if (!type.nullable || type.id == TYPE_NONE)
        return compile_error(node->pos, "the operator ?. cannot take %s", type_name(type).text);
    type.nullable = type_is_reference(type.id);
    Locals locals = {scope->locals, scope->locals ? scope->locals->body : NULL, &(LocalList){0}};
    Scope inner = *scope;
    inner.locals = &locals;
    Local held = {node->text, typing_local(&binder->typing, node->pos, type)};
    ARENA_PUSH(binder->arena, locals.list->items, locals.list->count, &held);
    TRY(bind_expression(binder, &inner, node->children[1], &rest));
    return typing_unless_null(&binder->typing, node->pos, held.value, value, rest, out);
}
