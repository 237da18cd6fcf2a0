/* Expressions that make an object: `new`, and interpolated strings. */
#include "base/buffer.h"
#include "syntax/parser.h"

static Status parse_items(Parser *parser, Node **node);

static Status name_member(Parser *parser, Name member, Node **value) {
    NodeList pieces = {0};
    TRY(append_piece(parser, NODE_TYPE, member, &pieces));
    TRY(append_words(parser, " = ", &pieces));
    APPEND_NODE(parser, pieces, *value);
    return make_node(parser, NODE_FRAGMENT, (Name){"setting a member", member.pos}, pieces, value);
}

/* member := name '=' (items | expression) */
static Status parse_member(Parser *parser, Node **node) {
    Name member;
    TRY(parse_name(parser, "a name", &member));
    TRY(expect(parser, "="));
    TRY(at(parser, "{") ? parse_items(parser, node) : parse_expression(parser, node));
    return name_member(parser, member, node);
}

static bool at_member(const Parser *parser) {
    Token name = at(parser, "[") ? lex_quoted_name(&parser->lexer, parser->token.start) : parser->token;
    Token next = token_after(parser, &name);
    return name.kind == TOKEN_NAME && token_is(&next, "=");
}

/* item := items | '[' expression ']' '=' expression | member | expression */
static Status parse_item(Parser *parser, bool is_map, Node **node) {
    if (!(is_map && at(parser, "[")) && at_member(parser)) return parse_member(parser, node);
    if (at(parser, "{")) return parse_items(parser, node);
    if (!is_map || !at(parser, "[")) return parse_expression(parser, node);
    Name open = take_text(parser);
    NodeList pair = {0};
    TRY(append_expression(parser, &pair));
    TRY(expect(parser, "]"));
    TRY(expect(parser, "="));
    TRY(append_expression(parser, &pair));
    return make_node(parser, NODE_ITEMS, open, pair, node);
}

/* items := '{' {item ','} [item] '}' */
static Status parse_items_of(Parser *parser, bool is_map, Node **node) {
    Name open = {"{", here(parser)};
    NodeList items = {0};
    TRY(expect(parser, "{"));
    TRY(descend(parser));
    while (!at(parser, "}")) {
        TRY(parse_item(parser, is_map, node));
        APPEND_NODE(parser, items, *node);
        if (!take(parser, ",")) break;
    }
    parser->depth--;
    TRY(expect(parser, "}"));
    return make_node(parser, NODE_ITEMS, open, items, node);
}

static Status parse_items(Parser *parser, Node **node) { return parse_items_of(parser, false, node); }

/* ranks := ']' {'[' ']'} */
static Status parse_ranks(Parser *parser, Name *type, NodeList *parts) {
    uint32_t ranks = 0;
    do {
        TRY(check_nesting(++ranks, here(parser)));
        TRY(expect(parser, "]"));
        type->text = arena_printf(parser->arena, "%s[]", type->text);
    } while (parts->count && then_comes(parser, "]") && take(parser, "["));
    return STATUS_OK;
}

static bool names_array(const char *type) {
    const char *bracket = strrchr(type, ']');
    return bracket && !bracket[1];
}

/* anonymous := 'new' items. A name or a member gives its own name to its item. */
static Status parse_anonymous(Parser *parser, Node **node) {
    Name title = {"an anonymous type", here(parser)};
    NodeList pieces = {0};
    TRY(append_words(parser, "new ", &pieces));
    TRY(parse_items(parser, node));
    for (Node **item = (*node)->children; item < (*node)->children + (*node)->child_count; item++)
        if ((*item)->kind == NODE_NAME || (*item)->kind == NODE_MEMBER)
            TRY(name_member(parser, (Name){(*item)->text, (*item)->pos}, item));
    APPEND_NODE(parser, pieces, *node);
    return make_node(parser, NODE_FOREIGN, title, pieces, node);
}

/* grid := '[' [expression] ',' ... ']' [items]. The parser is at the first ','. */
static Status parse_grid(Parser *parser, Name type, NodeList first_length, Node **node) {
    NodeList pieces = {0};
    TRY(append_words(parser, "new ", &pieces));
    TRY(append_piece(parser, NODE_TYPE, type, &pieces));
    TRY(append_words(parser, "[", &pieces));
    if (first_length.count) APPEND_NODE(parser, pieces, first_length.items[0]);
    while (take(parser, ",")) {
        TRY(append_words(parser, ",", &pieces));
        if (first_length.count) TRY(append_expression(parser, &pieces));
    }
    TRY(append_words(parser, "]", &pieces));
    TRY(expect(parser, "]"));
    if (at(parser, "{")) {
        TRY(parse_items(parser, node));
        APPEND_NODE(parser, pieces, *node);
    }
    return make_node(parser, NODE_FOREIGN, (Name){"an array of several dimensions", type.pos}, pieces, node);
}

