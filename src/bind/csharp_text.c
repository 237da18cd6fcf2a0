/* Nodes -> C#. Every operator gets parentheses, so precedence plays no part. */
#include "bind/csharp_writer.h"
#include "syntax/parser.h"

enum { LONGEST_TEXT = 1 << 20 };

/* Names to the lexer, which may be keywords to C#. Any other name is written with an @. */
#define CONTEXTUAL_WORDS                                                                   \
    " _ var dynamic nameof when yield await async from where select let orderby ascending" \
    " descending group by into join on equals and or not with global "

#define put(writer, ...) buffer_printf(&(writer)->text, __VA_ARGS__)

static Status write_node(Writer *writer, const Node *node);
static Status write_form(Writer *writer, const Node *node);

/* A quoted name may hold anything, and must not be read as code. */
static Status check_name(Name name) {
    size_t length = strlen(name.text);
    bool may_be_type = length > 0 && strchr(">]?", name.text[length - 1]);
    if (is_csharp_name(name.text, may_be_type ? ".<>,?[]" : ".")) return STATUS_OK;
    return compile_error(name.pos, "'%s' is not a name that C# can have", name.text);
}

static Status write_name(Writer *writer, Name name) {
    TRY(check_name(name));
    const char *types = name.text + strcspn(name.text, "<");
    bool is_plain = word_is_among(name.text, writer->is_raw ? CONTEXTUAL_WORDS : " _ ");
    dotnet_mark(&writer->text, name.pos);
    put(writer, "%s%.*s%s", is_plain ? "" : "@", (int)(types - name.text), name.text,
        csharp_of_type_name(writer->binder, types));
    return STATUS_OK;
}

static Status write_type(Writer *writer, Name type) {
    TRY(check_name(type));
    dotnet_mark(&writer->text, type.pos);
    put(writer, "%s", csharp_of_type_name(writer->binder, type.text));
    return STATUS_OK;
}

static Status write_skippable(Writer *writer, const Node *node) {
    bool before = writer->may_skip;
    writer->may_skip = true;
    TRY(write_node(writer, node));
    writer->may_skip = before;
    return STATUS_OK;
}

/* `marks` are the two brackets. */
static Status write_list(Writer *writer, const char *marks, Node *const *items, size_t count) {
    put(writer, "%c", marks[0]);
    for (size_t i = 0; i < count; i++) {
        if (i) put(writer, ", ");
        TRY(write_node(writer, items[i]));
    }
    put(writer, "%c", marks[1]);
    return STATUS_OK;
}

static Status declare_name(Writer *writer, Name name) {
    writer->scope = *open_block(writer->binder, &writer->scope, NULL);
    Expr *unknown = expr_constant(writer->binder->arena, name.pos, type_of(TYPE_NONE), (Value){0});
    return add_local(writer->binder, &writer->scope, name, (Local){.value = unknown});
}

/* `word` stands before its value. */
static Status write_local(Writer *writer, const Node *node, const char *word) {
    TRY(write_type(writer, name_of(node->children[0])));
    put(writer, " ");
    TRY(write_name(writer, name_of(node)));
    if (node->child_count > 1) put(writer, " %s ", word);
    if (node->child_count > 1) TRY(write_node(writer, node->children[1]));
    return declare_name(writer, name_of(node));
}

/* What stands before a dot may be a type or a namespace. */
static Status write_receiver(Writer *writer, const Node *node) {
    const Node *receiver = node->children[0];
    const Scope *scope = &writer->scope;
    if (receiver->kind == NODE_VARIABLE && scope_has_qualifier(scope, receiver->text))
        return unknown_column(scope, receiver->text, name_of(node));
    if (receiver->kind != NODE_NAME || find_local(scope, receiver) || node->kind == NODE_INDEX ||
        writer->is_raw)
        return write_node(writer, receiver);
    if (!scope_knows(scope, receiver) || names_type(receiver, node->text))
        return write_type(writer, name_of(receiver));
    const ScopeColumn *column;
    TRY(scope_find(scope, receiver, &column));
    if (column || scope_find_result(scope, receiver)) return write_node(writer, receiver);
    return unknown_column(scope, receiver->text, name_of(node));
}

static Status write_member(Writer *writer, const Node *node) {
    TRY(node->kind == NODE_CALL ? write_node(writer, node->children[0]) : write_receiver(writer, node));
    if (node->kind == NODE_MEMBER || node->kind == NODE_METHOD) {
        put(writer, ".");
        TRY(write_name(writer, name_of(node)));
    }
    if (node->kind == NODE_MEMBER) return STATUS_OK;
    return write_list(writer, node->kind == NODE_INDEX ? "[]" : "()", node->children + 1,
                      node->child_count - 1);
}

