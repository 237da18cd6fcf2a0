/* Types, and C#'s rules for telling them from expressions. */
#include "base/buffer.h"
#include "syntax/parser.h"

enum { TYPE_TOKEN_LIMIT = 128 }; /* keeps looking ahead from taking quadratic time */

static bool is_type_word(const Token *token) {
    return token->kind == TOKEN_NAME || token_is_among(token, " SQL ARRAY MAP" TYPE_KEYWORDS);
}

bool at_quoted_word(const Parser *parser) {
    if (!at(parser, "[")) return false;
    Token word = token_after(parser, &parser->token);
    return word.kind == TOKEN_NAME || word.kind == TOKEN_KEYWORD;
}

/* Makes `[IO]`, if the token starts one such word, a single name. */
static void join_quoted_word(const Parser *parser, Token *token) {
    if (!token_is(token, "[")) return;
    Token word = token_after(parser, token);
    if (word.kind != TOKEN_NAME && word.kind != TOKEN_KEYWORD) return;
    Token end = token_after(parser, &word);
    if (!token_is(&end, "]")) return;
    word.kind = TOKEN_NAME;
    word.start = token->start;
    word.end = end.end;
    *token = word;
}

/* Moves on from a '<' to its '>'. False if what stands between them cannot be types. */
static bool skip_type_arguments(const Parser *parser, Token *token) {
    for (int depth = 0, count = 0; count < TYPE_TOKEN_LIMIT; count++) {
        depth += token_is(token, "<") - token_is(token, ">") - 2 * token_is(token, ">>");
        if (depth <= 0) return depth == 0;
        bool after_mark = token_is(token, "?");
        bool starts_name = token_is_among(token, " < , . ");
        *token = token_after(parser, token);
        if (starts_name) join_quoted_word(parser, token);
        if (after_mark && !token_is_among(token, " , > >> [ ")) return false;
        if (!is_type_word(token) && !token_is_among(token, " < > >> , . ? [ ] ")) return false;
    }
    return false;
}

/* Takes a '>', which may be the first half of a longer symbol. */
static Status close_arguments(Parser *parser) {
    if (!token_is_among(&parser->token, " >> >= ")) return expect(parser, ">");
    parser->token.end--;
    advance(parser);
    return STATUS_OK;
}

static Status append_type(Parser *parser, Buffer *text);

/* type-arguments := '<' type {',' type} '>' */
static Status append_arguments(Parser *parser, Buffer *text) {
    TRY(descend(parser));
    do {
        buffer_printf(text, "%s", take_text(parser).text);
        TRY(append_type(parser, text));
    } while (at(parser, ","));
    buffer_printf(text, ">");
    parser->depth--;
    return close_arguments(parser);
}

/* type := ['global' '::'] name {'.' name} [type-arguments] ['?'] {'[' ']'} */
static Status append_type(Parser *parser, Buffer *text) {
    if (parser->token.kind == TOKEN_NAME && then_comes(parser, "::")) {
        if (strcmp(parser->token.text, "global") != 0) return expected(parser, "'global' before '::'");
        advance(parser);
        advance(parser);
    }
    for (uint32_t parts = 0; parts == 0 || take(parser, "."); parts++) {
        TRY(check_nesting(parts, here(parser)));
        if (at_quoted_word(parser)) parser->token = lex_quoted_name(&parser->lexer, parser->token.start);
        if (!is_type_word(&parser->token)) return expected(parser, "a type, such as int or string");
        buffer_printf(text, "%s%s", parts ? "." : "", take_text(parser).text);
    }
    if (at(parser, "<")) TRY(append_arguments(parser, text));
    if (take(parser, "?")) buffer_printf(text, "?");
    for (uint32_t ranks = 1; at(parser, "[") && then_comes(parser, "]"); ranks++) {
        TRY(check_nesting(ranks, here(parser)));
        advance(parser);
        advance(parser);
        buffer_printf(text, "[]");
    }
    return STATUS_OK;
}

static Status extend_name(Parser *parser, Status (*append)(Parser *, Buffer *), Name *name) {
    Buffer text = {0};
    buffer_printf(&text, "%s", name->text);
    Status status = append(parser, &text);
    name->text = arena_text(parser->arena, text.bytes, text.size);
    buffer_free(&text);
    return status;
}

Status parse_type(Parser *parser, Name *type) {
    *type = (Name){"", here(parser)};
    return extend_name(parser, append_type, type);
}

Status parse_type_arguments(Parser *parser, Name *generic) {
    Token token = parser->token;
    if (!token_is(&token, "<") || !skip_type_arguments(parser, &token)) return STATUS_OK;
    token = token_after(parser, &token);
    return token_is_among(&token, " ( ) . ") ? extend_name(parser, append_arguments, generic) : STATUS_OK;
}

static bool is_system_type(const char *name) {
    for (TypeId id = TYPE_BOOL; id < TYPE_COUNT; id++)
        if (type_table[id].system_name && strcmp(type_table[id].system_name, name) == 0) return true;
    return false;
}

/* Whether `(name)` before this token is a cast. A sign makes it an operand, as in C#. */
static bool follows_cast(const Token *token, const char *name) {
    if (token_is(token, "[")) return is_system_type(name);
    if (token->kind == TOKEN_NAME)
        return !word_is_among(
            token->text, " from let where orderby ascending descending select group by into join on equals ");
    if (token_is_among(token, FUNCTION_KEYWORDS)) return true;
    return token->kind == TOKEN_VARIABLE || token->kind == TOKEN_LITERAL ||
           token_is_among(token, TYPE_KEYWORDS) ||
           token_is_among(token, " ( ! ~ $\" $@\" checked unchecked default typeof delegate new null true "
                                 "false NULL CASE CSHARP FILE ");
}

/* Moves past what could be a type. `*name` is its last name, or NULL if it can be nothing but a type. */
static bool skip_type(const Parser *parser, Token *token, const char **name) {
    for (bool more = true; more;) {
        join_quoted_word(parser, token);
        if (!is_type_word(token)) return false;
        *name = token->kind == TOKEN_NAME ? token->text : NULL;
        *token = token_after(parser, token);
        more = token_is_among(token, " . :: ");
        if (more) *token = token_after(parser, token);
    }
    uint32_t end_of_names = token->start;
    if (token_is(token, "<")) {
        if (!skip_type_arguments(parser, token)) return false;
        *token = token_after(parser, token);
    }
    if (token_is(token, "?")) *token = token_after(parser, token);
    for (Token next; token_is(token, "[") && (next = token_after(parser, token), token_is(&next, "]"));)
        *token = token_after(parser, &next);
    if (token->start != end_of_names) *name = NULL;
    return true;
}

bool at_cast(const Parser *parser) {
    Token token = token_after(parser, &parser->token);
    const char *name;
    if (!skip_type(parser, &token, &name) || !token_is(&token, ")")) return false;
    token = token_after(parser, &token);
    return !name || follows_cast(&token, name);
}

bool at_typed_name(const Parser *parser) {
    Token token = parser->token;
    const char *name;
    return skip_type(parser, &token, &name) && token.kind == TOKEN_NAME;
}