/* new := 'new' type arguments [items] | 'new' type items | 'new' [type] '[' [expression] ranks [items] */
Status parse_new(Parser *parser, Node **node) {
    advance(parser);
    if (at(parser, "{")) return parse_anonymous(parser, node);
    Name type = {"", here(parser)};
    NodeList parts = {0};
    if (!at(parser, "[") || at_quoted_word(parser)) TRY(parse_type(parser, &type));
    if (take(parser, "[")) {
        if (*type.text && !at(parser, ",")) TRY(append_expression(parser, &parts));
        if (at(parser, ",")) return parse_grid(parser, type, parts, node);
        TRY(parse_ranks(parser, &type, &parts));
    } else if (!at(parser, "{") && !names_array(type.text)) {
        TRY(parse_arguments(parser, &parts));
    }
    bool is_array = names_array(type.text);
    if (at(parser, "{") || (is_array && !parts.count)) {
        const char *comma = strchr(type.text, ',');
        bool is_map = !is_array && comma &&
                      !memchr(strchr(type.text, '<') + 1, '<', comma - strchr(type.text, '<') - 1);
        TRY(parse_items_of(parser, is_map, node));
        APPEND_NODE(parser, parts, *node);
    }
    return make_node(parser, NODE_NEW, type, parts, node);
}

/* Appends the text at `*offset` to the format, and moves to the quote or the brace that ends it. */
static Status append_text(Parser *parser, bool verbatim, bool is_format, uint32_t *offset, Buffer *format) {
    Token text = lex_interpolated_text(&parser->lexer, *offset, verbatim, is_format);
    if (text.kind == TOKEN_INVALID)
        return compile_error(parser->lexer.script->base + text.start + 1, "%s", text.text);
    buffer_append(format, str_bytes(&text.literal.value.str), str_length(&text.literal.value.str));
    *offset = text.end;
    return STATUS_OK;
}

/* hole := '{' expression [',' ['-'] digits] [':' text] '}' */
static Status append_hole(Parser *parser, bool verbatim, uint32_t *offset, NodeList *parts, Buffer *format) {
    parser->token.end = *offset + 1;
    advance(parser);
    buffer_printf(format, "{%zu", parts->count - 2);
    TRY(append_expression(parser, parts));
    if (take(parser, ",")) {
        const char *sign = take(parser, "-") ? "-" : "";
        if (parser->token.kind != TOKEN_LITERAL || parser->token.literal.type != TYPE_INT)
            return expected(parser, "a width");
        buffer_printf(format, ",%s%d", sign, (int)parser->token.literal.value.i64);
        advance(parser);
    }
    if (!at(parser, ":") && !at(parser, "}")) return expected(parser, "'}'");
    *offset = parser->token.start;
    TRY(append_text(parser, verbatim, true, offset, format));
    if (parser->lexer.script->text[(*offset)++] != '}')
        return compile_error(*offset, "this format has no closing '}'");
    buffer_printf(format, "}");
    return STATUS_OK;
}

static Status read_format(Parser *parser, NodeList *parts, Buffer *format) {
    bool verbatim = at(parser, "$@\"");
    uint32_t offset = parser->token.end;
    for (;;) {
        TRY(append_text(parser, verbatim, false, &offset, format));
        char end = parser->lexer.script->text[offset];
        if (end == '"') break;
        if (end == '}') return compile_error(offset + 1, "for a brace in an interpolated string, write '}}'");
        TRY(append_hole(parser, verbatim, &offset, parts, format));
    }
    parser->token.end = offset + 1;
    advance(parser);
    return STATUS_OK;
}

/* It becomes a call of string.Format. */
Status parse_interpolation(Parser *parser, Node **node) {
    SourcePos pos = here(parser);
    NodeList parts = {0};
    TRY(make_node(parser, NODE_GLOBAL, (Name){"string", pos}, parts, node));
    APPEND_NODE(parser, parts, *node);
    APPEND_NODE(parser, parts, make_literal(parser, pos, (Literal){TYPE_STRING}));
    Buffer format = {0};
    Status status = read_format(parser, &parts, &format);
    parts.items[1]->literal.value.str = str_keep(str_view(format.bytes, format.size), parser->arena);
    buffer_free(&format);
    TRY(status);
    return make_node(parser, NODE_METHOD, (Name){"Format", pos}, parts, node);
}