/* A `?.` further along the chain is part of it, and takes no parentheses. */
static Status write_unless_null(Writer *writer, const Node *node) {
    const Locals *locals = writer->scope.locals;
    bool may_skip = writer->may_skip;
    for (; node->kind == NODE_UNLESS_NULL; node = node->children[1]) {
        TRY(write_node(writer, node->children[0]));
        put(writer, "?");
        TRY(declare_name(writer, name_of(node)));
        writer->may_skip = true;
    }
    TRY(write_node(writer, node));
    writer->scope.locals = locals;
    writer->may_skip = may_skip;
    return STATUS_OK;
}

static Status write_new(Writer *writer, const Node *node) {
    size_t count = node->child_count, length = strlen(node->text);
    bool has_items = count && node->children[count - 1]->kind == NODE_ITEMS;
    size_t item_length = length;
    while (item_length >= 2 && strncmp(node->text + item_length - 2, "[]", 2) == 0) item_length -= 2;
    put(writer, "new ");
    TRY(write_type(writer, (Name){arena_text(writer->binder->arena, node->text, item_length), node->pos}));
    TRY(write_list(writer, item_length < length ? "[]" : "()", node->children, count - has_items));
    if (item_length < length) put(writer, "%s", node->text + item_length + 2);
    return has_items ? write_form(writer, node->children[count - 1]) : STATUS_OK;
}

/* `[key] = value` or {items}. */
static Status write_items(Writer *writer, const Node *node) {
    if (*node->text == '{') return write_list(writer, "{}", node->children, node->child_count);
    TRY(write_list(writer, "[]", node->children, 1));
    put(writer, " = ");
    return write_node(writer, node->children[1]);
}

/* A chain may be of any length. A run of one operator needs no parentheses inside it. */
static Status write_chain(Writer *writer, const Node *node) {
    const Node **links = NULL;
    size_t count = 0;
    bool is_key = false;
    for (; node->kind == NODE_BINARY && !is_key; node = node->children[0]) {
        if (count && strcmp(node->text, links[count - 1]->text) != 0) put(writer, "(");
        ARENA_PUSH(writer->binder->arena, links, count, node);
        if (writer->scope.grouping && node->children[0]->kind == NODE_BINARY)
            TRY(write_argument(writer, node->children[0], &is_key));
    }
    if (!is_key) TRY(write_node(writer, node));
    while (count-- > 0) {
        const Node *link = links[count];
        put(writer, " %s ", link->text);
        TRY((word_is_among(link->text, " && || ?? ") ? write_skippable : write_node)(writer,
                                                                                     link->children[1]));
        if (count && strcmp(link->text, links[count - 1]->text) != 0) put(writer, ")");
    }
    return STATUS_OK;
}

static Status write_comparison(Writer *writer, const char *before, const Node *left, const char *symbol,
                               const Node *right) {
    put(writer, "%s", before);
    TRY(write_skippable(writer, left));
    put(writer, " %s ", symbol);
    return write_skippable(writer, right);
}

static Status write_choice(Writer *writer, const Node *node) {
    Node *const *part = node->children + (node->kind == NODE_SWITCH), *const *end =
                                                                          node->children + node->child_count;
    for (; end - part >= 2; part += 2) {
        TRY(node->kind == NODE_SWITCH ? write_comparison(writer, "", node->children[0], "==", part[0])
            : part == node->children  ? write_node(writer, part[0])
                                      : write_skippable(writer, part[0]));
        put(writer, " ? ");
        TRY(write_skippable(writer, part[1]));
        put(writer, " : ");
    }
    if (part == end) put(writer, "null");
    return part == end ? STATUS_OK : write_skippable(writer, *part);
}

static Status write_checked(Writer *writer, const Node *node) {
    Typing *typing = &writer->binder->typing;
    bool was_checked = typing->is_checked;
    typing->is_checked = strcmp(node->text, "checked") == 0;
    put(writer, "%s", node->text);
    Status status = write_list(writer, "()", node->children, 1);
    typing->is_checked = was_checked;
    return status;
}

static Status write_statement(Writer *writer, const Node *node);

