/* Types, and C#'s rules for telling them from expressions. */
#include "syntax/parser.h"

enum { TYPE_TOKEN_LIMIT = 64 }; /* keeps looking ahead from taking quadratic time */

static bool is_type_word(const Token *token) {
    return token->kind == TOKEN_NAME || token_is_among(token, TYPE_KEYWORDS);
}

/* Moves on from a '<' to its '>'. False if what stands between them cannot be types. */
static bool skip_type_arguments(const Parser *parser, Token *token) {
    for (int depth = 0, count = 0; count < TYPE_TOKEN_LIMIT; count++) {
        depth += token_is(token, "<") - token_is(token, ">") - 2 * token_is(token, ">>");
        if (depth <= 0) return depth == 0;
        bool after_mark = token_is(token, "?");
        *token = token_after(parser, token);
        if (after_mark && !token_is_among(token, " , > >> ")) return false;
        if (!is_type_word(token) && !token_is_among(token, " < > >> , . ? [ ] SQL ARRAY MAP ")) return false;
    }
    return false;
}

Status refuse_type_arguments(const Parser *parser, Name generic) {
    Token token = parser->token;
    if (!token_is(&token, "<") || !skip_type_arguments(parser, &token)) return STATUS_OK;
    token = token_after(parser, &token);
    if (!token_is_among(&token, " ( ) . ")) return STATUS_OK;
    return compile_error(generic.pos, "the generic %s<...> is not supported yet", generic.text);
}

/* type := ['global' '::'] name {'.' name} ['?'] */
Status parse_type(Parser *parser, Name *type) {
    *type = (Name){"", here(parser)};
    if (parser->token.kind == TOKEN_NAME && then_comes(parser, "::")) {
        if (strcmp(parser->token.text, "global") != 0) return expected(parser, "'global' before '::'");
        advance(parser);
        advance(parser);
    }
    for (uint32_t parts = 0; parts == 0 || take(parser, "."); parts++) {
        TRY(check_nesting(parts, here(parser)));
        if (!is_type_word(&parser->token)) return expected(parser, "a type, such as int or string");
        type->text = arena_printf(parser->arena, "%s%s%s", type->text, parts ? "." : "", parser->token.text);
        advance(parser);
    }
    if (at(parser, "<")) return compile_error(type->pos, "the type %s<...> is not supported yet", type->text);
    if (take(parser, "?")) type->text = arena_printf(parser->arena, "%s?", type->text);
    if (at(parser, "["))
        return compile_error(type->pos, "arrays, such as %s[], are not supported yet", type->text);
    return STATUS_OK;
}

static bool is_system_type(const char *name) {
    for (TypeId id = TYPE_BOOL; id < TYPE_COUNT; id++)
        if (type_table[id].system_name && strcmp(type_table[id].system_name, name) == 0) return true;
    return false;
}

/* Whether `(name)` before this token is a cast. A sign makes it an operand, as in C#. */
static bool follows_cast(const Token *token, const char *name) {
    if (token_is(token, "[")) return is_system_type(name);
    return token->kind == TOKEN_NAME || token->kind == TOKEN_VARIABLE || token->kind == TOKEN_LITERAL ||
           token_is_among(token, TYPE_KEYWORDS) ||
           token_is_among(token, " ( ! ~ new null true false NULL CASE CSHARP COUNT SUM AVG MIN MAX FILE ");
}

bool at_cast(const Parser *parser) {
    Token token = parser->token, last;
    do {
        last = token_after(parser, &token);
        if (!is_type_word(&last)) return false;
        token = token_after(parser, &last);
    } while (token_is_among(&token, " . :: "));

    Token next = token_after(parser, &token);
    if (token_is(&token, "?")) return token_is(&next, ")");
    if (token_is(&token, "[")) return token_is(&next, "]");
    return token_is(&token, ")") && (last.kind == TOKEN_KEYWORD || follows_cast(&next, last.text));
}
