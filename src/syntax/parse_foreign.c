/* C# that only .NET can run. It is kept as pieces of text around the parts that U-SQL gives a meaning to. */
#include <ctype.h>

#include "syntax/parser.h"

Status append_piece(Parser *parser, NodeKind kind, Name text, NodeList *pieces) {
    Node *piece;
    TRY(make_node(parser, kind, text, (NodeList){0}, &piece));
    APPEND_NODE(parser, *pieces, piece);
    return STATUS_OK;
}

Status append_words(Parser *parser, const char *words, NodeList *pieces) {
    return append_piece(parser, NODE_TEXT, (Name){words, here(parser)}, pieces);
}

static Status append_type_piece(Parser *parser, NodeList *pieces) {
    Name type;
    TRY(parse_type(parser, &type));
    return append_piece(parser, NODE_TYPE, type, pieces);
}

/* typeof := ('typeof' | 'sizeof') '(' type ')' */
Status parse_typeof(Parser *parser, Node **node) {
    Name word = take_text(parser);
    NodeList pieces = {0};
    TRY(append_words(parser, arena_printf(parser->arena, "%s(", word.text), &pieces));
    TRY(expect(parser, "("));
    TRY(append_type_piece(parser, &pieces));
    TRY(append_words(parser, ")", &pieces));
    TRY(expect(parser, ")"));
    return make_node(parser, NODE_FOREIGN, word, pieces, node);
}

/* In `SELECT a as b, c FROM`, the word is a mistaken AS. */
static bool ends_select_item(const Parser *parser, Token token) {
    enum { FARTHEST = 256 };
    if (!token_is(&token, ",")) return word_is_among(token.text, " FROM from ");
    for (int depth = 0, count = 0; depth >= 0 && count < FARTHEST; count++) {
        if (token.kind <= TOKEN_INVALID || token_is_among(&token, " FROM ; ")) return true;
        depth += token_is_among(&token, " ( { ") - token_is_among(&token, " ) } ");
        token = token_after(parser, &token);
    }
    return parser->depth == 0;
}

bool at_type_test(const Parser *parser, const Node *operand) {
    Token type = token_after(parser, &parser->token);
    if (type.kind != TOKEN_NAME && !token_is_among(&type, " SQL" TYPE_KEYWORDS)) return false;
    if (at(parser, "is")) return strcmp(type.text, "not") != 0;
    return operand->kind != NODE_LITERAL && !ends_select_item(parser, token_after(parser, &type));
}

/* In `x is T ? a : b`, the type has taken the '?' of the choice. */
static void give_back_mark(Parser *parser, Node *type) {
    size_t length = strlen(type->text);
    if (type->text[length - 1] != '?' ||
        token_is_among(&parser->token, " ? ?? ) , ; } == != && || AND OR AS "))
        return;
    type->text = arena_text(parser->arena, type->text, length - 1);
    Token token = lex_token(&parser->lexer, type->pos - parser->lexer.script->base - 1);
    for (uint32_t end = parser->token.start; token.start < end; token = token_after(parser, &token))
        parser->token = token;
}

/* type-test := operand ('is' | 'as') type */
Status parse_type_test(Parser *parser, Node **node) {
    NodeList pieces = {0};
    APPEND_NODE(parser, pieces, *node);
    Name word = take_text(parser);
    TRY(append_words(parser, arena_printf(parser->arena, " %s ", word.text), &pieces));
    TRY(append_type_piece(parser, &pieces));
    give_back_mark(parser, pieces.items[pieces.count - 1]);
    word.text = arena_printf(parser->arena, "the operator %s", word.text);
    return make_node(parser, NODE_FOREIGN, word, pieces, node);
}

/* Whether a '[' after this token opens a quoted name, and not an index. */
static bool opens_name(const Parser *parser, const Token *before) {
    if (before->kind == TOKEN_KEYWORD ? !token_is_among(before, " return in throw else AND OR ")
                                      : before->kind != TOKEN_SYMBOL || token_is_among(before, " ) ] } "))
        return false;
    Token name = lex_quoted_name(&parser->lexer, parser->token.start), next = token_after(parser, &name);
    bool touches = before->end == parser->token.start;
    return name.kind == TOKEN_NAME && !strchr("\"'", *name.text) && !token_is(&next, "=") &&
           !(touches && token_is_among(before, " ? > >> "));
}