static Status write_block(Writer *writer, Node *const *statements, size_t count) {
    const Locals *locals = writer->scope.locals;
    put(writer, "{ ");
    for (size_t i = 0; i < count; i++) TRY(write_statement(writer, statements[i]));
    put(writer, "} ");
    writer->scope.locals = locals;
    return STATUS_OK;
}

/* The parser has made `x += y` and `x++` into x = x + y, which has no cast back to the type of x. */
static Status write_assignment(Writer *writer, const Node *node) {
    TRY(write_node(writer, node->children[0]));
    bool is_plain = strcmp(node->text, "=") == 0;
    const Node *value = is_plain ? node->children[1] : node->children[1]->children[1];
    bool steps = value->pos == node->pos;
    put(writer, " %s%s ", node->text, steps ? node->text : is_plain ? "" : "=");
    return steps ? STATUS_OK : write_node(writer, value);
}

static Status write_statement(Writer *writer, const Node *node) {
    dotnet_mark(&writer->text, node->pos);
    switch (node->kind) {
    case NODE_BLOCK: return write_block(writer, node->children, node->child_count);
    case NODE_IF:
        put(writer, "if ");
        TRY(write_list(writer, "()", node->children, 1));
        TRY(write_block(writer, node->children + 1, 1));
        if (node->child_count == 2) return STATUS_OK;
        put(writer, "else ");
        return write_block(writer, node->children + 2, 1);
    case NODE_RETURN:
        put(writer, "return ");
        TRY(write_node(writer, node->children[0]));
        break;
    case NODE_DECLARE: TRY(write_local(writer, node, "=")); break;
    case NODE_ASSIGN: TRY(write_assignment(writer, node)); break;
    default: TRY(write_form(writer, node));
    }
    put(writer, "; ");
    return STATUS_OK;
}

static Status write_lambda(Writer *writer, const Node *node) {
    put(writer, "(");
    for (size_t p = 0; p + 1 < node->child_count; p++) {
        if (p) put(writer, ", ");
        TRY(write_local(writer, node->children[p], ""));
    }
    put(writer, ") => ");
    const Node *body = node->children[node->child_count - 1];
    return body->kind == NODE_BLOCK ? write_statement(writer, body) : write_node(writer, body);
}

static Status write_pieces(Writer *writer, const Node *node) {
    for (Node *const *piece = node->children; piece < node->children + node->child_count; piece++) {
        if ((*piece)->kind != NODE_TEXT)
            TRY((*piece)->kind == NODE_DECLARE ? write_local(writer, *piece, "in")
                                               : write_node(writer, *piece));
        else
            put(writer, "%s", (*piece)->text);
        if ((*piece)->kind == NODE_TEXT && strcmp((*piece)->text, " ") == 0)
            dotnet_mark(&writer->text, (*piece)->pos);
    }
    return STATUS_OK;
}

/* A name that stands alone is no alias of a rowset, but a variable that hides one. */
static Status write_raw(Writer *writer, const Node *node) {
    for (size_t i = 0; i < node->child_count; i++) {
        const Node *name = node->children[i];
        const ScopeColumn *column = NULL;
        if (name->kind != NODE_NAME || !scope_has_qualifier(&writer->scope, name->text)) continue;
        status_free(scope_find(&writer->scope, name, &column));
        if (!column) TRY(declare_name(writer, name_of(name)));
    }
    writer->is_raw = true;
    return write_pieces(writer, node);
}

static Status write_query(Writer *writer, const Node *node) {
    for (size_t c = 0; c < node->child_count; c++) {
        const char *word = node->children[c]->text;
        const Node *part = node->children[c]->children[0];
        if (part->kind == NODE_DECLARE) {
            put(writer, " %s ", word);
            TRY(write_local(writer, part, *word == 'f' ? "in" : "="));
            continue;
        }
        put(writer, "%s",
            *word == 'W'   ? " where "
            : *word == 'S' ? " select "
            : *word == 'O' ? " orderby "
            : *word == 'T' ? ", "
                           : " ");
        TRY(write_node(writer, part));
        if (strstr(word, "Descending")) put(writer, " descending");
    }
    return STATUS_OK;
}

/* What has names of its own, and runs as often as its user likes. */
static Status write_code(Writer *writer, const Node *node) {
    Writer before = *writer;
    writer->may_skip = true;
    TRY((node->kind == NODE_LAMBDA  ? write_lambda
         : node->kind == NODE_QUERY ? write_query
                                    : write_raw)(writer, node));
    writer->scope.locals = before.scope.locals;
    writer->may_skip = before.may_skip;
    writer->is_raw = before.is_raw;
    return STATUS_OK;
}

