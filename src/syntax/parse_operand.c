/* Operands: primaries, with what may stand before and after them. */
#include <ctype.h>

#include "syntax/parser.h"

/* argument := [name ':'] expression | ('out' | 'ref') [type] name */
static Status parse_argument(Parser *parser, NodeList *list) {
    if (token_is_among(&parser->token, " out ref ")) {
        Name word = take_text(parser);
        Node *target;
        TRY(at_typed_name(parser) ? parse_local(parser, &target) : parse_inner_expression(parser, &target));
        TRY(make_node(parser, NODE_OUT, word, NODES(target), &target));
        APPEND_NODE(parser, *list, target);
        return STATUS_OK;
    }
    if (parser->token.kind != TOKEN_NAME || !then_comes(parser, ":")) return append_expression(parser, list);
    Name name = take_text(parser);
    advance(parser);
    TRY(append_expression(parser, list));
    Node **value = &list->items[list->count - 1];
    return make_node(parser, NODE_NAMED, name, (NodeList){1, value}, value);
}

/* arguments := '(' [argument {',' argument}] ')' */
Status parse_arguments(Parser *parser, NodeList *list) {
    TRY(expect(parser, "("));
    if (take(parser, ")")) return STATUS_OK;
    do TRY(parse_argument(parser, list));
    while (take(parser, ","));
    if (at(parser, "="))
        return compile_error(here(parser),
                             "unexpected '='; to name an argument write ':', and to compare '=='");
    return expect(parser, ")");
}

/* case := CASE [expression] WHEN expression THEN expression {WHEN ...} [ELSE expression] END */
Status parse_case(Parser *parser, Node **node) {
    Name word = take_text(parser);
    NodeList parts = {0};
    NodeKind kind = at(parser, "WHEN") ? NODE_CHOOSE : NODE_SWITCH;
    if (kind == NODE_SWITCH) TRY(append_expression(parser, &parts));
    TRY(expect(parser, "WHEN"));
    do {
        TRY(append_expression(parser, &parts));
        TRY(expect(parser, "THEN"));
        TRY(append_expression(parser, &parts));
    } while (take(parser, "WHEN"));
    if (take(parser, "ELSE")) TRY(append_expression(parser, &parts));
    TRY(expect(parser, "END"));
    return make_node(parser, kind, word, parts, node);
}

/* csharp := CSHARP '(' expression ')' */
static Status parse_csharp(Parser *parser, Node **node) {
    advance(parser);
    parser->in_csharp = true;
    TRY(expect(parser, "("));
    TRY(parse_inner_expression(parser, node));
    parser->in_csharp = false;
    return expect(parser, ")");
}

static Status parse_parenthesized(Parser *parser, Node **node) {
    advance(parser);
    TRY(parse_inner_expression(parser, node));
    return expect(parser, ")");
}

/* name | 'global' '::' name */
static Status parse_named(Parser *parser, Node **node) {
    Name name;
    TRY(parse_name(parser, "an expression", &name));
    bool is_global = strcmp(name.text, "global") == 0 && take(parser, "::");
    if (is_global) TRY(parse_name(parser, "a namespace", &name));
    TRY(parse_type_arguments(parser, &name));
    return make_node(parser, is_global ? NODE_GLOBAL : NODE_NAME, name, (NodeList){0}, node);
}

static bool take_literal(Parser *parser, Node **node) {
    Literal literal = parser->token.literal;
    if (token_is_among(&parser->token, " null NULL "))
        literal = NULL_LITERAL;
    else if (token_is_among(&parser->token, " true false "))
        literal = (Literal){TYPE_BOOL, {.i64 = at(parser, "true")}};
    else if (parser->token.kind != TOKEN_LITERAL)
        return false;
    *node = make_literal(parser, take_text(parser).pos, literal);
    return true;
}

/* checked := ('checked' | 'unchecked') '(' expression ')' */
static Status parse_checked(Parser *parser, Node **node) {
    Name word = take_text(parser);
    if (!at(parser, "(")) return expected(parser, "'('");
    TRY(parse_parenthesized(parser, node));
    return make_node(parser, NODE_CHECKED, word, NODES(*node), node);
}