/* Whether the expression that starts here has an operator of U-SQL's, and no block or assignment. */
static bool has_usql_operator(const Parser *parser) {
    bool found = false;
    Token token = parser->token;
    for (int depth = 0; depth >= 0 && !token_is(&token, ";"); token = token_after(parser, &token)) {
        if (token.kind <= TOKEN_INVALID || token_is_among(&token, " { = return if while ")) return false;
        depth += token_is(&token, "(") - token_is(&token, ")");
        found |= token_is_among(&token, " AND OR NOT IN IS LIKE BETWEEN CASE CSHARP" FUNCTION_KEYWORDS);
    }
    return found;
}

/* Reads nothing unless it finds a whole expression. */
static bool take_expression(Parser *parser, NodeList *pieces) {
    Parser ahead = *parser;
    Node *node;
    Status status = parse_inner_expression(&ahead, &node);
    status_free(status);
    if (status.error || !token_is_among(&ahead.token, " ; ) , ")) return false;
    *parser = ahead;
    APPEND_NODE(parser, *pieces, node);
    return true;
}

/* A name that may be a column's or an alias's, with the member after it, or a variable. */
static Status append_reference(Parser *parser, NodeList *pieces) {
    bool is_variable = parser->token.kind == TOKEN_VARIABLE;
    Name name;
    TRY(is_variable ? parse_variable(parser, &name) : parse_name(parser, "a name", &name));
    TRY(append_piece(parser, is_variable ? NODE_VARIABLE : NODE_NAME, name, pieces));
    Node **last = &pieces->items[pieces->count - 1];
    Token next = token_after(parser, &parser->token);
    if (!at(parser, ".") || (next.kind != TOKEN_NAME && next.kind != TOKEN_VARIABLE && !token_is(&next, "[")))
        return STATUS_OK;
    advance(parser);
    if (next.kind == TOKEN_VARIABLE) { /* of a package */
        (*last)->kind = NODE_VARIABLE;
        (*last)->text = arena_printf(parser->arena, "%s.%s", name.text, take_text(parser).text);
        return STATUS_OK;
    }
    TRY(parse_name(parser, "a name after '.'", &name));
    return make_node(parser, NODE_MEMBER, name, NODES(*last), last);
}

static Status append_token(Parser *parser, const Token *before, NodeList *pieces) {
    const Token *token = &parser->token;
    bool is_name = token->kind == TOKEN_NAME || (at(parser, "[") && opens_name(parser, before));
    Name name;
    if (is_name && token_is_among(before, " . ?. :: ")) {
        TRY(parse_name(parser, "a name", &name));
        return append_piece(parser, NODE_TYPE, name, pieces);
    }
    if (is_name || token->kind == TOKEN_VARIABLE) return append_reference(parser, pieces);
    if (at(parser, "SQL") && then_comes(parser, ".")) return append_type_piece(parser, pieces);
    if (token_is_among(token, " $\" $@\" ")) {
        Node *text;
        TRY(parse_interpolation(parser, &text));
        APPEND_NODE(parser, *pieces, text);
        return STATUS_OK;
    }
    const char *text =
        at(parser, "AND")  ? "&&"
        : at(parser, "OR") ? "||"
        : at(parser, "NULL")
            ? "null"
            : arena_text(parser->arena, parser->lexer.script->text + token->start, token->end - token->start);
    TRY(append_words(parser, text, pieces));
    advance(parser);
    return STATUS_OK;
}

/* Tokens up to the '}' that closes the first '{'. Those that touch stay so, as `+` and `=` must. */
static Status append_tokens(Parser *parser, NodeList *pieces) {
    Token before = {.text = ""}, earlier = before;
    for (uint32_t depth = 0;;) {
        if (parser->token.kind <= TOKEN_INVALID) return expected(parser, "'}'");
        uint32_t start = parser->token.start;
        if (isspace((uint8_t)parser->lexer.script->text[start - 1]) ||
            !token_is_among(&parser->token, " + = "))
            TRY(append_words(parser, " ", pieces));
        bool starts_value = token_is_among(&before, " return = ") ||
                            (token_is(&before, "(") && token_is_among(&earlier, " if while "));
        Token token = parser->token;
        if (starts_value && has_usql_operator(parser) && take_expression(parser, pieces))
            token.kind = TOKEN_NAME;
        else
            TRY(append_token(parser, &before, pieces));
        if (parser->token.start > token_after(parser, &token).start) token.kind = TOKEN_NAME; /* an operand */
        depth += token_is(&token, "{") - token_is(&token, "}");
        TRY(check_nesting(depth, here(parser)));
        if (depth == 0 && token_is(&token, "}")) return STATUS_OK;
        earlier = before;
        before = token;
    }
}

Status parse_raw_code(Parser *parser, const char *what, Node **node) {
    Name title = {what, here(parser)};
    NodeList pieces = {0};
    TRY(append_tokens(parser, &pieces));
    return make_node(parser, NODE_RAW, title, pieces, node);
}
