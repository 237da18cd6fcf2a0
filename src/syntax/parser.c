#include "syntax/parser.h"

#include <ctype.h>

Token token_after(const Parser *parser, const Token *token) {
    Token next = lex_token(&parser->lexer, token->end);
    if (parser->in_csharp && next.kind == TOKEN_KEYWORD && isupper((uint8_t)next.text[0]))
        next.kind = TOKEN_NAME;
    return next;
}

void advance(Parser *parser) {
    parser->taken_end = parser->token.end;
    parser->token = token_after(parser, &parser->token);
}

const char *text_since(const Parser *parser, uint32_t start) {
    return arena_text(parser->arena, parser->lexer.script->text + start, parser->taken_end - start);
}

static bool is_word(const Token *token) {
    return token->kind == TOKEN_KEYWORD || token->kind == TOKEN_SYMBOL;
}

bool token_is(const Token *token, const char *word) {
    return is_word(token) && token->text[0] == word[0] && strcmp(token->text, word) == 0;
}

bool token_is_among(const Token *token, const char *words) {
    return is_word(token) && word_is_among(token->text, words);
}

bool then_comes(const Parser *parser, const char *word) {
    Token next = token_after(parser, &parser->token);
    return token_is(&next, word);
}

bool take(Parser *parser, const char *word) {
    if (!at(parser, word)) return false;
    advance(parser);
    return true;
}

bool take_any(Parser *parser, const char *words) {
    if (!token_is_among(&parser->token, words)) return false;
    advance(parser);
    return true;
}

Status expect(Parser *parser, const char *word) {
    if (take(parser, word)) return STATUS_OK;
    return expected(parser, isalpha((uint8_t)word[0]) ? word : arena_printf(parser->arena, "'%s'", word));
}

bool at_name(const Parser *parser) {
    return parser->token.kind == TOKEN_NAME ||
           (in_sql(parser) ? parser->token.kind == TOKEN_KEYWORD : at(parser, "["));
}

Status parse_name(Parser *parser, const char *what, Name *name) {
    uint32_t start = parser->token.start;
    if (in_sql(parser) && parser->token.kind == TOKEN_KEYWORD) {
        *name = take_text(parser);
        name->text = text_since(parser, start);
        return STATUS_OK;
    }
    if (at(parser, "[") && !in_sql(parser)) parser->token = lex_quoted_name(&parser->lexer, start);
    *name = (Name){parser->token.text, here(parser)};
    if (parser->token.kind != TOKEN_NAME) return expected_name(parser, what);
    advance(parser);
    return STATUS_OK;
}

Status parse_variable(Parser *parser, Name *name) {
    *name = (Name){parser->token.text, here(parser)};
    if (parser->token.kind != TOKEN_VARIABLE) return expected(parser, "a variable, such as @name");
    advance(parser);
    return STATUS_OK;
}

Status check_nesting(uint32_t levels, SourcePos pos) {
    if (levels <= NESTING_LIMIT) return STATUS_OK;
    return status_hint(compile_error(pos, "the nesting here is deeper than the limit of 1,000 levels"),
                       "split it into several statements");
}

Status descend(Parser *parser) { return check_nesting(++parser->depth, here(parser)); }

Status make_node(Parser *parser, NodeKind kind, Name text, NodeList children, Node **node) {
    Node *made = ARENA_NEW(parser->arena, Node, 1);
    *made = (Node){kind, text.pos, .child_count = children.count, .text = text.text};
    made->children = arena_copy(parser->arena, children.items, children.count * sizeof(Node *));
    for (size_t i = 0; i < children.count; i++) {
        const Node *child = children.items[i];
        bool is_chain = i == 0 && kind == NODE_BINARY && child->kind == NODE_BINARY;
        made->height = MAX(made->height, child->height + !is_chain);
    }
    *node = made;
    parser->tallest = MAX(parser->tallest, made->height);
    return check_nesting(made->height, made->pos);
}

Node *make_literal(Parser *parser, SourcePos pos, Literal literal) {
    Node *node = ARENA_NEW(parser->arena, Node, 1);
    *node = (Node){NODE_LITERAL, pos, .text = "", .literal = literal};
    return node;
}

Name take_text(Parser *parser) {
    Name text = {parser->token.text, here(parser)};
    advance(parser);
    return text;
}