/* default := 'default' '(' type ')' */
static Status parse_default(Parser *parser, Node **node) {
    Name type;
    advance(parser);
    TRY(expect(parser, "("));
    TRY(parse_type(parser, &type));
    TRY(expect(parser, ")"));
    return make_node(parser, NODE_DEFAULT, type, (NodeList){0}, node);
}

/* nameof := 'nameof' '(' name {'.' name} ')' */
static Status parse_nameof(Parser *parser, Node **node) {
    SourcePos pos = take_text(parser).pos;
    TRY(parse_parenthesized(parser, node));
    if ((*node)->kind != NODE_NAME && (*node)->kind != NODE_MEMBER)
        return compile_error((*node)->pos, "nameof takes a name");
    Str name = str_keep(str_view((*node)->text, strcspn((*node)->text, "<")), parser->arena);
    *node = make_literal(parser, pos, (Literal){TYPE_STRING, {.str = name}});
    return STATUS_OK;
}

/* With no receiver, Equals is object's. */
static Status parse_equals(Parser *parser, Node **node) {
    NodeList parts = {0};
    TRY(make_node(parser, NODE_GLOBAL, (Name){"object", here(parser)}, parts, node));
    APPEND_NODE(parser, parts, *node);
    Name name = take_text(parser);
    TRY(parse_arguments(parser, &parts));
    return make_node(parser, NODE_METHOD, name, parts, node);
}

static Status parse_primary(Parser *parser, Node **node) {
    if (take_literal(parser, node)) return STATUS_OK;
    if (at_lambda(parser)) return parse_lambda(parser, node);
    if (at_linq_query(parser)) return parse_linq_query(parser, node);
    if (at(parser, "(")) return parse_parenthesized(parser, node);
    if (token_is_among(&parser->token, " $\" $@\" ")) return parse_interpolation(parser, node);
    if (token_is_among(&parser->token, " checked unchecked ")) return parse_checked(parser, node);
    if (token_is_among(&parser->token, " typeof sizeof ")) return parse_typeof(parser, node);
    if (strcmp(parser->token.text, "nameof") == 0 && then_comes(parser, "("))
        return parse_nameof(parser, node);
    if (at(parser, "delegate") && (then_comes(parser, "(") || then_comes(parser, "{")))
        return parse_raw_code(parser, "an anonymous method is not built in", node);
    if (at(parser, "default")) return parse_default(parser, node);
    if (at(parser, "new")) return parse_new(parser, node);
    if (at(parser, "CASE")) return parse_case(parser, node);
    if (at(parser, "CSHARP")) return parse_csharp(parser, node);
    if (strcmp(parser->token.text, "Equals") == 0 && then_comes(parser, "("))
        return parse_equals(parser, node);
    if (at_function(parser)) return parse_function(parser, node);
    if (parser->token.kind == TOKEN_VARIABLE)
        return make_node(parser, NODE_VARIABLE, take_text(parser), (NodeList){0}, node);
    if (token_is_among(&parser->token, TYPE_KEYWORDS) && then_comes(parser, "."))
        return make_node(parser, NODE_GLOBAL, take_text(parser), (NodeList){0}, node);
    return parse_named(parser, node);
}

/* postfix := '.' variable | '.' name [arguments] | '[' expressions ']' | arguments */
static Status parse_postfix(Parser *parser, Node **node) {
    Name name = {"[]", here(parser)};
    NodeList parts = {0};
    ARENA_PUSH(parser->arena, parts.items, parts.count, *node);
    if (at(parser, "(")) {
        TRY(parse_arguments(parser, &parts));
        return make_node(parser, NODE_CALL, (Name){"()", (*node)->pos}, parts, node);
    }
    if (take(parser, "[")) {
        TRY(parse_expressions(parser, &parts));
        TRY(expect(parser, "]"));
        return make_node(parser, NODE_INDEX, name, parts, node);
    }
    advance(parser);
    if (parser->token.kind == TOKEN_VARIABLE && (*node)->kind == NODE_NAME) { /* of a package */
        name =
            (Name){arena_printf(parser->arena, "%s.%s", (*node)->text, take_text(parser).text), (*node)->pos};
        return make_node(parser, NODE_VARIABLE, name, (NodeList){0}, node);
    }
    TRY(parse_name(parser, "a name after '.'", &name));
    TRY(parse_type_arguments(parser, &name));
    NodeKind kind = at(parser, "(") ? NODE_METHOD : NODE_MEMBER;
    if (kind == NODE_METHOD) TRY(parse_arguments(parser, &parts));
    return make_node(parser, kind, name, parts, node);
}