static Status write_operation(Writer *writer, const Node *node) {
    Node *const *parts = node->children;
    switch (node->kind) {
    case NODE_BINARY: return write_chain(writer, node);
    case NODE_CHOOSE:
    case NODE_SWITCH: return write_choice(writer, node);
    case NODE_UNLESS_NULL: return write_unless_null(writer, node);
    case NODE_CHECKED: return write_checked(writer, node);
    case NODE_QUERY: return write_code(writer, node);
    case NODE_NEW: return write_new(writer, node);
    case NODE_FOREIGN: return write_pieces(writer, node);
    case NODE_LIKE:
        put(writer, "global::Usql.Like.Matches");
        return write_list(writer, "()", parts, node->child_count);
    case NODE_IN:
        for (size_t i = 1; i < node->child_count; i++)
            TRY(write_comparison(writer, i > 1 ? " || " : "", parts[0], "==", parts[i]));
        return STATUS_OK;
    case NODE_BETWEEN:
        TRY(write_comparison(writer, "", parts[0], ">=", parts[1]));
        return write_comparison(writer, " && ", parts[0], "<=", parts[2]);
    case NODE_UNARY: put(writer, "%s", node->text); return write_node(writer, parts[0]);
    default:
        put(writer, "%s(", node->kind == NODE_DEFAULT ? "default" : "");
        TRY(write_type(writer, name_of(node)));
        put(writer, ")");
        return node->kind == NODE_CAST ? write_list(writer, "()", parts, 1) : STATUS_OK;
    }
}

/* The node itself as C#, though it may be native. */
static Status write_form(Writer *writer, const Node *node) {
    switch (node->kind) {
    case NODE_LITERAL: put(writer, "%s", csharp_of_literal(writer->binder, &node->literal)); return STATUS_OK;
    case NODE_NAME: return strcmp(node->text, "?.") == 0 ? STATUS_OK : write_name(writer, name_of(node));
    case NODE_GLOBAL:
        put(writer, "%s", word_is_among(node->text, TYPE_KEYWORDS) ? "" : "global::");
        return write_type(writer, name_of(node));
    case NODE_TYPE: return write_type(writer, name_of(node));
    case NODE_MEMBER:
    case NODE_METHOD:
    case NODE_INDEX:
    case NODE_CALL: return write_member(writer, node);
    case NODE_NAMED:
        TRY(write_name(writer, name_of(node)));
        put(writer, ": ");
        return write_node(writer, node->children[0]);
    case NODE_OUT: put(writer, "%s ", node->text); return write_node(writer, node->children[0]);
    case NODE_DECLARE: return write_local(writer, node, "");
    case NODE_ITEMS: return write_items(writer, node);
    case NODE_FRAGMENT: return write_pieces(writer, node);
    case NODE_LAMBDA:
    case NODE_RAW: return write_code(writer, node);
    default:
        put(writer, "(");
        TRY(write_operation(writer, node));
        put(writer, ")");
        return STATUS_OK;
    }
}

static Status write_node(Writer *writer, const Node *node) {
    if (writer->text.size > LONGEST_TEXT)
        return compile_error(node->pos, "as C#, this expression is longer than the limit of 1 MiB");
    bool is_written = false;
    if (node->kind != NODE_NAME || strcmp(node->text, "?.") != 0) dotnet_mark(&writer->text, node->pos);
    if (write_variable(writer, node)) return STATUS_OK;
    if (is_value_node(node)) TRY(write_argument(writer, node, &is_written));
    return is_written ? STATUS_OK : write_form(writer, node);
}

static Status write_whole(Writer *writer, const Node *node) {
    Binder *binder = writer->binder;
    CSharpCode *code = writer->code;
    *code = (CSharpCode){{csharp_scope(binder), node->pos}};
    put(writer, "%s(", binder->typing.is_checked ? "checked" : "");
    Status status = write_node(writer, node);
    put(writer, ")");
    code->snippet.params = writer->params;
    code->snippet.expression = arena_text(binder->arena, writer->text.bytes, writer->text.size);
    buffer_free(&writer->text);
    return status;
}

Status csharp_of_expression(Binder *binder, const Scope *scope, const Node *node, CSharpCode *code) {
    return write_whole(&(Writer){binder, *scope, .code = code}, node);
}

Status csharp_of_operand(Binder *binder, const Node *node, CSharpCode *code) {
    return write_whole(&(Writer){binder, .code = code, .may_skip = true}, node);
}