/* In `c?[a name]:b` the bracket opens a name. */
static bool at_conditional_index(const Parser *parser) {
    const char *text = parser->lexer.script->text + parser->token.start;
    if (!at(parser, "?") || text[1] != '[' || isspace((uint8_t)text[-1])) return false;
    Token name = lex_quoted_name(&parser->lexer, parser->token.end), next = token_after(parser, &name);
    return name.kind != TOKEN_NAME || !isalpha((uint8_t)name.text[0]) || !token_is(&next, ":");
}

static bool at_postfix(const Parser *parser, const Node *node) {
    if (at(parser, "("))
        return node->kind == NODE_VARIABLE || node->kind == NODE_CAST || node->kind == NODE_NEW ||
               node->kind == NODE_METHOD || node->kind == NODE_CALL;
    return at(parser, "[") ||
           (at(parser, ".") && !then_comes(parser, "*")); /* `t.*` is left for the select list */
}

/* postfixes := {postfix} [('?.' | '?') postfixes] */
static Status parse_postfixes(Parser *parser, Node **node) {
    while (at_postfix(parser, *node)) TRY(parse_postfix(parser, node));
    if (!at(parser, "?.") && !at_conditional_index(parser)) return STATUS_OK;
    Name symbol = {"?.", here(parser)};
    Node *rest;
    take(parser, "?");
    TRY(descend(parser));
    TRY(make_node(parser, NODE_NAME, symbol, (NodeList){0}, &rest));
    TRY(parse_postfix(parser, &rest));
    TRY(parse_postfixes(parser, &rest));
    parser->depth--;
    return make_node(parser, NODE_UNLESS_NULL, symbol, NODES(*node, rest), node);
}

/* The least int and the least long are written as a minus and a literal that is too large for the type. */
static bool negate_least_integer(const Parser *parser, Node *node) {
    const char *written = parser->lexer.script->text + (node->pos - parser->lexer.script->base - 1);
    if (node->kind != NODE_LITERAL || !isdigit((uint8_t)*written)) return false;
    if (tolower((uint8_t)written[strspn(written, "0123456789_")]) == 'u') return false;
    Literal *literal = &node->literal;
    if (literal->type == TYPE_UINT && literal->value.u64 == (uint64_t)1 << 31)
        *literal = (Literal){TYPE_INT, {.i64 = INT32_MIN}};
    else if (literal->type == TYPE_ULONG && literal->value.u64 == (uint64_t)1 << 63)
        *literal = (Literal){TYPE_LONG, {.i64 = INT64_MIN}};
    else
        return false;
    return true;
}

/* prefixed := ('+' | '-' | '!' | '~' | '(' type ')') unary */
static Status parse_prefixed(Parser *parser, Node **node) {
    NodeKind kind = at(parser, "(") ? NODE_CAST : NODE_UNARY;
    Name prefix = take_text(parser);
    if (kind == NODE_CAST) {
        TRY(parse_type(parser, &prefix));
        TRY(expect(parser, ")"));
    }
    TRY(descend(parser));
    TRY(parse_unary(parser, node));
    parser->depth--;
    if (strcmp(prefix.text, "-") == 0 && negate_least_integer(parser, *node)) return STATUS_OK;
    return make_node(parser, kind, prefix, (NodeList){1, node}, node);
}

/* unary := prefixed | primary postfixes */
Status parse_unary(Parser *parser, Node **node) {
    if (token_is_among(&parser->token, " + - ! ~ ") || (at(parser, "(") && at_cast(parser)))
        return parse_prefixed(parser, node);
    TRY(parse_primary(parser, node));
    return parse_postfixes(parser, node);
}
